# Made from solver.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    osx-arm64: d6a7ccb3cd90d25a00a1920bb44d2675c38068f019f2e7288ef61cade9a02a8d
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - osx-arm64
  sources:
  - solver.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 271cebb74e6b79b7d87851835441967f708352ed22bc79c0d19a094e5970561d
package:
- name: libcxx
  version: 22.1.0
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/libcxx-22.1.0-h55c6f16_1.conda
  hash:
    md5: e9c56daea841013e7774b5cd46f41564
    sha256: ce1049fa6fda9cf08ff1c50fb39573b5b0ea6958375d8ea7ccd8456ab81a0bcb
  category: main
  optional: false
- name: micromamba
  version: 2.5.0
  manager: conda
  platform: osx-arm64
  dependencies:
    __osx: '>=11.0'
    libcxx: '>=19'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/micromamba-2.5.0-1.tar.bz2
  hash:
    md5: 9be6fe21fffad7ae32d026ce579ccb22
    sha256: 1fb6b0c237ac6fa07b3d33baa56c08f51316564cd5cfa536d5ff5ecf114efadb
  category: main
  optional: false
