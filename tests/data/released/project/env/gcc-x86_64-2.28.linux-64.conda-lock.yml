# Made from gcc-x86_64-2.28.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: c370a88ee997bd054d7bc5aad49f7a003d86ab605ace35eff9ff38533803a1c7
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - gcc-x86_64-2.28.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 87ad5395729e21814e9927b0eebb614bfac2d64818e16b8b3aa539e45c234f40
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
- name: binutils_impl_linux-64
  version: 2.46.1
  manager: conda
  platform: linux-64
  dependencies:
    ld_impl_linux-64: 2.46.1
    sysroot_linux-64: ''
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/binutils_impl_linux-64-2.46.1-default_hfdba357_103.conda
  hash:
    md5: e86f9dc615d7533c5be8b15b3a1dee8d
    sha256: 98f9ddc6dc5d56a824b7eaea5bab6ad4bb47642288fc70d6b1b4024ac39d5595
  category: main
  optional: false
- name: binutils_linux-64
  version: 2.46.1
  manager: conda
  platform: linux-64
  dependencies:
    binutils_impl_linux-64: 2.46.1
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/binutils_linux-64-2.46.1-default_h4852527_103.conda
  hash:
    md5: ca26f0a4f8d04fd83147af557fbd932c
    sha256: 606a42c754752fb905fe2012d52ff370d47b5b6adefd5f7befc4ec30ce758f23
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
- name: c-ares
  version: 1.34.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/c-ares-1.34.8-hebe6cf0_2.conda
  hash:
    md5: 3ad2b403be8fc5612b9159e2ce621f69
    sha256: 9c37cc233238adf366ea75b0e845662a5be07ceadf62e458183516369340274b
  category: main
  optional: false
- name: ca-certificates
  version: 2026.10.18
  manager: conda
  platform: linux-64
  dependencies:
    __unix: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/ca-certificates-2026.10.18-hbd8a1cb_0.conda
  hash:
    md5: f9f6a9cf041f31438b034dac016e6429
    sha256: d65aa0c8990f34e1e86e6b505c8a149fea6cfbfcccef087a77c0bcb0b4fbe159
  category: main
  optional: false
- name: ccache
  version: '4.14'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    libhiredis: '>=1.3.0,<1.4.0a0'
    libstdcxx: '>=15'
    xxhash: '>=0.8.3,<0.8.4.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/ccache-4.14-h420ae53_0.conda
  hash:
    md5: 4a06ca30c8f0c68207c1ab0f25efef03
    sha256: adace394e3f21541d1740b64f8f683cb6f6b9693fe419f49d4460a076090675d
  category: main
  optional: false
- name: cmake
  version: 4.4.4
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    bzip2: '>=1.0.8,<2.0a0'
    libcurl: '>=8.22.0,<9.0a0'
    libexpat: '>=2.8.5,<3.0a0'
    libgcc: '>=15'
    liblzma: '>=5.8.3,<6.0a0'
    libstdcxx: '>=15'
    libuv: '>=1.52.1,<2.0a0'
    libzlib: '>=1.3.2,<2.0a0'
    ncurses: '>=6.6,<7.0a0'
    rhash: '>=1.4.6,<2.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cmake-4.4.4-hff7ac6b_0.conda
  hash:
    md5: f58ffc242c3ecbf9753d1f7dc6b91276
    sha256: 1c04749bc4a45d5712ba81d7bf38204f6f3a53803b8c223571e7a0a1e1dbbebf
  category: main
  optional: false
- name: gcc_impl_linux-64
  version: 14.4.0
  manager: conda
  platform: linux-64
  dependencies:
    binutils_impl_linux-64: '>=2.46.1'
    libgcc: '>=14.4.0'
    libgcc-devel_linux-64: 14.4.0
    libgomp: '>=14.4.0'
    libsanitizer: 14.4.0
    libstdcxx: '>=14.4.0'
    libstdcxx-devel_linux-64: 14.4.0
    sysroot_linux-64: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/gcc_impl_linux-64-14.4.0-h4b2a866_7.conda
  hash:
    md5: e62b4fa9fe06f0f98ab41889347100e7
    sha256: fe3d0c2cbd59755ddd8364c79b8e1a09b3125581d9df07170f102bc150740632
  category: main
  optional: false
- name: gcc_linux-64
  version: 14.4.0
  manager: conda
  platform: linux-64
  dependencies:
    binutils_linux-64: ''
    gcc_impl_linux-64: 14.4.0.*
    sysroot_linux-64: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/gcc_linux-64-14.4.0-hc469d41_2.conda
  hash:
    md5: 2dec2e2f6d902853a2b1d9ae91c58cf5
    sha256: 082fb68319027d485cc9b4d8effc3faa49d2edb13bc530f849acd321c8cfb6c2
  category: main
  optional: false
- name: gxx_impl_linux-64
  version: 14.4.0
  manager: conda
  platform: linux-64
  dependencies:
    gcc_impl_linux-64: 14.4.0
    libstdcxx-devel_linux-64: 14.4.0
    sysroot_linux-64: ''
    tzdata: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/gxx_impl_linux-64-14.4.0-hc436dd5_7.conda
  hash:
    md5: 4061b18c1f94d4d6537355c373c3c2ee
    sha256: 8082bf31bf210f55ab3e69bbc301e5131b8fe2986c743b4d4486d469dc737ac3
  category: main
  optional: false
- name: gxx_linux-64
  version: 14.4.0
  manager: conda
  platform: linux-64
  dependencies:
    binutils_linux-64: ''
    gcc_linux-64: ==14.4.0
    gxx_impl_linux-64: 14.4.0.*
    sysroot_linux-64: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/gxx_linux-64-14.4.0-h0047a55_2.conda
  hash:
    md5: 3cda1392ec0bcd8b908073c6b75e78a4
    sha256: 9801d3b03494c5530e6574eae1055d8b5bbb99d0ac75d3bca8757c17a2f3a001
  category: main
  optional: false
- name: icu
  version: '78.3'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/icu-78.3-py310h44b86e0_2.conda
  hash:
    md5: 72a381cbad04f24b1c2a43ef707f45b4
    sha256: 9f07834f0c546ab14d885ce0366285f61f44e326c0edd1fc63b8294e113ae432
  category: main
  optional: false
- name: kernel-headers_linux-64
  version: 4.18.0
  manager: conda
  platform: linux-64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/kernel-headers_linux-64-4.18.0-he073ed8_9.conda
  hash:
    md5: 86d9cba083cd041bfbf242a01a7a1999
    sha256: 41557eeadf641de6aeae49486cef30d02a6912d8da98585d687894afd65b356a
  category: main
  optional: false
- name: keyutils
  version: 1.6.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/keyutils-1.6.3-h7cc23a3_1.conda
  hash:
    md5: ba55d1b89fd7775e67de8291029b4059
    sha256: dd053c96dcb0dcfd59422aefea9d2fe937a190167f34fba7893ec1e10a7e8963
  category: main
  optional: false
- name: krb5
  version: 1.22.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    keyutils: '>=1.6.3,<2.0a0'
    libedit: '>=3.1.20250104,<3.2.0a0,>=3.1.20250104,<4.0a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
    openssl: '>=3.5.7,<4.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/krb5-1.22.2-hbc21106_2.conda
  hash:
    md5: 53318d715316929a574f83591308b1f8
    sha256: 2a5c38c85e63df84c4e69ee71439841ce570d259ae3060627bb9a49a938d66f4
  category: main
  optional: false
- name: ld_impl_linux-64
  version: 2.46.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/ld_impl_linux-64-2.46.1-default_hbd61a6d_103.conda
  hash:
    md5: 2362c70e7e79827c32db35547d9c179b
    sha256: 901649b1edbe841fd4ee7e2d491a05184ed540eb01cdae506872f344babc1d28
  category: main
  optional: false
- name: libcurl
  version: 8.23.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    krb5: '>=1.22.2,<1.23.0a0'
    libgcc: '>=15'
    libnghttp2: '>=1.68.1,<2.0a0'
    libpsl: '>=0.23.1,<0.24.0a0'
    libssh2: '>=1.11.1,<2.0a0'
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.9,<4.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libcurl-8.23.0-ha042cf0_0.conda
  hash:
    md5: 0ad16151226df493aed967f0efce0e80
    sha256: d2db14d80efb4f2e76e76561c633f1767f7543987f2bcb54a067a9d264d432ab
  category: main
  optional: false
- name: libedit
  version: 3.1.20260512
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    ncurses: '>=6.6,<7.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libedit-3.1.20260512-pl5321h373387f_0.conda
  hash:
    md5: 27dbd7e2984b8fe48e069379636ccfdd
    sha256: 45301f14f4eb66da57cfaf2d265f3eeee73f8b07e99614ee3afc5b26eea91126
  category: main
  optional: false
- name: libev
  version: '4.33'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libev-4.33-h280c20c_3.conda
  hash:
    md5: 7bc31538d6e3fb349e897353969237ec
    sha256: e4418f68d01a6307c4431b585c71b584f40189877364e542ee87deb777f5e85b
  category: main
  optional: false
- name: libexpat
  version: 2.8.5
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libexpat-2.8.5-hd2095e1_0.conda
  hash:
    md5: 72cfd2b95b0540247220b42f58a148d7
    sha256: 6de73033a7c5f712c9c5a54124e4581e025691029835e5bceaf10a333a7e7bc0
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
- name: libgcc-devel_linux-64
  version: 14.4.0
  manager: conda
  platform: linux-64
  dependencies:
    __unix: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/libgcc-devel_linux-64-14.4.0-hd9a9cd0_107.conda
  hash:
    md5: 7ac840c44da447c572e42d3b8bec4fd5
    sha256: fb09fdc5d12cc929ff0af73fbd7cf33be7b473a46fe11353a21ec1ffa468c657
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
- name: libhiredis
  version: 1.3.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libhiredis-1.3.0-h5888daf_1.conda
  hash:
    md5: aa342fcf3bc583660dbfdb2eae6be48e
    sha256: 5638e321719590b00826d218431d5028d1a22a76f281532ce621d9a40d5e0f42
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
- name: libllvm22
  version: 22.1.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
    libxml2: ''
    libxml2-16: '>=2.15.4'
    libzlib: '>=1.3.2,<2.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libllvm22-22.1.8-h474f4eb_3.conda
  hash:
    md5: c927dba789a253045c0089cb25af44ac
    sha256: 135b8b9bfed6a20cdbda657ddb4584d483203eb0e4c29e448a60d4bcc762f391
  category: main
  optional: false
- name: liblzma
  version: 5.8.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/liblzma-5.8.3-hb03c661_1.conda
  hash:
    md5: 1390b7c5ac0b1d8e447bc5efa6d3c8c2
    sha256: 9787df8c22a59c9a70d3e5a10db9ad663485e75e9ccc3f09bd092cb7b95e0dab
  category: main
  optional: false
- name: libnghttp2
  version: 1.68.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    c-ares: '>=1.34.8,<2.0a0'
    libev: '>=4.33,<4.34.0a0,>=4.33,<5.0a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.7,<4.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libnghttp2-1.68.1-h74cf4be_1.conda
  hash:
    md5: 75d211f04ac87506f1f43420712a69fe
    sha256: 11a2f54a6f391e25738bce0023e6ef499600147bbcf21c1fa69d2e251b03cc6a
  category: main
  optional: false
- name: libpsl
  version: 0.23.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    icu: '>=78.3,<79.0a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libpsl-0.23.1-hd9e3e90_1.conda
  hash:
    md5: 77be60417aa572afcb48cbe0f967401d
    sha256: 09e8effdc89bc5d021349318d32b85594f5b8d8e3ab8f90a85b81f8fe695a566
  category: main
  optional: false
- name: libsanitizer
  version: 14.4.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14.4.0'
    libstdcxx: '>=14.4.0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libsanitizer-14.4.0-hf39dbba_7.conda
  hash:
    md5: 0163aa93205e546cccb8ef3e2976c843
    sha256: 7a4c47d699e6e9640aa8061f461ab31e71ba7d41994a451ea1e79a3801e8f6c3
  category: main
  optional: false
- name: libssh2
  version: 1.11.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libzlib: '>=1.3.2,<2.0a0'
    openssl: '>=3.5.7,<4.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libssh2-1.11.1-h6154650_1.conda
  hash:
    md5: 5c526561e1d2a2e071941174eae84557
    sha256: 7e463000fa1cba3f3a6597b776f6ab301d425a96e3bc20d0d9d76a3b9f237aa3
  category: main
  optional: false
- name: libstdcxx
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: 16.2.0
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libstdcxx-16.2.0-h934c35e_7.conda
  hash:
    md5: 9b6707e0caca917fa6ea9ee473f37a5d
    sha256: fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745
  category: main
  optional: false
- name: libstdcxx-devel_linux-64
  version: 14.4.0
  manager: conda
  platform: linux-64
  dependencies:
    __unix: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/libstdcxx-devel_linux-64-14.4.0-ha5b54cb_107.conda
  hash:
    md5: 1815acfc7f38970d76100a2d32c5e3f2
    sha256: a518b2878cecd324082d334d36907156b68074b18736c111b15ff34efcb22aaf
  category: main
  optional: false
- name: libuv
  version: 1.52.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libuv-1.52.1-h280c20c_1.conda
  hash:
    md5: 01c4ed87826af55996768af6dbc936b4
    sha256: 67761d0206f84140047a367eaf9befe03a7e157a29ee25aee0047b40801cc6b6
  category: main
  optional: false
- name: libxml2
  version: 2.15.4
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    icu: '>=78.3,<79.0a0'
    libgcc: '>=15'
    libiconv: '>=1.18,<2.0a0'
    liblzma: '>=5.8.3,<6.0a0'
    libxml2-16: 2.15.4
    libzlib: '>=1.3.2,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libxml2-2.15.4-h7df9aa5_1.conda
  hash:
    md5: 51e5162f95bd6840f6b2b3169125fff5
    sha256: 8c32be9e8720bc413d2b4267517459d7d71fad4a5f398a2aa8319b6d7b8a00e6
  category: main
  optional: false
- name: libxml2-16
  version: 2.15.4
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    icu: '>=78.3,<79.0a0'
    libgcc: '>=15'
    libiconv: '>=1.18,<2.0a0'
    liblzma: '>=5.8.3,<6.0a0'
    libzlib: '>=1.3.2,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libxml2-16-2.15.4-hf3af7cc_1.conda
  hash:
    md5: 046d9eada488e1a1657c80b55c23da52
    sha256: d1906463070c21f3215cd5de93164f31c44d5bac6ae9b5d8f5adf42b1e304039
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
- name: lld
  version: 22.1.6
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libllvm22: '>=22.1.6,<22.2.0a0'
    libstdcxx: '>=14'
    libzlib: '>=1.3.2,<2.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/lld-22.1.6-hef48ded_0.conda
  hash:
    md5: ab1b7fbd26399a5967e25341d0bbd2c8
    sha256: 9d70f486ee21c56f3ee8eea86e9edc92c12da4ea216d6ea88a2161092336e5bd
  category: main
  optional: false
- name: make
  version: 4.4.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/make-4.4.1-h1114479_4.conda
  hash:
    md5: 538c2493de55d1fe2d90e0adc23d4948
    sha256: d6a81e5c142d7be6a992f618097351e7996f81a6295045df3f9b4f498e1066a8
  category: main
  optional: false
- name: ncurses
  version: '6.6'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/ncurses-6.6-hdb14827_1.conda
  hash:
    md5: ee6c0cd80a60961a1f48aa3e0b91f986
    sha256: 5d46557214ed184381dafe835b7c94a474a1c3b307a08a250b1ea4779b44ffb3
  category: main
  optional: false
- name: ninja
  version: 1.13.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/ninja-1.13.2-h171cf75_1.conda
  hash:
    md5: 2db7a395d7dc2b6ed5effaf68fb99443
    sha256: 2b5f2e865122f9fc0637f520a7cb22e16b9727b2db6761ee16cb5e6404412c81
  category: main
  optional: false
- name: openssl
  version: 3.6.5
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    ca-certificates: ''
    libgcc: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/openssl-3.6.5-h781a0a9_0.conda
  hash:
    md5: 5a51a2ea653f120240b1a9bf76e0aae9
    sha256: 9c1533f1cf784f0e250919c0c9762d0b0e6bc727a79290ffb7cea1ceca1d038c
  category: main
  optional: false
- name: patchelf
  version: 0.19.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    libstdcxx: '>=15'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/patchelf-0.19.2-hee9eb32_0.conda
  hash:
    md5: 0fd1c32796736ad1b43e1445cad9a2fb
    sha256: 74ba13a7cd793cae441317d1963f824b1c45f49adde34f9801b3c766986592c5
  category: main
  optional: false
- name: rhash
  version: 1.4.6
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/rhash-1.4.6-hb03c661_2.conda
  hash:
    md5: 007602d697e07c11ff9864964eba5ee3
    sha256: 186a5b225077ad5f4656966da947d43307101950751ef4a239b455588756b4e1
  category: main
  optional: false
- name: sysroot_linux-64
  version: '2.28'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28'
    kernel-headers_linux-64: 4.18.0
    tzdata: ''
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/sysroot_linux-64-2.28-h4ee821c_9.conda
  hash:
    md5: 13dc3adbc692664cd3beabd216434749
    sha256: c47299fe37aebb0fcf674b3be588e67e4afb86225be4b0d452c7eb75c086b851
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
- name: xxhash
  version: 0.8.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/xxhash-0.8.3-hec8ed23_1.conda
  hash:
    md5: 72ab4ea51529ec63ff010ae9fb62b02f
    sha256: 540cf88e742b381244cbfdd2918cd5ed7523c1b0cc2945f3bb63620095c10e50
  category: main
  optional: false
- name: zstd
  version: 1.5.7
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libzlib: '>=1.3.2,<2.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/zstd-1.5.7-hb78ec9c_7.conda
  hash:
    md5: aa459086047c0e5e27023ab19f8cb86a
    sha256: 47d682b9f6d6ec9eb1a6e6c3e75ea6273e899e78fb7fc59f81d39745009fbc60
  category: main
  optional: false
