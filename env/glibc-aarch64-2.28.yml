# glibc 2.28, which the smoke test also runs on.
channels:
  - conda-forge
dependencies:
  - sysroot_linux-aarch64=2.28
