# Made from system.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-aarch64: 4801706a00cd04dbb8cbf0e6376dca8dbf1d3f53ee878e6e3bc8520cafb4a5b7
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-aarch64
  sources:
  - system.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: f721dda7b5c357e638441c9badbd8bbe435a5258be4137fcc1aca5a8e3affec7
package:
- name: _openmp_mutex
  version: '4.5'
  manager: conda
  platform: linux-aarch64
  dependencies:
    libgomp: '>=7.5.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-aarch64/_openmp_mutex-4.5-20_gnu.conda
  hash:
    md5: 468fd3bb9e1f671d36c2cbc677e56f1d
    sha256: a2527b1d81792a0ccd2c05850960df119c2b6d8f5fdec97f2db7d25dc23b1068
  category: main
  optional: false
- name: libgcc
  version: 16.2.0
  manager: conda
  platform: linux-aarch64
  dependencies:
    _openmp_mutex: '>=4.5'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-aarch64/libgcc-16.2.0-h205dda4_7.conda
  hash:
    md5: 489d5c9dc62265b3f6a57f9a106f1caf
    sha256: eae7a3449d5a3b5351c5427137c076cc3fc826645c7bfc42dc10772b783826f1
  category: main
  optional: false
- name: libgomp
  version: 16.2.0
  manager: conda
  platform: linux-aarch64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-aarch64/libgomp-16.2.0-h8acb6b2_7.conda
  hash:
    md5: 259ded79ac497cfbcf5434540e8b81b6
    sha256: 4406fd67c5beeb99b9372f9bf07aa3e40ca141e337eceebac3ff64aa72799494
  category: main
  optional: false
- name: libstdcxx
  version: 16.2.0
  manager: conda
  platform: linux-aarch64
  dependencies:
    libgcc: 16.2.0
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-aarch64/libstdcxx-16.2.0-hef695bb_7.conda
  hash:
    md5: 6c823668e78160957d1b061ceec15c2c
    sha256: b241a3acfa9cdb1359112864a1241225533c92642de3000d52ae65ef5d3a9786
  category: main
  optional: false
- name: libzlib
  version: 1.3.2
  manager: conda
  platform: linux-aarch64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-aarch64/libzlib-1.3.2-hdc9db2a_3.conda
  hash:
    md5: bd534c2fbe56d8c2ea3b2d8f5e12bca8
    sha256: 76efa6cc9d7e6f5ee3bbca0939f64054af2bdfb3c3632531f8e633cf6c2ea41e
  category: main
  optional: false
