// Where a program starts. It is apart from runtime.cpp, since a DLL has no main().

extern "C" {
int _configure_narrow_argv(int), *__p___argc(), main(int, char **);
char ***__p___argv();
void run_constructors(), exit(int);

void mainCRTStartup() {
  _configure_narrow_argv(1);
  run_constructors();
  exit(main(*__p___argc(), *__p___argv()));
}
}
