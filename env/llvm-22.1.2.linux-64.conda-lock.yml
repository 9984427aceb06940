# Made from llvm-22.1.2.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: 84c632d07f75782b88e382691d93f65c83562fba30a01ef625fa46b69990ee43
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - llvm-22.1.2.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 49f00268e58b6ca5d77f37dfafcc8068b4c065f53b5f544159d2fd49d8b6eca1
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
- name: libllvm22
  version: 22.1.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
    libxml2: ''
    libxml2-16: '>=2.14.6'
    libzlib: '>=1.3.2,<2.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libllvm22-22.1.2-hf7376ad_0.conda
  hash:
    md5: 7147b0792a803cd5b9929ce5d48f7818
    sha256: eda0013a9979d142f520747e3621749c493f5fbc8f9d13a52ac7a2b699338e7c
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
  version: 22.1.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libllvm22: 22.1.2
    libstdcxx: '>=14'
    llvm-tools-22: 22.1.2
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/llvm-tools-22.1.2-hb700be7_0.conda
  hash:
    md5: d5336a138f7fa8032a7a99474cf83738
    sha256: 0b76b5d5a3456989919f9ec9963047ebc8c42e1468429d202a7357ebecef7285
  category: main
  optional: false
- name: llvm-tools-22
  version: 22.1.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libllvm22: 22.1.2
    libstdcxx: '>=14'
    libzlib: '>=1.3.2,<2.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/llvm-tools-22-22.1.2-h3b15d91_0.conda
  hash:
    md5: 76bd096c188230aac4cf1ef1916d97c6
    sha256: 49bf66713fb98ed3c4d158c094c5a278857a4f6ee8b00770f0cad2325ae1afa6
  category: main
  optional: false
- name: llvmdev
  version: 22.1.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libllvm22: 22.1.2
    libstdcxx: '>=14'
    libzlib: '>=1.3.2,<2.0a0'
    llvm-tools: 22.1.2
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/llvmdev-22.1.2-h3b15d91_0.conda
  hash:
    md5: 4f02cdf856b12ec58fc498a9365418e7
    sha256: 9798926f48491a4df7f32db53a60f9e94734246592277f07b576e1321d7a482e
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
