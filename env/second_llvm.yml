# The other LLVM that the smoke test loads beside a wheel.
channels:
  - conda-forge
dependencies:
  - libmlir20
