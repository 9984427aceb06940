// Opens the real library at the first call. lazy.py generates the tables and defines LIBRARY.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define HIDDEN __attribute__((visibility("hidden")))

extern HIDDEN void* lazy_slots[];
extern HIDDEN const char* const lazy_names[];

static const char message[] = LIBRARY " is not installed, or is too old for this call";
static pthread_once_t once = PTHREAD_ONCE_INIT;
static void* library;

static void open_library(void) {
  library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
#ifndef STATUS
  if (!library) fprintf(stderr, "%s\n", dlerror());
#endif
}

// Substitutes for functions that cannot be had. Callers describe a failure with another call, and
// use that call's result unchecked.
static intptr_t fail(void) {
#ifdef STATUS
  return STATUS;
#else
  return -1;
#endif
}

static const char* describe(void) { return message; }

static int describe_into(int status, const char** text) {
  (void)status;
  *text = message;
  return 0;
}

static void* substitute(const char* name) {
  if (!strcmp(name, "cuGetErrorString") || !strcmp(name, "cuGetErrorName")) return describe_into;
  return strstr(name, "ErrorString") || strstr(name, "GetErrorName") ? (void*)describe : (void*)fail;
}

// Threads may get here together. They all store the same address.
HIDDEN void* lazy_resolve(uintptr_t index) {
  pthread_once(&once, open_library);
  void* address = library ? dlsym(library, lazy_names[index]) : NULL;
  if (!address) address = substitute(lazy_names[index]);
  __atomic_store_n(&lazy_slots[index], address, __ATOMIC_RELEASE);
  return address;
}
