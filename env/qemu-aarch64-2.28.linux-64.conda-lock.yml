# Made from qemu-aarch64-2.28.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: d86c0edbc00876f38bc8afcb88cec21780bc2c4c3ab9a37f5f76d33c579b0ad1
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - qemu-aarch64-2.28.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 4d40872fe9e58025dbe7bd68279a2c4866076e2a6a304d90f505c44765d7355f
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
- name: bzip2
  version: 1.0.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/bzip2-1.0.8-hda65f42_10.conda
  hash:
    md5: e675fabcf81499adc7edf58124fb1e01
    sha256: 1a0d382c515ebf55f8ee1f38c8b81bc95af5c2acc42ad53b66bc5df932032f96
  category: main
  optional: false
- name: kernel-headers_linux-aarch64
  version: 4.18.0
  manager: conda
  platform: linux-64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/kernel-headers_linux-aarch64-4.18.0-h05a177a_9.conda
  hash:
    md5: bb3b7cad9005f2cbf9d169fb30263f3e
    sha256: 5d224bf4df9bac24e69de41897c53756108c5271a0e5d2d2f66fd4e2fbc1d84b
  category: main
  optional: false
- name: libcapstone
  version: 5.0.7
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libcapstone-5.0.7-hb03c661_0.conda
  hash:
    md5: be217b3deddcbe6608b5abaa04c18d3f
    sha256: 3fdfa69a10beabb94851e67957dc41e7e9c7654731a9239f59739a2c6bca4ebe
  category: main
  optional: false
- name: libffi
  version: 3.7.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libffi-3.7.0-h81df57d_1.conda
  hash:
    md5: 6525a0b06aa4fd390795f0740636a9dd
    sha256: c8c7583ef063bc3c430f1d48298e5ad24f796a35c22ed5b14183325825a61106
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
- name: libglib
  version: 2.90.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libffi: '>=3.7.0,<3.8.0a0'
    libgcc: '>=15'
    libiconv: '>=1.18,<2.0a0'
    libzlib: '>=1.3.2,<2.0a0'
    pcre2: '>=10.47,<10.48.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libglib-2.90.0-h569388d_0.conda
  hash:
    md5: c85e9539551f1fd21104e518d940c244
    sha256: 9e688e046550415c030c3d08ed9a3fd13a51d7bc56295283b858b6c3070bb9f8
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
- name: libiconv
  version: '1.18'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libiconv-1.18-h0cb94f2_3.conda
  hash:
    md5: f92233bf33e24a25668bb2119e2c51f9
    sha256: f943117edb9cd4d9c61cc972eee5a34291dc55ea7a6e9e38da104995841cbcb6
  category: main
  optional: false
- name: libzlib
  version: 1.3.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libzlib-1.3.2-h25fd6f3_3.conda
  hash:
    md5: 0de0122d9570a8ab637c6b73db268389
    sha256: eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736
  category: main
  optional: false
- name: pcre2
  version: '10.47'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    bzip2: '>=1.0.8,<2.0a0'
    libgcc: '>=15'
    libzlib: '>=1.3.2,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/pcre2-10.47-h8b3dc9c_1.conda
  hash:
    md5: 06f6113cf1ff4a54b65f87ead132a5f1
    sha256: 9ebb10a4eb3be51ae67d85c679f5a7a50cb040ed25c783e6331a225ea09991d4
  category: main
  optional: false
- name: qemu-execve-aarch64
  version: 10.2.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    libcapstone: '>=5.0.7,<5.0.8.0a0'
    libglib: '>=2.86.4,<3.0a0'
    libzlib: '>=1.3.1,<2.0a0'
    sysroot_linux-aarch64: '>=2.28'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/qemu-execve-aarch64-10.2.2-h8ac8581_0.conda
  hash:
    md5: 973b68a3d503ff9e35db96cad22ba57c
    sha256: aca48faa8a4e3dac33326273e66ec973f513b911f6108eb948f30d87de9f239f
  category: main
  optional: false
- name: sysroot_linux-aarch64
  version: '2.28'
  manager: conda
  platform: linux-64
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
  platform: linux-64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/tzdata-2026c-h151e31d_0.conda
  hash:
    md5: fcb489df604d100968b737f2cb6076c6
    sha256: b928c30ddcb0e3f544c6eade8352737e6e610e263276b90232db6a578ef899d8
  category: main
  optional: false
