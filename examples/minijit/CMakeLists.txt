cmake_minimum_required(VERSION 3.26)
project(minijit VERSION ${SKBUILD_PROJECT_VERSION} LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(MINIJIT_CUDA_SIDECAR "" CACHE STRING "The library that cuda/ builds, to ship with the package")
set(version "$ENV{MINIJIT_VERSION}")
if(NOT version)
  set(version "${PROJECT_VERSION}")
endif()

find_package(MLIR REQUIRED CONFIG)
find_package(Python REQUIRED COMPONENTS Interpreter Development.SABIModule)

add_library(minijit_compiler SHARED src/compiler.cpp)
target_include_directories(minijit_compiler SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(minijit_compiler PRIVATE MLIRExecutionEngine MLIR LLVM)

python_add_library(_native MODULE USE_SABI 3.10 WITH_SOABI src/module.cpp)
target_compile_definitions(_native PRIVATE MINIJIT_VERSION="${version}")
target_link_libraries(_native PRIVATE minijit_compiler)

add_executable(minijit src/tool.cpp)
target_include_directories(minijit SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(minijit PRIVATE minijit_compiler LLVM)

set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN")
set_target_properties(minijit PROPERTIES INSTALL_RPATH "$ORIGIN/..")
install(TARGETS minijit_compiler _native DESTINATION minijit)
install(TARGETS minijit DESTINATION minijit/bin)
if(MINIJIT_CUDA_SIDECAR)
  install(PROGRAMS "${MINIJIT_CUDA_SIDECAR}" DESTINATION minijit)
endif()
