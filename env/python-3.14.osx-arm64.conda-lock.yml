# Made from python-3.14.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    osx-arm64: 5ab6c5e0a218f7d19b2a65579ec1e8f199b8ebe33521ba9d011e3f0e050e6765
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - osx-arm64
  sources:
  - python-3.14.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 74d52209bcfdc616c06e942f432ebd0600219f4a8f9538028503b329d7cfae4a
package:
- name: bzip2
  version: 1.0.8
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/bzip2-1.0.8-hd037594_9.conda
  hash:
    md5: 620b85a3f45526a8bc4d23fd78fc22f0
    sha256: 540fe54be35fac0c17feefbdc3e29725cce05d7367ffedfaaa1bdda234b019df
  category: main
  optional: false
- name: ca-certificates
  version: 2026.10.18
  manager: conda
  platform: osx-arm64
  dependencies:
    __unix: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/ca-certificates-2026.10.18-hbd8a1cb_0.conda
  hash:
    md5: f9f6a9cf041f31438b034dac016e6429
    sha256: d65aa0c8990f34e1e86e6b505c8a149fea6cfbfcccef087a77c0bcb0b4fbe159
  category: main
  optional: false
- name: cpython
  version: 3.14.8
  manager: conda
  platform: osx-arm64
  dependencies:
    python: '>=3.14,<3.15.0a0'
    python_abi: '*'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/cpython-3.14.8-py314hd8ed1ab_102.conda
  hash:
    md5: 54ecbe8d03ac833af969b3543bf116ef
    sha256: bf062db3f461ebb91b77ab4cea6841049dbe9d13c513a9ca2a101fa8ddea76a2
  category: main
  optional: false
- name: libexpat
  version: 2.7.5
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/libexpat-2.7.5-hf6b4638_0.conda
  hash:
    md5: a32123f93e168eaa4080d87b0fb5da8a
    sha256: 06780dec91dd25770c8cf01e158e1062fbf7c576b1406427475ce69a8af75b7e
  category: main
  optional: false
- name: libffi
  version: 3.5.2
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/libffi-3.5.2-hcf2aa1b_0.conda
  hash:
    md5: 43c04d9cb46ef176bb2a4c77e324d599
    sha256: 6686a26466a527585e6a75cc2a242bf4a3d97d6d6c86424a441677917f28bec7
  category: main
  optional: false
- name: liblzma
  version: 5.8.3
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/liblzma-5.8.3-h8088a28_0.conda
  hash:
    md5: b1fd823b5ae54fbec272cea0811bd8a9
    sha256: 34878d87275c298f1a732c6806349125cebbf340d24c6c23727268184bba051e
  category: main
  optional: false
- name: libmpdec
  version: 4.0.0
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/libmpdec-4.0.0-h84a0fba_1.conda
  hash:
    md5: 57c4be259f5e0b99a5983799a228ae55
    sha256: 1089c7f15d5b62c622625ec6700732ece83be8b705da8c6607f4dabb0c4bd6d2
  category: main
  optional: false
- name: libsqlite
  version: 3.53.0
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
    libzlib: '>=1.3.2,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/libsqlite-3.53.0-h1b79a29_0.conda
  hash:
    md5: 8423c008105df35485e184066cad4566
    sha256: 1a9d1e3e18dbb0b87cff3b40c3e42703730d7ac7ee9b9322c2682196a81ba0c3
  category: main
  optional: false
- name: libzlib
  version: 1.3.2
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/libzlib-1.3.2-h8088a28_2.conda
  hash:
    md5: bc5a5721b6439f2f62a84f2548136082
    sha256: 361415a698514b19a852f5d1123c5da746d4642139904156ddfca7c922d23a05
  category: main
  optional: false
- name: ncurses
  version: '6.5'
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/ncurses-6.5-h5e97a16_3.conda
  hash:
    md5: 068d497125e4bf8a66bf707254fff5ae
    sha256: 2827ada40e8d9ca69a153a45f7fd14f32b2ead7045d3bbb5d10964898fe65733
  category: main
  optional: false
- name: openssl
  version: 3.6.2
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
    ca-certificates: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/openssl-3.6.2-hd24854e_0.conda
  hash:
    md5: 25dcccd4f80f1638428613e0d7c9b4e1
    sha256: c91bf510c130a1ea1b6ff023e28bac0ccaef869446acd805e2016f69ebdc49ea
  category: main
  optional: false
- name: python
  version: 3.14.4
  manager: conda
  platform: osx-arm64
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
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/python-3.14.4-h4c637c5_100_cp314.conda
  hash:
    md5: e1bc5a3015a4bbeb304706dba5a32b7f
    sha256: 27e7d6cbe021f37244b643f06a98e46767255f7c2907108dd3736f042757ddad
  category: main
  optional: false
- name: python-gil
  version: 3.14.8
  manager: conda
  platform: osx-arm64
  dependencies:
    cpython: 3.14.8.*
    python_abi: '*'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/python-gil-3.14.8-h4df99d1_102.conda
  hash:
    md5: 556734568e49dfd7cab8c0341ca1e67b
    sha256: 96b092a54bc4187149726b121febef3142d21f3c9e69387f6029ee5f4e57ff85
  category: main
  optional: false
- name: python_abi
  version: '3.14'
  manager: conda
  platform: osx-arm64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/python_abi-3.14-9_cp314.conda
  hash:
    md5: 350d89b50d7de805abf2e63e29dee451
    sha256: e7f8e965bbfb98e08feb2365cacdad8bb218fa5b5a0a2752f747287f425f213c
  category: main
  optional: false
- name: readline
  version: '8.3'
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
    ncurses: '>=6.5,<7.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/readline-8.3-h46df422_0.conda
  hash:
    md5: f8381319127120ce51e081dce4865cf4
    sha256: a77010528efb4b548ac2a4484eaf7e1c3907f2aec86123ed9c5212ae44502477
  category: main
  optional: false
- name: tk
  version: 8.6.13
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
    libzlib: '>=1.3.1,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/tk-8.6.13-h010d191_3.conda
  hash:
    md5: a9d86bc62f39b94c4661716624eb21b0
    sha256: 799cab4b6cde62f91f750149995d149bc9db525ec12595e8a1d91b9317f038b3
  category: main
  optional: false
- name: tzdata
  version: 2026c
  manager: conda
  platform: osx-arm64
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
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
    libzlib: '>=1.3.1,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/zstd-1.5.7-hbf9d68e_6.conda
  hash:
    md5: ab136e4c34e97f34fb621d2592a393d8
    sha256: 9485ba49e8f47d2b597dd399e88f4802e100851b27c21d7525625b0b4025a5d9
  category: main
  optional: false
