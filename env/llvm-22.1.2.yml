# Prebuilt LLVM without MLIR, and what its CMake files look for.
channels:
  - conda-forge
dependencies:
  - llvmdev=22.1.2
  - libxml2-devel
  - zlib
