cmake_minimum_required(VERSION 3.26)
# The module is C, but LLVM's archives need the C++ runtime at the link.
project(adder LANGUAGES C CXX)

find_package(LLVM REQUIRED CONFIG)
find_package(Python REQUIRED COMPONENTS Interpreter Development.SABIModule)

python_add_library(_native MODULE USE_SABI 3.10 WITH_SOABI src/adder.c)
target_include_directories(_native SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
llvm_map_components_to_libnames(llvm_libraries MCJIT native)
target_link_libraries(_native PRIVATE ${llvm_libraries})

install(TARGETS _native DESTINATION adder)
