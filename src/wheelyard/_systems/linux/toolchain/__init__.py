"""The locked compilers, and QEMU."""
