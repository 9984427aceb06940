/* Stands at a program's old path, and becomes the program, which is now beside it as PROGRAM.
   It passes on its own argv[0], since tools such as lld and clang act on the name they get. */

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

extern const char PROGRAM[];

enum { NOT_FOUND = 127 }; /* As a shell reports it. */

/* Writes the path that `name` has when it is read in the folder of `file`. */
static void beside(const char *file, const char *name, char result[PATH_MAX]) {
  const char *slash = strrchr(file, '/');
  int folder_length = slash && name[0] != '/' ? slash + 1 - file : 0;
  snprintf(result, PATH_MAX, "%.*s%s", folder_length, file, name);
}

int main(int argc, char **argv) {
  (void)argc;
  char launcher[PATH_MAX], program[PATH_MAX], target[PATH_MAX], next[PATH_MAX];
  snprintf(launcher, PATH_MAX, "%s", (const char *)getauxval(AT_EXECFN));
  /* An installer may link each file into a folder of its own wheel, so every link is tried. */
  for (;;) {
    beside(launcher, PROGRAM, program);
    execv(program, argv);
    int cause = errno;
    ssize_t length = readlink(launcher, target, PATH_MAX - 1);
    if (length < 0) {
      fprintf(stderr, "%s: %s\n", program, strerror(cause));
      return NOT_FOUND;
    }
    target[length] = 0;
    beside(launcher, target, next);
    strcpy(launcher, next);
  }
}
