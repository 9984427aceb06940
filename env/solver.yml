# The solver that conda-lock runs for `invoke lock`.
channels:
  - conda-forge
dependencies:
  - micromamba
