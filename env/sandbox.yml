# What hides the build from the smoke test.
channels:
  - conda-forge
dependencies:
  - bubblewrap
