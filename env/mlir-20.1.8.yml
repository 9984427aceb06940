# Prebuilt LLVM and MLIR: shared libraries, static archives, and what their CMake files look for.
channels:
  - conda-forge
dependencies:
  - mlir=20.1.8
  - llvmdev=20.1.8
  - libxml2-devel
  - zlib
