// From GCC 13, <iostream> refers to this symbol and leaves the streams' set-up to the library.
// The copy in libstdc++.a would give each binary its own std::cout. An older runtime waits for
// an Init object, so one is made here, before the binary's own constructors.
#include <ios>

namespace std {
__attribute__((visibility("hidden"))) void ios_base_library_init() {}
}  // namespace std

static std::ios_base::Init streams __attribute__((init_priority(101)));
