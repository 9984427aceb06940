# Made from git-lfs.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: bf5b7d5af666e5aaeb053d252b1803c97060e0d92a537ef112cb9e7af35ef5dc
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - git-lfs.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: dc6a11e7b663064fda1eb45c412268db1bbe376f6c4ff9083110379a14829312
package:
- name: git-lfs
  version: 3.7.1
  manager: conda
  platform: linux-64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/git-lfs-3.7.1-hd3da7ce_2.conda
  hash:
    md5: 2319a87ec34c4d02c2a02711228fba26
    sha256: 244db394018bd2ae18e4d833af566ac98ec7e98d967e3c70839765dc1c27a189
  category: main
  optional: false
