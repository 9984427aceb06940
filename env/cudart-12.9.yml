# Wheels with another architecture's CUDA libraries, for a cross build.
dependencies:
  - nvidia-cuda-runtime-cu12==12.9.*
  - nvidia-cuda-nvrtc-cu12==12.9.*
