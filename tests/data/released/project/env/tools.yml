# CMake and Ninja for macOS and Windows, from their makers' wheels. The compiler is the machine's.
dependencies:
  - cmake
  - ninja
