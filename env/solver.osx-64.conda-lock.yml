# Made from solver.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    osx-64: 3fb3d7fdaf64c9ebcbe779afdbf8aec5c4e882c4101acf81d95ca565500da24c
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - osx-64
  sources:
  - solver.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 271cebb74e6b79b7d87851835441967f708352ed22bc79c0d19a094e5970561d
package:
- name: libcxx
  version: 22.1.3
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=11.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/libcxx-22.1.3-h19cb2f5_0.conda
  hash:
    md5: 212ddd7bd52988f751905114325b5c0b
    sha256: 24d7e7d15d144f2f74fbc9f397a643f0a1da94dbe9aa9f0d15990fabe34974c9
  category: main
  optional: false
- name: micromamba
  version: 2.5.0
  manager: conda
  platform: osx-64
  dependencies:
    __osx: '>=10.13'
    libcxx: '>=19'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/osx-64/micromamba-2.5.0-1.tar.bz2
  hash:
    md5: f44ea2253c1f8c2a673e08532db8ccc6
    sha256: a3b4390290481d5ea22fe8014cb99c857117013beea05ad95fd9268239e04a26
  category: main
  optional: false
