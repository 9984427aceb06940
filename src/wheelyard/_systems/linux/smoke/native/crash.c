/* Preloaded into a command that crashed, to print the frames that backtrace.py reads. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>

enum { DEPTH = 40, OWN_FRAMES = 2 };

static void report(int number) {
  void *frames[DEPTH];
  int count = backtrace(frames, DEPTH);
  for (int n = OWN_FRAMES; n < count; n++) {
    Dl_info found;
    struct link_map *map;
    /* A return address lies just past its call. */
    char *at = (char *)frames[n] - (n > OWN_FRAMES);
    if (dladdr1(at, &found, (void **)&map, RTLD_DL_LINKMAP))
      dprintf(2, "\nwheelyard-frame %#lx %s\n", (unsigned long)at - map->l_addr, found.dli_fname);
  }
  raise(number);
}

__attribute__((constructor)) static void install(void) {
  static char spare[1 << 18]; /* The usual stack may be what overflowed. */
  static const int fatal[] = {SIGSEGV, SIGABRT, SIGILL, SIGFPE, SIGTRAP, SIGBUS};
  void *first;
  backtrace(&first, 1); /* Loads the unwinder, which a handler could not do safely. */
  sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
  struct sigaction action = {.sa_handler = report, .sa_flags = SA_ONSTACK | SA_RESETHAND};
  for (unsigned n = 0; n < sizeof fatal / sizeof *fatal; n++) sigaction(fatal[n], &action, NULL);
}
