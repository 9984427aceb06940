# Compilers and build tools for x86_64 wheels that run on glibc 2.28.
channels:
  - conda-forge
dependencies:
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - ccache
  - cmake
  - lld
  - make
  - ninja
  - patchelf
