channels:
  - conda-forge
dependencies:
  - sccache
