# Made from solver.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    win-64: 29fb5130e0202a740e636e142ca867bb3d546ed839d31363b86cf8c10024143a
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - win-64
  sources:
  - solver.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 271cebb74e6b79b7d87851835441967f708352ed22bc79c0d19a094e5970561d
package:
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
- name: icu
  version: '78.3'
  manager: conda
  platform: win-64
  dependencies:
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/icu-78.3-h5112557_2.conda
  hash:
    md5: e596942e8ee6ee17fdcf1e6a77757a66
    sha256: 75c549b55b673e15de8785a8e5dd85bca7eb612eee0ff4dc8d7bdaa15eacbdbb
  category: main
  optional: false
- name: krb5
  version: 1.22.2
  manager: conda
  platform: win-64
  dependencies:
    openssl: '>=3.5.7,<4.0a0'
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/krb5-1.22.2-h719d79b_2.conda
  hash:
    md5: 93f5a01dec294a2228f757fe2f3432d4
    sha256: 63ff03324e903eb01a715ccf357df56d66224e61952fd6615d86490ebefb3285
  category: main
  optional: false
- name: libcurl
  version: 8.21.0
  manager: conda
  platform: win-64
  dependencies:
    krb5: '>=1.22.2,<1.23.0a0'
    libpsl: '>=0.23.0,<0.24.0a0'
    libssh2: '>=1.11.1,<2.0a0'
    libzlib: '>=1.3.2,<2.0a0'
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/libcurl-8.21.0-hdb0ef4a_4.conda
  hash:
    md5: 5e9c5b83929cf7ab2c04121af771e7b5
    sha256: af17c990ec52b6aba29e052c438d7ac61bfd541d6d183a8f09aa4f2c532c9bab
  category: main
  optional: false
- name: libiconv
  version: '1.18'
  manager: conda
  platform: win-64
  dependencies:
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/libiconv-1.18-hc1393d2_3.conda
  hash:
    md5: a8a2abdf0f901bc4779d9b7be0845921
    sha256: 35e04e3ddac7720fc7c550a1c9f998604299d6a7bd1f3ec9b2825d825061daa2
  category: main
  optional: false
- name: libpsl
  version: 0.23.1
  manager: conda
  platform: win-64
  dependencies:
    icu: '>=78.3,<79.0a0'
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/libpsl-0.23.1-h9b16d47_1.conda
  hash:
    md5: 39cdf8c4f59e4d253cfa8091c8b3d7de
    sha256: e53fe3b09f82b59b644264133d6d148ac31bb5451b7583cff55690bf038f2f62
  category: main
  optional: false
- name: libssh2
  version: 1.11.1
  manager: conda
  platform: win-64
  dependencies:
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.7,<4.0a0'
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/libssh2-1.11.1-h734d217_1.conda
  hash:
    md5: a21dd9ca39e74910bb96989feb916420
    sha256: 1097b08429b4f53f5751a32c6d99a083d227ca7f7812c0b239eea124cec073a0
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
- name: micromamba
  version: 2.9.0
  manager: conda
  platform: win-64
  dependencies:
    libcurl: '>=8.21.0,<9.0a0'
    libiconv: '>=1.18,<2.0a0'
    openssl: '>=3.5.7,<4.0a0'
    ucrt: '>=10.0.20348.0'
    vc: '>=14.3,<15'
    vc14_runtime: '>=14.44.35208'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/win-64/micromamba-2.9.0-0.tar.bz2
  hash:
    md5: 1b4bb80be5ec27f951af469b875435b8
    sha256: 97a336f4ab794bd96a6a4da5e6ed63e75a1d31830414a182419b23d3b36f3fe0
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
