cmake_minimum_required(VERSION 3.26)
project(minijit_cuda LANGUAGES CXX CUDA)

# The CUDA runtime is static, and opens the driver itself, so this loads on any machine.
add_library(minijit_cuda SHARED add.cu)
set_target_properties(minijit_cuda PROPERTIES CUDA_RUNTIME_LIBRARY Static)
