# Made from git.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: 9bed339367db4d61a15246c93bf30cfc2c272442366225aef02aaea3219be7bf
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - git.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 4f0d0b30a9cc1f24edac39d0ee5e6cb039da6be214dc0c0a12798c460f69ea56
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
- name: git
  version: 2.56.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libcurl: '>=8.22.0,<9.0a0'
    libexpat: '>=2.8.5,<3.0a0'
    libgcc: '>=15'
    libiconv: '>=1.18,<2.0a0'
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.8,<4.0a0'
    pcre2: '>=10.47,<10.48.0a0'
    perl: 5.*
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/git-2.56.0-pl5440h3795e67_0.conda
  hash:
    md5: 6dbccc130bb4e4f86c9d97af2b787a2a
    sha256: d5654608f2bed18580fa05e22d80093fc746cc70dea1d6a208e7a9f65b1888e0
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
- name: libxcrypt
  version: 4.4.38
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libxcrypt-4.4.38-h280c20c_0.conda
  hash:
    md5: f7a7ff5a6ab331e037abd34f379a631d
    sha256: f7e9292dd219a6435bbb1223da9586c3e70d66d169c5a92f08db3f2127df04e9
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
- name: pcre2
  version: '10.47'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    bzip2: '>=1.0.8,<2.0a0'
    libgcc: '>=15'
    libzlib: '>=1.3.2,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/pcre2-10.47-h8b3dc9c_1.conda
  hash:
    md5: 06f6113cf1ff4a54b65f87ead132a5f1
    sha256: 9ebb10a4eb3be51ae67d85c679f5a7a50cb040ed25c783e6331a225ea09991d4
  category: main
  optional: false
- name: perl
  version: 5.44.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    libxcrypt: '>=4.4.38'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/perl-5.44.0-1_h7cc23a3_perl5.conda
  hash:
    md5: 474944e9c978cc84911f1c1f9eaa8bb2
    sha256: 43afad1c27c24ccc40d98461ab7e1648ccac876421a8783167861ae19c4edc83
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
