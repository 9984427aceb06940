# The libraries beside glibc that the smoke test gives an emulated or old system.
channels:
  - conda-forge
dependencies:
  - libgcc
  - libstdcxx
  - libzlib
