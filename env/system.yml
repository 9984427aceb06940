# The libraries beside glibc that an emulated system has.
channels:
  - conda-forge
dependencies:
  - libgcc
  - libstdcxx
  - libzlib
