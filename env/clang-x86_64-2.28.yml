# clang for x86_64 wheels that run on glibc 2.28. GCC gives it libstdc++, and is nvcc's host compiler.
channels:
  - conda-forge
dependencies:
  - clangxx=20
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - ccache
  - cmake
  - lld
  - make
  - ninja
  - patchelf
