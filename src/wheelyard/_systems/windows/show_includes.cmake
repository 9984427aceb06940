# Has clang-cl list a file's headers as MSVC does. CMake prefers -clang:-MD, with which ccache
# caches nothing.
foreach(_wheelyard_language C CXX)
  if(CMAKE_DEPFILE_FLAGS_${_wheelyard_language} MATCHES "^-clang:")
    set(CMAKE_DEPFILE_FLAGS_${_wheelyard_language} "/showIncludes")
    set(CMAKE_${_wheelyard_language}_DEPFILE_FORMAT msvc)
  endif()
endforeach()
