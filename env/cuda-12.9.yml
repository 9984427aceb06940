# nvcc and the CUDA runtime. The host compiler comes from the gcc environment, or is MSVC.
channels:
  - conda-forge
dependencies:
  - cuda-version=12.9
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cuobjdump
  - cuda-driver-dev  # [linux]
  - cuda-nvrtc-dev
  - cuda-nvrtc-static  # [linux]
