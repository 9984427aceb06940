# nvcc and the CUDA runtime. The host compiler comes from the gcc environment, or is MSVC.
channels:
  - conda-forge
dependencies:
  - cuda-version=13.0
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cuobjdump
  - cuda-driver-dev  # [linux]
  - cuda-nvrtc-dev
