channels:
  - conda-forge
dependencies:
  - seaweedfs
