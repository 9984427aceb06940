# Made from python-3.9.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    osx-64: 4458c59ca7d171873b3aa3e9b03692e666eb88f8821690b2d97e9ff03657d0de
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - osx-64
  sources:
  - python-3.9.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 909ec9ca968cf72379a4a31a26b12b8f6a0e69ec75d5e410a58c857bece3ddfc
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
  version: 3.9.23
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=10.13'
    bzip2: '>=1.0.8,<2.0a0'
    libexpat: '>=2.7.0,<3.0a0'
    libffi: '>=3.4,<4.0a0'
    liblzma: '>=5.8.1,<6.0a0'
    libsqlite: '>=3.50.0,<4.0a0'
    libzlib: '>=1.3.1,<2.0a0'
    ncurses: '>=6.5,<7.0a0'
    openssl: '>=3.5.0,<4.0a0'
    readline: '>=8.2,<9.0a0'
    tk: '>=8.6.13,<8.7.0a0'
    tzdata: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/python-3.9.23-h8a7f3fd_0_cpython.conda
  hash:
    md5: 77a728b43b3d213da1566da0bd7b85e6
    sha256: ba02d0631c20870676c4757ad5dbf1f5820962e31fae63dccd5e570cb414be98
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
