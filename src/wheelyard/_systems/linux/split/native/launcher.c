/* Stands at a program's old path, and becomes the program, which is now beside it as PROGRAM.
   It passes on its own argv[0], since tools such as lld and clang act on the name they get. */

#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

extern char PROGRAM[];
extern char LIBRARY_FOLDERS[]; /* Paths from the launcher's folder, with colons between. */

enum { NOT_FOUND = 127 }; /* As a shell reports it. */

static const char SELF[] = "/proc/self/exe";
static int cause = ENOENT;

/* Writes the path that `name` has when it is read in the folder of `file`. */
static void beside(const char *file, const char *name, char result[PATH_MAX]) {
  const char *slash = strrchr(file, '/');
  int folder_length = slash && name[0] != '/' ? slash + 1 - file : 0;
  snprintf(result, PATH_MAX, "%.*s%s", folder_length, file, name);
}

/* The loader takes $ORIGIN from the program's real path. Behind an installer's symbolic link,
   that is a folder with none of the wheel's files, so it is told where they are installed. */
static void offer_libraries(const char *launcher) {
  char path[PATH_MAX], real[PATH_MAX], *list;
  for (char *folder = strtok(LIBRARY_FOLDERS, ":"); folder; folder = strtok(NULL, ":")) {
    const char *before = getenv("LD_LIBRARY_PATH");
    int is_set = before && *before;
    beside(launcher, folder, path);
    if (realpath(path, real) &&
        asprintf(&list, "%s%s%s", is_set ? before : "", is_set ? ":" : "", real) > 0)
      setenv("LD_LIBRARY_PATH", list, 1);
  }
}

/* Starts the program from beside `start`, if that path is this launcher. It returns on failure. */
static void start_beside(const char *start, char **argv) {
  struct stat self, other;
  if (!start || (stat(SELF, &self) == 0 && (stat(start, &other) != 0 ||
                 self.st_dev != other.st_dev || self.st_ino != other.st_ino)))
    return;
  char launcher[PATH_MAX], target[PATH_MAX], next[PATH_MAX];
  snprintf(launcher, PATH_MAX, "%s", start);
  /* An installer may link each file into a folder of its own wheel, so every link is tried. */
  for (;;) {
    ssize_t length = readlink(launcher, target, PATH_MAX - 1);
    if (strcmp(launcher, SELF) != 0) {
      beside(launcher, PROGRAM, next);
      /* Only a launcher that is a symbolic link has the program beside it and not its file. */
      if (length >= 0 && access(next, X_OK) == 0)
        offer_libraries(launcher);
      execv(next, argv);
      if (errno != ENOENT)
        cause = errno;
    }
    if (length < 0)
      return;
    target[length] = 0;
    beside(launcher, target, next);
    strcpy(launcher, next);
  }
}

int main(int argc, char **argv) {
  start_beside(SELF, argv);
  start_beside((const char *)getauxval(AT_EXECFN), argv);
  /* Started for a script's #! line, AT_EXECFN is the script, and argv[0] is the launcher. */
  start_beside(argc ? argv[0] : NULL, argv);
  fprintf(stderr, "%s: %s\n", PROGRAM, strerror(cause));
  return NOT_FOUND;
}
