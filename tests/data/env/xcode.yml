# What stands for Xcode on Linux: clang, and Apple's own linker and binary tools. The rest is for
# the tools that wheelyard locks for macOS, and for judging the results.
channels:
  - conda-forge
dependencies:
  - clang-21
  - cctools_impl_osx-arm64
  - ld64_osx-arm64
  - libcxx-headers=20
  - llvm-tools=21
  - lld=21
  - ccache
  - cmake
  - ninja
