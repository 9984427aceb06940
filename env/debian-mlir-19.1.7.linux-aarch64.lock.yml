# Made from debian-mlir-19.1.7.yml by `invoke lock`. Do not edit.
metadata:
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 58cb88c93f18e2cd4ee8ce2ac7f4995d03373675f17b4a18a698e74c0581abf2
package:
- url: ${DEBIAN_MIRROR}/pool/main/g/gcc-12/libgcc-s1_12.2.0-14+deb12u1_arm64.deb
  hash:
    sha256: 576926b283613db80168ddf76380a3bd877602778cf0d226caa7bfbfa71eacf3
- url: ${DEBIAN_MIRROR}/pool/main/g/gcc-12/libstdc++6_12.2.0-14+deb12u1_arm64.deb
  hash:
    sha256: 26e138c677a985775331373828a6c286c551ff397cb735d00e2383cb273d1cb2
- url: ${DEBIAN_MIRROR}/pool/main/g/glibc/libc6_2.36-9+deb12u14_arm64.deb
  hash:
    sha256: 01f4330719fd4f65580e16ea5a0527f372fca750e8f588d26deaf09f2d3b1cf4
- url: ${DEBIAN_MIRROR}/pool/main/libz/libzstd/libzstd-dev_1.5.4+dfsg2-5_arm64.deb
  hash:
    sha256: 3e734e9e8ff0fca4c213bf6e3367541e63e6ea847d30e0a3dfe229c7c101acb1
- url: ${DEBIAN_MIRROR}/pool/main/libz/libzstd/libzstd1_1.5.4+dfsg2-5_arm64.deb
  hash:
    sha256: 95e173c9538f96ede4fc275ec7863f395a97dd0ea62454be9bc914efa1b9be93
- url: ${DEBIAN_MIRROR}/pool/main/l/llvm-toolchain-19/libllvm19_19.1.7-3~deb12u1_arm64.deb
  hash:
    sha256: 8da27fd815c3feceb5aed709b66e0daf9ef6ea98600778f7fd6b569a9ae1f109
- url: ${DEBIAN_MIRROR}/pool/main/l/llvm-toolchain-19/libmlir-19_19.1.7-3~deb12u1_arm64.deb
  hash:
    sha256: 220acfbce1110916db693804581816cb57ff1633a74700e60df77e587f0621d9
- url: ${DEBIAN_MIRROR}/pool/main/l/llvm-toolchain-19/libmlir-19-dev_19.1.7-3~deb12u1_arm64.deb
  hash:
    sha256: 79f43e498feba1efc58a4be1a76812c565ddb5f55893d3764cbbd94287584ef2
- url: ${DEBIAN_MIRROR}/pool/main/l/llvm-toolchain-19/llvm-19_19.1.7-3~deb12u1_arm64.deb
  hash:
    sha256: 46c6084115920b3e3a901cd112ce653befe5c72f95ff4f2d0a4c95aff3d9fda6
- url: ${DEBIAN_MIRROR}/pool/main/l/llvm-toolchain-19/llvm-19-dev_19.1.7-3~deb12u1_arm64.deb
  hash:
    sha256: 51e5bc84d1d6a2a8a482d22633b536d6c01cc44771c90e6a101e6a3d3b50b831
- url: ${DEBIAN_MIRROR}/pool/main/l/llvm-toolchain-19/llvm-19-linker-tools_19.1.7-3~deb12u1_arm64.deb
  hash:
    sha256: da12f4d0c792a895a59cb32b03a2aa41b308478921d96db9abd84f43c1792401
- url: ${DEBIAN_MIRROR}/pool/main/l/llvm-toolchain-19/mlir-19-tools_19.1.7-3~deb12u1_arm64.deb
  hash:
    sha256: 732c55c95580523872a4bd10589e7db34eb46ed064278d2a9ed882f148599bd9
- url: ${DEBIAN_MIRROR}/pool/main/z/z3/libz3-4_4.8.12-3.1_arm64.deb
  hash:
    sha256: 115080b0aee2d75f316da4be24c8a5e88ed7c362c7b4a4cd13f3af9b9da130f2
- url: ${DEBIAN_MIRROR}/pool/main/z/zlib/zlib1g_1.2.13.dfsg-1_arm64.deb
  hash:
    sha256: 52b8b8a145bbe1956bba82034f77022cbef0c3d0885c9e32d9817a7932fe1913
