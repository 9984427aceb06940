# Made from mlir-19.1.7.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: 703a5a60443da28591200f96c71e126288d980f872fead74b6621c4bf4375980
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - mlir-19.1.7.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 5cbeaaa199b0a8622602c71f5294f65bf97f48626a2150b2ddc4eda640d6a23a
package:
- name: _openmp_mutex
  version: '4.5'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgomp: '>=7.5.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/_openmp_mutex-4.5-20_gnu.conda
  hash:
    md5: a9f577daf3de00bca7c3c76c0ecbd1de
    sha256: 1dd3fffd892081df9726d7eb7e0dea6198962ba775bd88842135a4ddb4deb3c9
  category: main
  optional: false
- name: icu
  version: '78.3'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/icu-78.3-py310h44b86e0_2.conda
  hash:
    md5: 72a381cbad04f24b1c2a43ef707f45b4
    sha256: 9f07834f0c546ab14d885ce0366285f61f44e326c0edd1fc63b8294e113ae432
  category: main
  optional: false
- name: libgcc
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    _openmp_mutex: '>=4.5'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libgcc-16.2.0-ha9f2e26_7.conda
  hash:
    md5: 735629b400b70eeab21a2ba8f5b1c2ce
    sha256: e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea
  category: main
  optional: false
- name: libgomp
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libgomp-16.2.0-he0feb66_7.conda
  hash:
    md5: d904c7ddd95e026254b4b80808ee9e12
    sha256: 92a0bb350c7be6a4eedcb4e111c60aefd176018e6b1c009a6e025dbe9bbcd758
  category: main
  optional: false
- name: libiconv
  version: '1.18'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libiconv-1.18-h0cb94f2_3.conda
  hash:
    md5: f92233bf33e24a25668bb2119e2c51f9
    sha256: f943117edb9cd4d9c61cc972eee5a34291dc55ea7a6e9e38da104995841cbcb6
  category: main
  optional: false
- name: libllvm19
  version: 19.1.7
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
    libxml2: ''
    libxml2-16: '>=2.14.5'
    libzlib: '>=1.3.1,<2.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libllvm19-19.1.7-hf7376ad_2.conda
  hash:
    md5: 8131707c4e4fac60e6e7da4d532484a4
    sha256: 8310e3bf47af086ef9d4434d69139c888e2c13b66d8815d6dc5e7c272a267538
  category: main
  optional: false
- name: liblzma
  version: 5.8.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/liblzma-5.8.3-hb03c661_1.conda
  hash:
    md5: 1390b7c5ac0b1d8e447bc5efa6d3c8c2
    sha256: 9787df8c22a59c9a70d3e5a10db9ad663485e75e9ccc3f09bd092cb7b95e0dab
  category: main
  optional: false
- name: libmlir19
  version: 19.1.7
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=13'
    libllvm19: '>=19.1.7,<19.2.0a0'
    libstdcxx: '>=13'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libmlir19-19.1.7-h84d6215_0.conda
  hash:
    md5: e2d200b7680ee28acb7ee67dd4000923
    sha256: 4409881af7ca41e6ae2b9653b085d0e286902e2ae18bdf0a1abb48de8bc8fbea
  category: main
  optional: false
- name: libstdcxx
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: 16.2.0
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libstdcxx-16.2.0-h934c35e_7.conda
  hash:
    md5: 9b6707e0caca917fa6ea9ee473f37a5d
    sha256: fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745
  category: main
  optional: false
- name: libxml2
  version: 2.15.4
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    icu: '>=78.3,<79.0a0'
    libgcc: '>=15'
    libiconv: '>=1.18,<2.0a0'
    liblzma: '>=5.8.3,<6.0a0'
    libxml2-16: 2.15.4
    libzlib: '>=1.3.2,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libxml2-2.15.4-h7df9aa5_1.conda
  hash:
    md5: 51e5162f95bd6840f6b2b3169125fff5
    sha256: 8c32be9e8720bc413d2b4267517459d7d71fad4a5f398a2aa8319b6d7b8a00e6
  category: main
  optional: false
- name: libxml2-16
  version: 2.15.4
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    icu: '>=78.3,<79.0a0'
    libgcc: '>=15'
    libiconv: '>=1.18,<2.0a0'
    liblzma: '>=5.8.3,<6.0a0'
    libzlib: '>=1.3.2,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libxml2-16-2.15.4-hf3af7cc_1.conda
  hash:
    md5: 046d9eada488e1a1657c80b55c23da52
    sha256: d1906463070c21f3215cd5de93164f31c44d5bac6ae9b5d8f5adf42b1e304039
  category: main
  optional: false
- name: libxml2-devel
  version: 2.15.4
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    icu: '>=78.3,<79.0a0'
    libgcc: '>=15'
    libiconv: '>=1.18,<2.0a0'
    liblzma: '>=5.8.3,<6.0a0'
    libxml2: 2.15.4
    libxml2-16: 2.15.4
    libzlib: '>=1.3.2,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libxml2-devel-2.15.4-h7df9aa5_1.conda
  hash:
    md5: c6f14f767cbfe20fa03a324beb6cd7eb
    sha256: 0475554ae72a9c28e86c7f461a120c8a237df6811dcfbdf1aa5e9ce5cfd15d63
  category: main
  optional: false
- name: libzlib
  version: 1.3.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libzlib-1.3.2-h25fd6f3_3.conda
  hash:
    md5: 0de0122d9570a8ab637c6b73db268389
    sha256: eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736
  category: main
  optional: false
- name: llvm-tools
  version: 19.1.7
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libllvm19: 19.1.7
    libstdcxx: '>=14'
    llvm-tools-19: 19.1.7
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/llvm-tools-19.1.7-hb700be7_2.conda
  hash:
    md5: f477bd4a351e7158a3b0f342445a3a95
    sha256: 6ffcc46246c0f8c0a6cea64333674069838c34e58f4b8bfe33452ed431c6b3bd
  category: main
  optional: false
- name: llvm-tools-19
  version: 19.1.7
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libllvm19: 19.1.7
    libstdcxx: '>=14'
    libzlib: '>=1.3.1,<2.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/llvm-tools-19-19.1.7-h3b15d91_2.conda
  hash:
    md5: c1908ce1b43123bc068f7226927e1bff
    sha256: 8e432eb9fe310429dbfa6f99678c509d9e677de81de354f2ed89d5a0a75396de
  category: main
  optional: false
- name: llvmdev
  version: 19.1.7
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libllvm19: 19.1.7
    libstdcxx: '>=14'
    libzlib: '>=1.3.1,<2.0a0'
    llvm-tools: 19.1.7
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/llvmdev-19.1.7-h3b15d91_2.conda
  hash:
    md5: fc3e42479fa7fede8d9d03b8c20b7c92
    sha256: 947344ff923b12efc392105af4e51845337d286ffb7f8777c1dabe615e04ed87
  category: main
  optional: false
- name: mlir
  version: 19.1.7
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=13'
    libllvm19: '>=19.1.7,<19.2.0a0'
    libmlir19: 19.1.7
    libstdcxx: '>=13'
    llvmdev: 19.1.7.*
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/mlir-19.1.7-h629725b_0.conda
  hash:
    md5: 3c4425e4dde55f76ce583f61fa039e3a
    sha256: b154957556e9a3db2dc6b00ed678b08caee72d21eb4fe05119ddd3a29f9ccce2
  category: main
  optional: false
- name: zlib
  version: 1.3.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libzlib: 1.3.2
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/zlib-1.3.2-h25fd6f3_3.conda
  hash:
    md5: 6acb86426229f96f93e5468d1df3a5e8
    sha256: 16080a1c7724f7d25727cdc23c7658e0cec2db52448c1dc0c33467ee2c6e1c62
  category: main
  optional: false
- name: zstd
  version: 1.5.7
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libzlib: '>=1.3.2,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/zstd-1.5.7-hb78ec9c_7.conda
  hash:
    md5: aa459086047c0e5e27023ab19f8cb86a
    sha256: 47d682b9f6d6ec9eb1a6e6c3e75ea6273e899e78fb7fc59f81d39745009fbc60
  category: main
  optional: false
