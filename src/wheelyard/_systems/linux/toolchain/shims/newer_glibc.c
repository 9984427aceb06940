// What static archives that were built on a newer system, such as Debian's LLVM, take from its
// glibc. Each is weak and hidden, and is compiled only if the target's glibc lacks it.
#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#define FALLBACK __attribute__((weak, visibility("hidden")))

#if !__GLIBC_PREREQ(2, 32)
// Zero is always safe: it only turns off a shortcut for programs with one thread.
FALLBACK char __libc_single_threaded = 0;
#endif

#if !__GLIBC_PREREQ(2, 33)
#include <malloc.h>

struct mallinfo2 {
  size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};

FALLBACK struct mallinfo2 mallinfo2(void) {
  struct mallinfo old = mallinfo();
  return (struct mallinfo2){
      (unsigned)old.arena,    (unsigned)old.ordblks, (unsigned)old.smblks,  (unsigned)old.hblks,
      (unsigned)old.hblkhd,   (unsigned)old.usmblks, (unsigned)old.fsmblks, (unsigned)old.uordblks,
      (unsigned)old.fordblks, (unsigned)old.keepcost};
}
#endif

#if !__GLIBC_PREREQ(2, 36)
FALLBACK uint32_t arc4random(void) {
  uint32_t value;
  int source = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
  if (source < 0 || read(source, &value, sizeof value) != sizeof value) abort();
  close(source);
  return value;
}
#endif
