# Made from cuda-13.0.yml by `invoke lock`. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: 51803ab31aac817d7bd739d08e9bc76a41649a25dceb5cf446058392665cabc8
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - cuda-13.0.yml
  custom_metadata:
    wheelyard-format: '1'
    wheelyard-spec: 9d2d2846b2858250a17820f5bf0e45facfc146f47f6a04305fbfbac2ad5c55d7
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
- name: cuda-cccl_linux-64
  version: 13.0.85
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/cuda-cccl_linux-64-13.0.85-ha770c72_0.conda
  hash:
    md5: 9cdd4053158422e3ef9d7a3feb31e40d
    sha256: a6e372858d440e3adcea6902a013f9e5df5794ac414532bf21340919565406fc
  category: main
  optional: false
- name: cuda-crt-dev_linux-64
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/cuda-crt-dev_linux-64-13.0.88-ha770c72_0.conda
  hash:
    md5: 99dddaab1ca61632434f37079fce52e9
    sha256: dff9f97d3c8f47e1e4b6d486401d11a2d8aa9474a07adbd177b042a8cb640e1f
  category: main
  optional: false
- name: cuda-crt-tools
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-crt-tools-13.0.88-ha770c72_0.conda
  hash:
    md5: d72c22960bc7ec9144bedaeb6138a261
    sha256: c7fc9f3c3f0c51678dc92b1caa46dbce35a1dc6e6176771f0a87272a22a35256
  category: main
  optional: false
- name: cuda-cudart
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart_linux-64: 13.0.96
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-cudart-13.0.96-hecca717_0.conda
  hash:
    md5: b585052893126ed45c015bcab43ff12a
    sha256: 22f6466441812649da65ef47792854e9552e566d7ac6c3682d81dbb480de529c
  category: main
  optional: false
- name: cuda-cudart-dev
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart: 13.0.96
    cuda-cudart-dev_linux-64: 13.0.96
    cuda-cudart-static: 13.0.96
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-cudart-dev-13.0.96-hecca717_0.conda
  hash:
    md5: 5e325914e6b2ed97a412e54755268217
    sha256: 5af0357651051bc0a308eb007955d928dd6d6a5aafdc96e2868526fc2c87bda8
  category: main
  optional: false
- name: cuda-cudart-dev_linux-64
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cccl_linux-64: ''
    cuda-cudart-static_linux-64: ''
    cuda-cudart_linux-64: ''
    cuda-version: '>=13.0,<13.1.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/cuda-cudart-dev_linux-64-13.0.96-h376f20c_0.conda
  hash:
    md5: 452f0e77df30da17b08e3295ef279df2
    sha256: 9730992d8a9696cb740420a40340e8ae142e26ec42e0cb3a74c6bfb9f3d43d75
  category: main
  optional: false
- name: cuda-cudart-static
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart-static_linux-64: 13.0.96
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-cudart-static-13.0.96-hecca717_0.conda
  hash:
    md5: 36d04d463e960a0273fdb788c11b87e4
    sha256: c158fb5fdb660181e480d50dcc9df40febeb313a9bbed71954093305373994ba
  category: main
  optional: false
- name: cuda-cudart-static_linux-64
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/cuda-cudart-static_linux-64-13.0.96-h376f20c_0.conda
  hash:
    md5: 3317a47036e9e0c31462454635c50457
    sha256: b1b626540ff0e19f15036433f9c64aad5cc37b503e0cc7cbd4abeef678db63ab
  category: main
  optional: false
- name: cuda-cudart_linux-64
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/cuda-cudart_linux-64-13.0.96-h376f20c_0.conda
  hash:
    md5: c4bbc81db4cf35b6766436f2d774ead5
    sha256: a24fc5d9d229328c4165c1e08a53717a804b70832ef5365ed3071c7e8ef2d72f
  category: main
  optional: false
- name: cuda-cuobjdump
  version: 13.0.85
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-nvdisasm: ''
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-cuobjdump-13.0.85-hffce074_0.conda
  hash:
    md5: e497e1e8686d5b36bbe13520d0ace4a7
    sha256: 88053a4b9e33d32be79f772ad290d3fe1d2a0d100814064e924d86cb8ccb298d
  category: main
  optional: false
- name: cuda-driver-dev
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-driver-dev_linux-64: ''
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-driver-dev-13.0.96-hecca717_0.conda
  hash:
    md5: ae16c85a4cfea7192ee1b323f47fb180
    sha256: cab052b146359daf545eb47e859744fd37e3164f261183e66bfc990350c16ba2
  category: main
  optional: false
- name: cuda-driver-dev_linux-64
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/cuda-driver-dev_linux-64-13.0.96-h376f20c_0.conda
  hash:
    md5: f44904debd095f95ad8e523f7d26eff9
    sha256: 00baf846f6e109df717f8b1602118ad1c46e3ba9b1864d676e420e3544d416ac
  category: main
  optional: false
- name: cuda-nvcc-dev_linux-64
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-crt-dev_linux-64: 13.0.88
    cuda-nvvm-dev_linux-64: 13.0.88
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=6'
    libnvptxcompiler-dev_linux-64: 13.0.88
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/cuda-nvcc-dev_linux-64-13.0.88-he91c749_0.conda
  hash:
    md5: 592146b39bcd34626389655523d8d39f
    sha256: 9da527d5f0f4aa801d087def466deecec166fe89713aaccb94ef6dc392fcb912
  category: main
  optional: false
- name: cuda-nvcc-impl
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart: '>=13.0.88,<14.0a0'
    cuda-cudart-dev: ''
    cuda-nvcc-dev_linux-64: 13.0.88
    cuda-nvcc-tools: 13.0.88
    cuda-nvvm-impl: 13.0.88
    cuda-version: '>=13.0,<13.1.0a0'
    libnvptxcompiler-dev: 13.0.88
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-nvcc-impl-13.0.88-h85509e4_0.conda
  hash:
    md5: 5eafe62a4236322ca351653d3dadab20
    sha256: 259e1ae6a7729ef77b515e9a491f9f820ef0db1837b43f7156c58161fdb451ed
  category: main
  optional: false
- name: cuda-nvcc-tools
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-crt-tools: 13.0.88
    cuda-nvvm-tools: 13.0.88
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=12'
    libstdcxx: '>=12'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-nvcc-tools-13.0.88-he02047a_0.conda
  hash:
    md5: 994f869d05c03cc1b5a9fc9911183a62
    sha256: b9cd738b3bb8eeba112c423acc3a922a6526ed6b7c72d1857cf3ade55073dc76
  category: main
  optional: false
- name: cuda-nvdisasm
  version: 13.0.85
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-nvdisasm-13.0.85-hffce074_0.conda
  hash:
    md5: 72fbc2f2b9d6932436df42ed750a8977
    sha256: 92f611113585e50fa3277b1f307c13371bae73d51c72581c3464845722f640ef
  category: main
  optional: false
- name: cuda-nvrtc
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-nvrtc-13.0.88-hecca717_0.conda
  hash:
    md5: dd4b7cf241cc912e4ade183911c24b7f
    sha256: e84b749251df8111359420c313b800fa896d18d44c07c7c3eec1abd155bb6b69
  category: main
  optional: false
- name: cuda-nvrtc-dev
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-nvrtc: 13.0.88
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-nvrtc-dev-13.0.88-hecca717_0.conda
  hash:
    md5: 439d2e5e7d4c6127672408352b7d2c06
    sha256: dead6966a5fd1e464ed0715a9230998debb3dcc8a43a3b72122dee10a30e00d7
  category: main
  optional: false
- name: cuda-nvvm-dev_linux-64
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/cuda-nvvm-dev_linux-64-13.0.88-ha770c72_0.conda
  hash:
    md5: 155fa228684274e8fe1227186a04d7f2
    sha256: 65b4851cf4ad2fc906875d70ce85faf612d26fc0bb7dfe4266e5cc84994eab23
  category: main
  optional: false
- name: cuda-nvvm-impl
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=12'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-nvvm-impl-13.0.88-h4bc722e_0.conda
  hash:
    md5: bd78fee8953411bfe1e70b184756fa42
    sha256: 1972fd15941a0f33c59e1f6b93045945cb1678b6efa0f8101c1cb24112093af5
  category: main
  optional: false
- name: cuda-nvvm-tools
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=12'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/cuda-nvvm-tools-13.0.88-h4bc722e_0.conda
  hash:
    md5: 07a6762db5ed5ff0887a24ad1675375b
    sha256: 248e9c7df5fe8aebe403dadc3ae79ae710d518d760ea9c0e9714c3b5e21800a5
  category: main
  optional: false
- name: cuda-version
  version: '13.0'
  manager: conda
  platform: linux-64
  dependencies: {}
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/cuda-version-13.0-hc7b4dd1_3.conda
  hash:
    md5: 2f875735837c072c78894980f96c50df
    sha256: b0511bf95bf784096866c8add22afe365ff534c5d87f033119653d6d3c57d4bc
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
- name: libnvptxcompiler-dev
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
    libnvptxcompiler-dev_linux-64: 13.0.88
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/linux-64/libnvptxcompiler-dev-13.0.88-ha770c72_0.conda
  hash:
    md5: 60fe2b4386aa893d66dea5b01326b3a6
    sha256: 23990b93978cc18a316e31fe71f7a8bf5e1c54d561c73cad36a583aaef510b44
  category: main
  optional: false
- name: libnvptxcompiler-dev_linux-64
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: ${CONDA_CHANNEL_ALIAS}/conda-forge/noarch/libnvptxcompiler-dev_linux-64-13.0.88-ha770c72_0.conda
  hash:
    md5: d9b0c4f42d730faf187ea126e075fe5f
    sha256: fa318fe80e61e698db006103e6daaf1b8318db1974f332df8c8e2b698f987cfc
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
