# Made from xcode.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: 3032b50afab53c3c8ce3fe36e053c125a819cc6446a97f7687e8ed040526f147
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - xcode.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 76e123a3b40aa14dca832a8d786cf3e7500c25080ec966dff328bfbd509fb97c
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
- name: bzip2
  version: 1.0.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/bzip2-1.0.8-hda65f42_10.conda
  hash:
    md5: e675fabcf81499adc7edf58124fb1e01
    sha256: 1a0d382c515ebf55f8ee1f38c8b81bc95af5c2acc42ad53b66bc5df932032f96
  category: main
  optional: false
- name: c-ares
  version: 1.34.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/c-ares-1.34.8-hebe6cf0_2.conda
  hash:
    md5: 3ad2b403be8fc5612b9159e2ce621f69
    sha256: 9c37cc233238adf366ea75b0e845662a5be07ceadf62e458183516369340274b
  category: main
  optional: false
- name: ca-certificates
  version: 2026.10.18
  manager: conda
  platform: linux-64
  dependencies:
    __unix: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/ca-certificates-2026.10.18-hbd8a1cb_0.conda
  hash:
    md5: f9f6a9cf041f31438b034dac016e6429
    sha256: d65aa0c8990f34e1e86e6b505c8a149fea6cfbfcccef087a77c0bcb0b4fbe159
  category: main
  optional: false
- name: ccache
  version: '4.14'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    libhiredis: '>=1.3.0,<1.4.0a0'
    libstdcxx: '>=15'
    xxhash: '>=0.8.3,<0.8.4.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/ccache-4.14-h420ae53_0.conda
  hash:
    md5: 4a06ca30c8f0c68207c1ab0f25efef03
    sha256: adace394e3f21541d1740b64f8f683cb6f6b9693fe419f49d4460a076090675d
  category: main
  optional: false
- name: cctools_impl_osx-arm64
  version: 1030.6.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    ld64_osx-arm64: '>=956.6,<956.7.0a0'
    libgcc: '>=14'
    libllvm21: '>=21.1.8,<21.2.0a0'
    libstdcxx: '>=14'
    libzlib: '>=1.3.1,<2.0a0'
    llvm-tools: 21.1.*
    sigtool-codesign: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cctools_impl_osx-arm64-1030.6.3-llvm21_1_hfd50c71_4.conda
  hash:
    md5: e8ac9dd1d04d35d945669438370eae23
    sha256: 7db5cfb02d97ec2661aa403058dc69c8786078aea200ac3903115964e395c03a
  category: main
  optional: false
- name: clang-21
  version: 21.1.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    compiler-rt21: 21.1.8.*
    libclang-cpp21.1: 21.1.8
    libgcc: '>=14'
    libllvm21: '>=21.1.8,<21.2.0a0'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/clang-21-21.1.8-default_h99862b1_4.conda
  hash:
    md5: 6cb5791382ee325b61377cc2f2f26ae9
    sha256: 406ae4d989cc3bec99c4c3125476c66b1e39da0c4bbc49f7a0ddecf6a5814af9
  category: main
  optional: false
- name: cmake
  version: 4.4.4
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    bzip2: '>=1.0.8,<2.0a0'
    libcurl: '>=8.22.0,<9.0a0'
    libexpat: '>=2.8.5,<3.0a0'
    libgcc: '>=15'
    liblzma: '>=5.8.3,<6.0a0'
    libstdcxx: '>=15'
    libuv: '>=1.52.1,<2.0a0'
    libzlib: '>=1.3.2,<2.0a0'
    ncurses: '>=6.6,<7.0a0'
    rhash: '>=1.4.6,<2.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cmake-4.4.4-hff7ac6b_0.conda
  hash:
    md5: f58ffc242c3ecbf9753d1f7dc6b91276
    sha256: 1c04749bc4a45d5712ba81d7bf38204f6f3a53803b8c223571e7a0a1e1dbbebf
  category: main
  optional: false
- name: compiler-rt21
  version: 21.1.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    compiler-rt21_linux-64: 21.1.8.*
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/compiler-rt21-21.1.8-hb700be7_1.conda
  hash:
    md5: 7f1e2ba1c7d2ad3d5b57a12149c4af45
    sha256: ea3adf9924c6d52c9ba0767556e23f436b1619a99247aeda04f7d0907e9726b3
  category: main
  optional: false
- name: compiler-rt21_linux-64
  version: 21.1.8
  manager: conda
  platform: linux-64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/compiler-rt21_linux-64-21.1.8-hffcefe0_1.conda
  hash:
    md5: 54bd44d384ce8d5ab5628a8950392b5a
    sha256: 65b0721f97be14265c8329ecb4e78a7e1233d0229878ffca5d15b98d90ba3977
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
- name: keyutils
  version: 1.6.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/keyutils-1.6.3-h7cc23a3_1.conda
  hash:
    md5: ba55d1b89fd7775e67de8291029b4059
    sha256: dd053c96dcb0dcfd59422aefea9d2fe937a190167f34fba7893ec1e10a7e8963
  category: main
  optional: false
- name: krb5
  version: 1.22.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    keyutils: '>=1.6.3,<2.0a0'
    libedit: '>=3.1.20250104,<3.2.0a0,>=3.1.20250104,<4.0a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
    openssl: '>=3.5.7,<4.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/krb5-1.22.2-hbc21106_2.conda
  hash:
    md5: 53318d715316929a574f83591308b1f8
    sha256: 2a5c38c85e63df84c4e69ee71439841ce570d259ae3060627bb9a49a938d66f4
  category: main
  optional: false
- name: ld64_osx-arm64
  version: '956.6'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libdispatch: '>=6.2,<7.0a0'
    libgcc: '>=14'
    libllvm21: '>=21.1.8,<21.2.0a0'
    libstdcxx: '>=14'
    libuuid: '>=2.41.3,<3.0a0'
    sigtool-codesign: ''
    tapi: '>=1600.0.11.8,<1601.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/ld64_osx-arm64-956.6-llvm21_1_h2b285f7_4.conda
  hash:
    md5: 001087fbb4cfe61d23ec91b061818e9a
    sha256: 8fbef522e918512efaa6dd18eb78b06f84412414da0a40d0569e131005967396
  category: main
  optional: false
- name: libclang-cpp21.1
  version: 21.1.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libllvm21: '>=21.1.8,<21.2.0a0'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libclang-cpp21.1-21.1.8-default_h99862b1_4.conda
  hash:
    md5: 80edae9c0a5feaf93fa2996c266d1ce7
    sha256: aa61ed39af5944d05cd27672d2b520dbf2b3428575fbc7192acede709bed974a
  category: main
  optional: false
- name: libcurl
  version: 8.23.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    krb5: '>=1.22.2,<1.23.0a0'
    libgcc: '>=15'
    libnghttp2: '>=1.68.1,<2.0a0'
    libpsl: '>=0.23.1,<0.24.0a0'
    libssh2: '>=1.11.1,<2.0a0'
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.9,<4.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libcurl-8.23.0-ha042cf0_0.conda
  hash:
    md5: 0ad16151226df493aed967f0efce0e80
    sha256: d2db14d80efb4f2e76e76561c633f1767f7543987f2bcb54a067a9d264d432ab
  category: main
  optional: false
- name: libcxx-headers
  version: 20.1.8
  manager: conda
  platform: linux-64
  dependencies:
    __unix: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/libcxx-headers-20.1.8-h707e725_3.conda
  hash:
    md5: 3db57f91c60623258287599641e974f7
    sha256: e6bbb58c0fe22ce1e6680a969bdfd05fc7b649c192707534d38c782d3a82bce2
  category: main
  optional: false
- name: libdispatch
  version: '6.2'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc-ng: '>=13'
    libstdcxx-ng: '>=13'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libdispatch-6.2-ha1474c7_1.conda
  hash:
    md5: b21c3ab8e8deff6f0a9de0e4b23dad87
    sha256: 8790c27ebe1d61c47468c27a213e330e7cb73cd259e39c981864a6e1a9e3798d
  category: main
  optional: false
- name: libedit
  version: 3.1.20260512
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    ncurses: '>=6.6,<7.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libedit-3.1.20260512-pl5321h373387f_0.conda
  hash:
    md5: 27dbd7e2984b8fe48e069379636ccfdd
    sha256: 45301f14f4eb66da57cfaf2d265f3eeee73f8b07e99614ee3afc5b26eea91126
  category: main
  optional: false
- name: libev
  version: '4.33'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libev-4.33-h280c20c_3.conda
  hash:
    md5: 7bc31538d6e3fb349e897353969237ec
    sha256: e4418f68d01a6307c4431b585c71b584f40189877364e542ee87deb777f5e85b
  category: main
  optional: false
- name: libexpat
  version: 2.8.5
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libexpat-2.8.5-hd2095e1_0.conda
  hash:
    md5: 72cfd2b95b0540247220b42f58a148d7
    sha256: 6de73033a7c5f712c9c5a54124e4581e025691029835e5bceaf10a333a7e7bc0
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
- name: libgcc-ng
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    libgcc: 16.2.0
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libgcc-ng-16.2.0-h69a702a_7.conda
  hash:
    md5: 2005515ac9340f816fb2ac7e83afe553
    sha256: 03b54d7008de080a17cc2174b0e4acd6d06e1c981b2eb19846f46d8f59966034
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
- name: libhiredis
  version: 1.3.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libhiredis-1.3.0-h5888daf_1.conda
  hash:
    md5: aa342fcf3bc583660dbfdb2eae6be48e
    sha256: 5638e321719590b00826d218431d5028d1a22a76f281532ce621d9a40d5e0f42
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
- name: libllvm21
  version: 21.1.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
    libxml2: ''
    libxml2-16: '>=2.14.6'
    libzlib: '>=1.3.1,<2.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libllvm21-21.1.8-hf7376ad_0.conda
  hash:
    md5: 1a2708a460884d6861425b7f9a7bef99
    sha256: 91bb4f5be1601b40b4995911d785e29387970f0b3c80f33f7f9028f95335399f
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
- name: libnghttp2
  version: 1.68.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    c-ares: '>=1.34.8,<2.0a0'
    libev: '>=4.33,<4.34.0a0,>=4.33,<5.0a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.7,<4.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libnghttp2-1.68.1-h74cf4be_1.conda
  hash:
    md5: 75d211f04ac87506f1f43420712a69fe
    sha256: 11a2f54a6f391e25738bce0023e6ef499600147bbcf21c1fa69d2e251b03cc6a
  category: main
  optional: false
- name: libpsl
  version: 0.23.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    icu: '>=78.3,<79.0a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libpsl-0.23.1-hd9e3e90_1.conda
  hash:
    md5: 77be60417aa572afcb48cbe0f967401d
    sha256: 09e8effdc89bc5d021349318d32b85594f5b8d8e3ab8f90a85b81f8fe695a566
  category: main
  optional: false
- name: libsigtool
  version: 0.1.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
    openssl: '>=3.5.4,<4.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libsigtool-0.1.3-ha2d1da1_0.conda
  hash:
    md5: 2420d35f7e5448dd6944029d78f79a8e
    sha256: 92e2c932cbf752f87bb2f6946165947e52c0e76cdcc302c99fc48a9e481f4345
  category: main
  optional: false
- name: libssh2
  version: 1.11.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.7,<4.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libssh2-1.11.1-h6154650_1.conda
  hash:
    md5: 5c526561e1d2a2e071941174eae84557
    sha256: 7e463000fa1cba3f3a6597b776f6ab301d425a96e3bc20d0d9d76a3b9f237aa3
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
- name: libstdcxx-ng
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    libstdcxx: 16.2.0
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libstdcxx-ng-16.2.0-hdf11a46_7.conda
  hash:
    md5: 25a23bde5e26d548374f3e02b4669670
    sha256: 337f481db36cc357884f05f404ccd1b3a7e0fc1ee48ec5c884e4281d213bc863
  category: main
  optional: false
- name: libuuid
  version: 2.42.4
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libuuid-2.42.4-hcfc3c73_0.conda
  hash:
    md5: 54a948337e66706380ff24d6b5fde63f
    sha256: f34b8d1de9a2bf62476d8608057d9b8a918d97444236dc53a47128f2fae79041
  category: main
  optional: false
- name: libuv
  version: 1.52.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libuv-1.52.1-h280c20c_1.conda
  hash:
    md5: 01c4ed87826af55996768af6dbc936b4
    sha256: 67761d0206f84140047a367eaf9befe03a7e157a29ee25aee0047b40801cc6b6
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
- name: lld
  version: 21.1.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libllvm21: '>=21.1.8,<21.2.0a0'
    libstdcxx: '>=14'
    libzlib: '>=1.3.1,<2.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/lld-21.1.8-hef48ded_1.conda
  hash:
    md5: e4d09116357c00f2bfcfe4de69a38f95
    sha256: 0be08df7401d12760e4f823fc226a0b3bcb8271667f68ce1d4a5118ef544106c
  category: main
  optional: false
- name: llvm-tools
  version: 21.1.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libllvm21: 21.1.8
    libstdcxx: '>=14'
    llvm-tools-21: 21.1.8
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/llvm-tools-21.1.8-hb700be7_0.conda
  hash:
    md5: 8d4cbc89d996d942e56145c2e846d3aa
    sha256: 4b2ec51e9b6e53626d59dcf463345c678a4644f6374763e0bbfbd1207c0b3a27
  category: main
  optional: false
- name: llvm-tools-21
  version: 21.1.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libllvm21: 21.1.8
    libstdcxx: '>=14'
    libzlib: '>=1.3.1,<2.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/llvm-tools-21-21.1.8-h3b15d91_0.conda
  hash:
    md5: 4c7b24da8391333b3726bcea610d4a1e
    sha256: c9299569ea3a4eb13830108383db155d46230ecbdab0f46074acb7440169b0d6
  category: main
  optional: false
- name: ncurses
  version: '6.6'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/ncurses-6.6-hdb14827_1.conda
  hash:
    md5: ee6c0cd80a60961a1f48aa3e0b91f986
    sha256: 5d46557214ed184381dafe835b7c94a474a1c3b307a08a250b1ea4779b44ffb3
  category: main
  optional: false
- name: ninja
  version: 1.13.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/ninja-1.13.2-h171cf75_1.conda
  hash:
    md5: 2db7a395d7dc2b6ed5effaf68fb99443
    sha256: 2b5f2e865122f9fc0637f520a7cb22e16b9727b2db6761ee16cb5e6404412c81
  category: main
  optional: false
- name: openssl
  version: 3.6.5
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    ca-certificates: ''
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/openssl-3.6.5-h781a0a9_0.conda
  hash:
    md5: 5a51a2ea653f120240b1a9bf76e0aae9
    sha256: 9c1533f1cf784f0e250919c0c9762d0b0e6bc727a79290ffb7cea1ceca1d038c
  category: main
  optional: false
- name: rhash
  version: 1.4.6
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/rhash-1.4.6-hb03c661_2.conda
  hash:
    md5: 007602d697e07c11ff9864964eba5ee3
    sha256: 186a5b225077ad5f4656966da947d43307101950751ef4a239b455588756b4e1
  category: main
  optional: false
- name: sigtool-codesign
  version: 0.1.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libsigtool: 0.1.3
    libstdcxx: '>=14'
    openssl: '>=3.5.4,<4.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/sigtool-codesign-0.1.3-ha2d1da1_0.conda
  hash:
    md5: 62a0d148859feaf8237c521a3f462920
    sha256: c0c3801c98c890b545263fd73bc1719203594c333364467ce5e8355d19a50fd3
  category: main
  optional: false
- name: tapi
  version: 1600.0.11.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/tapi-1600.0.11.8-hfd2156b_3.conda
  hash:
    md5: 31efa5c7cffe16db979bf84e2cda6e1e
    sha256: e274fdf350543447a06ee460734cc737abf33028b868d2e028924ed7e1c9a87e
  category: main
  optional: false
- name: xxhash
  version: 0.8.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/xxhash-0.8.3-hec8ed23_1.conda
  hash:
    md5: 72ab4ea51529ec63ff010ae9fb62b02f
    sha256: 540cf88e742b381244cbfdd2918cd5ed7523c1b0cc2945f3bb63620095c10e50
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
