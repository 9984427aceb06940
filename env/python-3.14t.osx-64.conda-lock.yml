# Made from python-3.14t.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    osx-64: 3fdba53455229af4ecba1a99da62c602886eb4f4f4ab7b76a9ade00245f096c5
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - osx-64
  sources:
  - python-3.14t.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 5c6bee3708913765299b296f745f50c9a561caa3ee021a9da9bed86ee5483ea9
package:
- name: bzip2
  version: 1.0.8
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=10.13'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/bzip2-1.0.8-h500dc9f_9.conda
  hash:
    md5: 4173ac3b19ec0a4f400b4f782910368b
    sha256: 9f242f13537ef1ce195f93f0cc162965d6cc79da578568d6d8e50f70dd025c42
  category: main
  optional: false
- name: ca-certificates
  version: 2026.10.18
  manager: conda
  platform: osx-64
  dependencies:
    __unix: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/ca-certificates-2026.10.18-hbd8a1cb_0.conda
  hash:
    md5: f9f6a9cf041f31438b034dac016e6429
    sha256: d65aa0c8990f34e1e86e6b505c8a149fea6cfbfcccef087a77c0bcb0b4fbe159
  category: main
  optional: false
- name: cpython
  version: 3.14.3
  manager: conda
  platform: osx-64
  dependencies:
    python: '>=3.14,<3.15.0a0'
    python_abi: '*'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/cpython-3.14.3-py314hd8ed1ab_1.conda
  hash:
    md5: 83eaa6b45bd9d99a26d673a4d50138b3
    sha256: 01bd38935d7bd065a485c432f1b3f8e3192f04a3c111a8f2056d8c26e38914cd
  category: main
  optional: false
- name: libexpat
  version: 2.7.5
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=11.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/libexpat-2.7.5-hcc62823_0.conda
  hash:
    md5: 1d6e71b8c73711e28ffe207acdc4e2f8
    sha256: 341d8a457a8342c396a8ac788da2639cbc8b62568f6ba2a3d322d1ace5aa9e16
  category: main
  optional: false
- name: libffi
  version: 3.5.2
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=10.13'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/libffi-3.5.2-hd1f9c09_0.conda
  hash:
    md5: 66a0dc7464927d0853b590b6f53ba3ea
    sha256: 951958d1792238006fdc6fce7f71f1b559534743b26cc1333497d46e5903a2d6
  category: main
  optional: false
- name: liblzma
  version: 5.8.3
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=11.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/liblzma-5.8.3-hbb4bfdb_0.conda
  hash:
    md5: becdfbfe7049fa248e52aa37a9df09e2
    sha256: d9e2006051529aec5578c6efeb13bb6a7200a014b2d5a77a579e83a8049d5f3c
  category: main
  optional: false
- name: libmpdec
  version: 4.0.0
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=10.13'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/libmpdec-4.0.0-hf3981d6_1.conda
  hash:
    md5: ec88ba8a245855935b871a7324373105
    sha256: 1096c740109386607938ab9f09a7e9bca06d86770a284777586d6c378b8fb3fd
  category: main
  optional: false
- name: libsqlite
  version: 3.53.0
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=11.0'
    libzlib: '>=1.3.2,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/libsqlite-3.53.0-h77d7759_0.conda
  hash:
    md5: 19915aab82b4593237be8ef977aad29e
    sha256: 0dd0e92a2dc2c9978b7088c097fb078caefdd44fb8e24e3327d16c6a120378f7
  category: main
  optional: false
- name: libzlib
  version: 1.3.2
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=11.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/libzlib-1.3.2-hbb4bfdb_2.conda
  hash:
    md5: 30439ff30578e504ee5e0b390afc8c65
    sha256: 4c6da089952b2d70150c74234679d6f7ac04f4a98f9432dec724968f912691e7
  category: main
  optional: false
- name: ncurses
  version: '6.5'
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=10.13'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/ncurses-6.5-h0622a9a_3.conda
  hash:
    md5: ced34dd9929f491ca6dab6a2927aff25
    sha256: ea4a5d27ded18443749aefa49dc79f6356da8506d508b5296f60b8d51e0c4bd9
  category: main
  optional: false
- name: openssl
  version: 3.6.2
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=11.0'
    ca-certificates: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/openssl-3.6.2-hc881268_0.conda
  hash:
    md5: 5cf0ece4375c73d7a5765e83565a69c7
    sha256: 334fd49ea31b99114f5afb1ec44555dc8c90640648302a4f8f838ee345d1ec50
  category: main
  optional: false
- name: python
  version: 3.14.4
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=11.0'
    bzip2: '>=1.0.8,<2.0a0'
    libexpat: '>=2.7.5,<3.0a0'
    libffi: '>=3.5.2,<3.6.0a0'
    liblzma: '>=5.8.2,<6.0a0'
    libmpdec: '>=4.0.0,<5.0a0'
    libsqlite: '>=3.52.0,<4.0a0'
    libzlib: '>=1.3.2,<2.0a0'
    ncurses: '>=6.5,<7.0a0'
    openssl: '>=3.5.6,<4.0a0'
    python_abi: 3.14.*
    readline: '>=8.3,<9.0a0'
    tk: '>=8.6.13,<8.7.0a0'
    tzdata: ''
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/python-3.14.4-ha91e2d8_0_cp314t.conda
  hash:
    md5: e412ca4c37e7ba354c06e53da0c04c52
    sha256: 4705efc49bba5703931443966a6b8825dbab507485fb302fe2af7308a8d62ba1
  category: main
  optional: false
- name: python-freethreading
  version: 3.14.3
  manager: conda
  platform: osx-64
  dependencies:
    cpython: 3.14.3.*
    python_abi: '*'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/python-freethreading-3.14.3-h92d6c8b_1.conda
  hash:
    md5: 817a41a5e7c547bda68fd981fb72b1ec
    sha256: c4157f8e60a90e8325e366f8d4df2f5668d7ef95cbac652012b2ec5e11bcb1b8
  category: main
  optional: false
- name: python_abi
  version: '3.14'
  manager: conda
  platform: osx-64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/python_abi-3.14-8_cp314t.conda
  hash:
    md5: 3251796e09870c978e0f69fa05e38fb6
    sha256: d9ed2538fba61265a330ee1b1afe99a4bb23ace706172b9464546c7e01259d63
  category: main
  optional: false
- name: readline
  version: '8.3'
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=10.13'
    ncurses: '>=6.5,<7.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/readline-8.3-h68b038d_0.conda
  hash:
    md5: eefd65452dfe7cce476a519bece46704
    sha256: 4614af680aa0920e82b953fece85a03007e0719c3399f13d7de64176874b80d5
  category: main
  optional: false
- name: tk
  version: 8.6.13
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=10.13'
    libzlib: '>=1.3.1,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/tk-8.6.13-h7142dee_3.conda
  hash:
    md5: 6e6efb7463f8cef69dbcb4c2205bf60e
    sha256: 7f0d9c320288532873e2d8486c331ec6d87919c9028208d3f6ac91dc8f99a67b
  category: main
  optional: false
- name: tzdata
  version: 2026c
  manager: conda
  platform: osx-64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/tzdata-2026c-h151e31d_0.conda
  hash:
    md5: fcb489df604d100968b737f2cb6076c6
    sha256: b928c30ddcb0e3f544c6eade8352737e6e610e263276b90232db6a578ef899d8
  category: main
  optional: false
- name: zstd
  version: 1.5.7
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=10.13'
    libzlib: '>=1.3.1,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/zstd-1.5.7-h3eecb57_6.conda
  hash:
    md5: 727109b184d680772e3122f40136d5ca
    sha256: 47101a4055a70a4876ffc87b750ab2287b67eca793f21c8224be5e1ee6394d3f
  category: main
  optional: false
