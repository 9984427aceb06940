# The libc++ of macOS 14. The SDK's stub lists its exports, and the emulator runs its code.
channels:
  - conda-forge
dependencies:
  - libcxx=16.0.6
