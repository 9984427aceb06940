/* Stands at a program's old path, and becomes the program, which is now beside it as PROGRAM.
   It passes on its own argv[0], since tools such as lld and clang act on the name they get. */

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern const char PROGRAM[];

enum { NOT_FOUND = 127 }; /* As a shell reports it. */

int main(int argc, char **argv) {
  (void)argc;
  char path[PATH_MAX + NAME_MAX] = {0};
  if (readlink("/proc/self/exe", path, PATH_MAX) < 0) {
    perror("/proc/self/exe");
    return NOT_FOUND;
  }
  strcpy(strrchr(path, '/') + 1, PROGRAM);
  execv(path, argv);
  perror(path);
  return NOT_FOUND;
}
