# Made from libcxx.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    osx-arm64: cf39b726407cdc15ad8448318d4f58082aae8e10e404cac84264842f64548e9b
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - osx-arm64
  sources:
  - libcxx.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: eeaeca94f062e5134ff6a47e16a7b2ea21f5f35d95452f8e619aa6fcd2543142
package:
- name: libcxx
  version: 16.0.6
  manager: conda
  platform: osx-arm64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-arm64/libcxx-16.0.6-h4653b0c_0.conda
  hash:
    md5: 9d7d724faf0413bf1dbc5a85935700c8
    sha256: 11d3fb51c14832d9e4f6d84080a375dec21ea8a3a381a1910e67ff9cedc20355
  category: main
  optional: false
