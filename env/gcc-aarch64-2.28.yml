# Compilers and build tools for aarch64 wheels that run on glibc 2.28, native or cross.
channels:
  - conda-forge
dependencies:
  - gxx_linux-aarch64=14
  - sysroot_linux-aarch64=2.28
  - ccache
  - cmake
  - lld
  - make
  - ninja
  - patchelf
