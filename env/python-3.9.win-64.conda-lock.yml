# Made from python-3.9.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    win-64: 68631397c28fa10a3a380adf7f1ea7809149a44a87d2755cc5d859a435cf2c2a
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - win-64
  sources:
  - python-3.9.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 909ec9ca968cf72379a4a31a26b12b8f6a0e69ec75d5e410a58c857bece3ddfc
package:
- name: bzip2
  version: 1.0.8
  manager: conda
  platform: win-64
  dependencies:
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/bzip2-1.0.8-h0ad9c76_10.conda
  hash:
    md5: c3301c058362f340100d91cd8be0393f
    sha256: 04767466ee9227c9c57ab2c6503e0149177d34111c7418d2f420297acb1eb229
  category: main
  optional: false
- name: ca-certificates
  version: 2026.10.18
  manager: conda
  platform: win-64
  dependencies:
    __win: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/ca-certificates-2026.10.18-h4c7d964_0.conda
  hash:
    md5: 0416ef1932906ea53a4bdfb0d52e0710
    sha256: 98300e7f768f580eb903796888f20e456330169815a542c36996b2ed5369b4e3
  category: main
  optional: false
- name: libexpat
  version: 2.8.1
  manager: conda
  platform: win-64
  dependencies:
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/libexpat-2.8.1-hac47afa_1.conda
  hash:
    md5: ccc490c81ffe14181861beac0e8f3169
    sha256: 1a54d874addda73b6f7164d5f3905821277a1831bcc05edd74b3085391688571
  category: main
  optional: false
- name: libffi
  version: 3.7.0
  manager: conda
  platform: win-64
  dependencies:
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/libffi-3.7.0-h3d046cb_1.conda
  hash:
    md5: ceb38b0ba900847d8da4289c3c8e5708
    sha256: 613e8077c5cca5df7fe84ade7d5050301bee3c6c4c450ffe61d34a349ab4f11c
  category: main
  optional: false
- name: liblzma
  version: 5.8.3
  manager: conda
  platform: win-64
  dependencies:
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/liblzma-5.8.3-hfd05255_1.conda
  hash:
    md5: 880a0c8549479b198af21ba5dc49b109
    sha256: d36c4a1e1f80fd08e18a407e03622ff2f34dfdd022da6488ad19603dea19e6d5
  category: main
  optional: false
- name: libsqlite
  version: 3.53.4
  manager: conda
  platform: win-64
  dependencies:
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/libsqlite-3.53.4-hf5d6505_1.conda
  hash:
    md5: a72d495965b144bb7da033642d389047
    sha256: 0a45d7c0f20146fff787a106f8fa187872e309c70975ff8f0936e188914c26ad
  category: main
  optional: false
- name: libzlib
  version: 1.3.2
  manager: conda
  platform: win-64
  dependencies:
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/libzlib-1.3.2-hfd05255_3.conda
  hash:
    md5: 5d2ff29d465097458cc3ff6569151991
    sha256: 0629c2cc0404d3bb29d6baa7b4ba62da80797015e86de050db81ea5a07050527
  category: main
  optional: false
- name: openssl
  version: 3.6.4
  manager: conda
  platform: win-64
  dependencies:
    ca-certificates: ''
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/openssl-3.6.4-hf411b9b_0.conda
  hash:
    md5: 73cb1783f47c452be4c309430fbef89f
    sha256: 9dddb559ba49744d5d94092d8d13cb0567f5c3b3f439f3acf28433d1f4256acc
  category: main
  optional: false
- name: python
  version: 3.9.23
  manager: conda
  platform: win-64
  dependencies:
    bzip2: '>=1.0.8,<2.0a0'
    libexpat: '>=2.7.0,<3.0a0'
    libffi: '>=3.4,<4.0a0'
    liblzma: '>=5.8.1,<6.0a0'
    libsqlite: '>=3.50.0,<4.0a0'
    libzlib: '>=1.3.1,<2.0a0'
    openssl: '>=3.5.0,<4.0a0'
    tk: '>=8.6.13,<8.7.0a0'
    tzdata: ''
    ucrt: '>=10.0.20348.0'
    vc: '>=14.2,<15'
    vc14_runtime: '>=14.29.30139'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/python-3.9.23-h8c5b53a_0_cpython.conda
  hash:
    md5: 2fd01874016cd5e3b9edccf52755082b
    sha256: 07b9b6dd5e0acee4d967e5263e01b76fae48596b6e0e6fb3733a587b5d0bcea5
  category: main
  optional: false
- name: tk
  version: 8.6.13
  manager: conda
  platform: win-64
  dependencies:
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/tk-8.6.13-h967ab96_4.conda
  hash:
    md5: dd9eb33c99d352b6356f86964d6040f7
    sha256: f19618a3a82cc483dacf1c70a30367ee7b0c7e71b90f1f80e14feff44fbd3688
  category: main
  optional: false
- name: tzdata
  version: 2026c
  manager: conda
  platform: win-64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/tzdata-2026c-h151e31d_0.conda
  hash:
    md5: fcb489df604d100968b737f2cb6076c6
    sha256: b928c30ddcb0e3f544c6eade8352737e6e610e263276b90232db6a578ef899d8
  category: main
  optional: false
- name: ucrt
  version: 10.0.26100.0
  manager: conda
  platform: win-64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/ucrt-10.0.26100.0-h57928b3_0.conda
  hash:
    md5: 71b24316859acd00bdb8b38f5e2ce328
    sha256: 3005729dce6f3d3f5ec91dfc49fc75a0095f9cd23bab49efb899657297ac91a5
  category: main
  optional: false
- name: vc
  version: '14.5'
  manager: conda
  platform: win-64
  dependencies:
    vc14_runtime: '>=14.51.36247'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/vc-14.5-ha367084_41.conda
  hash:
    md5: aa805b5522c2a98fa286e551a1f48546
    sha256: 35444c55a92e2f7f7ba26bc70f81e56e52344f7d064c0fd4b40a46a58517b79c
  category: main
  optional: false
- name: vc14_runtime
  version: 14.51.36247
  manager: conda
  platform: win-64
  dependencies:
    ucrt: '>=10.0.20348.0'
    vcomp14: 14.51.36247
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/vc14_runtime-14.51.36247-habf1de7_41.conda
  hash:
    md5: ac5333bb3d429361f23adf704cc49a78
    sha256: 4e4cb599cdc41bf2109d1464c127b5bcbddf548ce3e322e612afb691338b48f8
  category: main
  optional: false
- name: vcomp14
  version: 14.51.36247
  manager: conda
  platform: win-64
  dependencies:
    ucrt: '>=10.0.20348.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/vcomp14-14.51.36247-habf1de7_41.conda
  hash:
    md5: 350bb67a5c8e5f1c53347ac544ab6600
    sha256: 731e043390c9457299484d39e427221fc868a9249540a498a5a4f6456c7744d1
  category: main
  optional: false
