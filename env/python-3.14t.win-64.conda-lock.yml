# Made from python-3.14t.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    win-64: 8d744124fe6a349c35a9e6ca14100e0daf7de7ccd29851d9be49491bc233e985
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - win-64
  sources:
  - python-3.14t.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 5c6bee3708913765299b296f745f50c9a561caa3ee021a9da9bed86ee5483ea9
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
- name: cpython
  version: 3.14.3
  manager: conda
  platform: win-64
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
- name: libmpdec
  version: 4.0.0
  manager: conda
  platform: win-64
  dependencies:
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/libmpdec-4.0.0-hfd05255_2.conda
  hash:
    md5: 5ae92fd6614edd024576e14069d7ad4c
    sha256: f07e451de3db1836b87f7aedf95c8e65cdb06c0e6105329ba24bb5f7b5c75e2a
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
  version: 3.14.6
  manager: conda
  platform: win-64
  dependencies:
    bzip2: '>=1.0.8,<2.0a0'
    libexpat: '>=2.8.1,<3.0a0'
    libffi: '>=3.7.0,<3.8.0a0'
    liblzma: '>=5.8.3,<6.0a0'
    libmpdec: '>=4.0.0,<5.0a0'
    libsqlite: '>=3.53.4,<4.0a0'
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.7,<4.0a0'
    python_abi: 3.14.*
    tk: '>=8.6.13,<8.7.0a0'
    tzdata: ''
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/python-3.14.6-hb4b0029_2_cp314t.conda
  hash:
    md5: 4330dc2e6f465557a578a795a175bd37
    sha256: f7c7e257665e3c849664674eb1e4f3d79f335c6ca876383b69c8609dd9aa7fde
  category: main
  optional: false
- name: python-freethreading
  version: 3.14.3
  manager: conda
  platform: win-64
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
  platform: win-64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/python_abi-3.14-8_cp314t.conda
  hash:
    md5: 3251796e09870c978e0f69fa05e38fb6
    sha256: d9ed2538fba61265a330ee1b1afe99a4bb23ace706172b9464546c7e01259d63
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
- name: zstd
  version: 1.5.7
  manager: conda
  platform: win-64
  dependencies:
    libzlib: '>=1.3.2,<2.0a0'
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/zstd-1.5.7-h534d264_7.conda
  hash:
    md5: e4ac308c39d6d0e131154976da67cf3b
    sha256: ca7daae4f218a11fab82cc2857f0ea518ec3f46acec60490485347a4c22c6b3e
  category: main
  optional: false
