# Made from solver.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: fc2736aebd516f8e368fef0938ebe5fec1891b3d02cab868e0949a947b81b402
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - solver.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 271cebb74e6b79b7d87851835441967f708352ed22bc79c0d19a094e5970561d
package:
- name: micromamba
  version: 2.9.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/micromamba-2.9.0-0.tar.bz2
  hash:
    md5: f767c129850eab0c9ed2b03a523910fd
    sha256: 8761c382127e6363bd9e0a2451aa3ef90d071a79133f736e2f759a3bf13040dd
  category: main
  optional: false
