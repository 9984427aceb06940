# Prebuilt LLVM without MLIR, and what its CMake files look for.
channels:
  - conda-forge
dependencies:
  - llvmdev=21.1.8
  - libxml2-devel
  - zlib
