# Made from sandbox.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: 223dbb9c9e13edbd8a75b60214a540debf4aa7b5cade3da274bf9a71d2176f76
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - sandbox.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 7d074b442945d65be1c0dcf6c642e11e5b82448f74235ac1bd2ac7548b88a7ac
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
- name: bubblewrap
  version: 0.11.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libcap: '>=2.77,<2.78.0a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/bubblewrap-0.11.1-h008f793_0.conda
  hash:
    md5: 7d6895514bba4656dd7be2b610e957cd
    sha256: 63cba44b69dc6c5685d393b9a9354c775519f9dc5cbf3429e1c5a31350479133
  category: main
  optional: false
- name: libcap
  version: '2.77'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libcap-2.77-hd0affe5_1.conda
  hash:
    md5: 499cd8e2d4358986dbe3b30e8fe1bf6a
    sha256: 37c41b1024d0c75da76822e3c079aabaf121618a32fe05e53a897b35a88008fc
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
