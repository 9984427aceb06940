# MLIR's bindings go into this package, so that they cannot clash with another project's `mlir`.
set(MLIR_PYTHON_PACKAGE_PREFIX wheelyard_tally)
set(MLIR_BINDINGS_PYTHON_NB_DOMAIN ${MLIR_PYTHON_PACKAGE_PREFIX})
add_compile_definitions("MLIR_PYTHON_PACKAGE_PREFIX=${MLIR_PYTHON_PACKAGE_PREFIX}.")
set(sources "${CMAKE_CURRENT_SOURCE_DIR}/${MLIR_PYTHON_PACKAGE_PREFIX}")
set(package "${PROJECT_BINARY_DIR}/python_packages/${MLIR_PYTHON_PACKAGE_PREFIX}")

include(AddMLIRPython)

declare_mlir_python_sources(TallyPythonSources ROOT_DIR "${sources}" SOURCES __init__.py)

declare_mlir_dialect_python_bindings(
  ADD_TO_PARENT TallyPythonSources
  ROOT_DIR "${sources}"
  TD_FILE dialects/TallyOps.td
  SOURCES dialects/tally.py
  DIALECT_NAME tally)

declare_mlir_python_extension(TallyPythonSources.Extension
  MODULE_NAME _tally
  ADD_TO_PARENT TallyPythonSources
  SOURCES TallyExtension.cpp
  PRIVATE_LINK_LIBS LLVMSupport
  # The core bindings call the rewrite API, and leave it to the project to embed that.
  EMBED_CAPI_LINK_LIBS MLIRCAPITransforms TallyCAPI)

set(declared TallyPythonSources MLIRPythonSources.Core MLIRPythonSources.Dialects.builtin)

add_mlir_python_common_capi_library(TallyPythonCAPI
  INSTALL_COMPONENT TallyPythonModules
  INSTALL_DESTINATION "${MLIR_PYTHON_PACKAGE_PREFIX}/_mlir_libs"
  OUTPUT_DIRECTORY "${package}/_mlir_libs"
  RELATIVE_INSTALL_ROOT "../.."
  DECLARED_SOURCES ${declared})

add_mlir_python_modules(TallyPythonModules
  ROOT_PREFIX "${package}"
  INSTALL_PREFIX "${MLIR_PYTHON_PACKAGE_PREFIX}"
  DECLARED_SOURCES ${declared}
  COMMON_CAPI_LINK_LIBS TallyPythonCAPI)
