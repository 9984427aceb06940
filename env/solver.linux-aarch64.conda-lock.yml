# Made from solver.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-aarch64: 3c703cd48644ca3640795b4d38fa37a893297f18b22cf2848cd460b735d37e9e
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-aarch64
  sources:
  - solver.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 271cebb74e6b79b7d87851835441967f708352ed22bc79c0d19a094e5970561d
package:
- name: micromamba
  version: 2.9.0
  manager: conda
  platform: linux-aarch64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-aarch64/micromamba-2.9.0-0.tar.bz2
  hash:
    md5: af7c7842d7e5bf58bda2925bd064fae9
    sha256: e705ffeed90ce0659eb546e4b1e1028c9eaf0bc9cc854867b19ac5ce0ba5852f
  category: main
  optional: false
