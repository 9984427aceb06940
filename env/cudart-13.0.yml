# Wheels with another architecture's CUDA libraries, for a cross build.
dependencies:
  - nvidia-cuda-runtime==13.0.*
  - nvidia-cuda-nvrtc==13.0.*
