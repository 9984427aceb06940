# The Python that wheels are built with and tested on. The build string rules out the free-threaded one.
channels:
  - conda-forge
dependencies:
  - python 3.15.* *_cp315
