# The Python that wheels are built with and tested on.
channels:
  - conda-forge
dependencies:
  - python=3.9
