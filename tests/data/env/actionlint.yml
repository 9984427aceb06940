channels:
  - conda-forge
dependencies:
  - actionlint
