// Stands in for NVIDIA's driver. It answers what the probe asks, and runs no kernel.
// As the real one does, it needs its file below /dev, and heeds CUDA_VISIBLE_DEVICES.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { INVALID_VALUE = 1, NOT_INITIALIZED = 3, UNAVAILABLE = 46, NO_DEVICE = 100 };
static int state = NOT_INITIALIZED;

int cuInit(unsigned flags) {
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  return state = access(NODE, R_OK) || (visible && strcmp(visible, "0")) ? NO_DEVICE : 0;
}
int cuDeviceGetCount(int *count) { return *count = !state, state; }
int cuDeviceGet(int *device, int number) { return *device = 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return IS_BUSY ? UNAVAILABLE : 0; }
int cuDeviceGetName(char *name, int size, int device) { return !strcpy(name, "Stand-in"); }
int cuDriverGetVersion(int *version) { return !(*version = VERSION); }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  *value = attribute == 75 ? CAPABILITY / 10 : CAPABILITY % 10;
  return attribute == 75 || attribute == 76 ? 0 : INVALID_VALUE;
}
int cuGetErrorName(int error, const char **name) {
  *name = error == NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_DEVICE_UNAVAILABLE";
  return 0;
}
