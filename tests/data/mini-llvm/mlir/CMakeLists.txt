include_directories(include)
add_component_library(MLIRIR mlir lib/IR.cpp)
target_link_libraries(MLIRIR PUBLIC LLVMSupport)
if(LLVM_BUILD_LLVM_DYLIB)
  add_library(MLIR SHARED lib/IR.cpp)
  target_link_libraries(MLIR PUBLIC LLVM)
  install_component(MLIR TARGETS MLIR)
endif()
install_component(mlir-headers DIRECTORY include/ DESTINATION include)
configure_file(MLIRConfig.cmake.in MLIRConfig.cmake @ONLY)
install_component(mlir-cmake-exports
  FILES "${CMAKE_CURRENT_BINARY_DIR}/MLIRConfig.cmake" DESTINATION lib/cmake/mlir)

if(MLIR_ENABLE_BINDINGS_PYTHON)
  set(MLIR_LINK_MLIR_DYLIB ${LLVM_LINK_LLVM_DYLIB} CACHE BOOL "")
  # As in some commits before LLVM 22, installing the stub does not generate it.
  set(stub "${CMAKE_CURRENT_BINARY_DIR}/dylib_${MLIR_LINK_MLIR_DYLIB}.pyi")
  add_custom_target(MLIRPythonModules._mlir.type_stubs
    COMMAND "${CMAKE_COMMAND}" -E touch "${stub}" VERBATIM)
  install_component(mlir-python-sources FILES "${stub}" DESTINATION src/python)
endif()
