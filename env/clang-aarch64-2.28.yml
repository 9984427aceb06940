# clang for aarch64 wheels that run on glibc 2.28. GCC gives it libstdc++, and is nvcc's host compiler.
channels:
  - conda-forge
dependencies:
  - clangxx=20
  - gxx_linux-aarch64=14
  - sysroot_linux-aarch64=2.28
  - ccache
  - cmake
  - lld
  - make
  - ninja
  - patchelf
