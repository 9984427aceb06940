# Debian's LLVM and MLIR, what they link, and what their llvm-config needs. No dependency is followed.
channels:
  - bookworm
dependencies:
  - libllvm19
  - libmlir-19
  - libmlir-19-dev
  - llvm-19
  - llvm-19-dev
  - llvm-19-linker-tools
  - mlir-19-tools
  - libzstd-dev
  - libzstd1
  - zlib1g
  - libc6
  - libgcc-s1
  - libstdc++6
  - libz3-4
