# Builds MLIR's own Python package, `mlir`, from the sources in an LLVM install.
cmake_minimum_required(VERSION 3.20)
project(mlir_python LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
set(LLVM_RUNTIME_OUTPUT_INTDIR "${CMAKE_BINARY_DIR}/bin")
set(LLVM_LIBRARY_OUTPUT_INTDIR "${CMAKE_BINARY_DIR}/lib")
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(HandleLLVMOptions)
include(MLIRDetectPythonEnv)
mlir_configure_python_dev_packages()
include(AddMLIRPython)
include_directories(${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

set(parts MLIRPythonSources MLIRPythonExtension.RegisterEverything)
add_mlir_python_common_capi_library(MLIRPythonCAPI
  INSTALL_COMPONENT package
  INSTALL_DESTINATION mlir/_mlir_libs
  OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/package/mlir/_mlir_libs"
  RELATIVE_INSTALL_ROOT "../.."
  DECLARED_SOURCES ${parts})
add_mlir_python_modules(package
  ROOT_PREFIX "${CMAKE_BINARY_DIR}/package/mlir"
  INSTALL_PREFIX mlir
  DECLARED_SOURCES ${parts}
  COMMON_CAPI_LINK_LIBS MLIRPythonCAPI)
