# Prebuilt LLVM and MLIR: shared libraries, static archives, and what their CMake files look for.
channels:
  - conda-forge
dependencies:
  - mlir=19.1.7
  - llvmdev=19.1.7
  - libxml2-devel
  - zlib
