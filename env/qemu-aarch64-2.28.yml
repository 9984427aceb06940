# QEMU and glibc 2.28, for running aarch64 programs on another architecture.
channels:
  - conda-forge
dependencies:
  - qemu-execve-aarch64
  - sysroot_linux-aarch64=2.28
