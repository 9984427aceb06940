# Made from glibc-aarch64-2.28.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-aarch64: 0210c9e9a79b2d64ea75125a7ac32b86812b65c11ec9d55a3ae865a578d4716e
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-aarch64
  sources:
  - glibc-aarch64-2.28.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 19e4064e4d0c17249f8364f3f2e7749fb81382893547ab9e9be5a26c2b42b9a4
package:
- name: kernel-headers_linux-aarch64
  version: 4.18.0
  manager: conda
  platform: linux-aarch64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/kernel-headers_linux-aarch64-4.18.0-h05a177a_9.conda
  hash:
    md5: bb3b7cad9005f2cbf9d169fb30263f3e
    sha256: 5d224bf4df9bac24e69de41897c53756108c5271a0e5d2d2f66fd4e2fbc1d84b
  category: main
  optional: false
- name: sysroot_linux-aarch64
  version: '2.28'
  manager: conda
  platform: linux-aarch64
  dependencies:
    __glibc: '>=2.28'
    kernel-headers_linux-aarch64: 4.18.0
    tzdata: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/sysroot_linux-aarch64-2.28-h585391f_9.conda
  hash:
    md5: fdf07ab944a222ff28c754914fdb0740
    sha256: 1bd2db6b2e451247bab103e4a0128cf6c7595dd72cb26d70f7fadd9edd1d1bc3
  category: main
  optional: false
- name: tzdata
  version: 2026c
  manager: conda
  platform: linux-aarch64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/tzdata-2026c-h151e31d_0.conda
  hash:
    md5: fcb489df604d100968b737f2cb6076c6
    sha256: b928c30ddcb0e3f544c6eade8352737e6e610e263276b90232db6a578ef899d8
  category: main
  optional: false
