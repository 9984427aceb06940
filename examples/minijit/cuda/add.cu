#include <cuda_runtime.h>

#include <cstdint>

namespace {

constexpr unsigned kThreads = 256;

__global__ void addInPlace(int64_t* values, size_t count) {
  size_t index = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) values[index] += values[count + index];
}

}  // namespace

extern "C" {

// Says whether there is a driver, a GPU, and code in this library that the GPU can run.
int minijit_cuda_available() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, addInPlace) == cudaSuccess;
}

// Adds the second half of `values` to the first. Returns null, or what went wrong.
const char* minijit_cuda_add(int64_t* values, size_t count) {
  size_t half = count * sizeof(int64_t);
  int64_t* device = nullptr;
  cudaError_t status = cudaMalloc(&device, 2 * half);
  if (!status) status = cudaMemcpy(device, values, 2 * half, cudaMemcpyHostToDevice);
  if (!status) {
    addInPlace<<<(count + kThreads - 1) / kThreads, kThreads>>>(device, count);
    status = cudaGetLastError();
  }
  if (!status) status = cudaMemcpy(values, device, half, cudaMemcpyDeviceToHost);
  cudaFree(device);
  return status ? cudaGetErrorString(status) : nullptr;
}
}
