channels:
  - conda-forge
dependencies:
  - git
