# Made from python-3.9.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    osx-arm64: 5ad78c2a8072101fa3d1e80767880a3892d2c66c3825b7636e2c80e7f354b2b2
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - osx-arm64
  sources:
  - python-3.9.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 909ec9ca968cf72379a4a31a26b12b8f6a0e69ec75d5e410a58c857bece3ddfc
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
  version: 3.9.23
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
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
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/python-3.9.23-h7139b31_0_cpython.conda
  hash:
    md5: 6e3ac2810142219bd3dbf68ccf3d68cc
    sha256: f0ef9e79987c524b25cb5245770890b568db568ae66edc7fd65ec60bccf3e3df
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
