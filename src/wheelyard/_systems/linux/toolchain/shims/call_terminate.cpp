// GCC 14 calls this when an exception leaves a noexcept function. The copy in libstdc++.a
// would bring a second terminate handler along.
#include <cxxabi.h>

#include <exception>

extern "C" [[noreturn]] __attribute__((visibility("hidden"))) void __cxa_call_terminate(
    void* exception) noexcept {
  if (exception) abi::__cxa_begin_catch(exception);
  std::terminate();
}
