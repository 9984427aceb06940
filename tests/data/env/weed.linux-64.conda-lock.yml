# Made from weed.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: 230e0b5965919e5fd22ee733e93548ab3b560cb0b3755333d07a0664aebee16c
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - weed.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: f5a8fe85adfa6c80ebfa3b5a0c7251f2f9609d097a5196172e7f65ac8fbd9f84
package:
- name: seaweedfs
  version: '4.18'
  manager: conda
  platform: linux-64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/seaweedfs-4.18-hfc2019e_0.conda
  hash:
    md5: ea36dc5996c47430bb7f2c41f04c95d5
    sha256: 9267bfd6eaa3b3c0fd8278f28cca98b8f63c8593b1ab02b309aad26043445288
  category: main
  optional: false
