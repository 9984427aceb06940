channels:
  - conda-forge
dependencies:
  - git-lfs
