"""Linux: ELF files, manylinux tags, the locked compiler, and the guards of the smoke test."""
