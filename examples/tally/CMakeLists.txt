cmake_minimum_required(VERSION 3.26)
project(tally LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(MLIR 22.1 REQUIRED CONFIG)

# LLVM's CMake functions put their outputs in these folders.
set(LLVM_RUNTIME_OUTPUT_INTDIR "${PROJECT_BINARY_DIR}/bin")
set(LLVM_LIBRARY_OUTPUT_INTDIR "${PROJECT_BINARY_DIR}/lib")
set(MLIR_BINARY_DIR "${PROJECT_BINARY_DIR}")

list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(HandleLLVMOptions)
include(MLIRDetectPythonEnv)
mlir_configure_python_dev_packages()

include_directories(${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
include_directories("${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include")

add_subdirectory(include/Tally)
add_subdirectory(lib/Tally)
add_subdirectory(lib/CAPI)
add_subdirectory(python)
