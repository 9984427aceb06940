// Stands in for a program: NAME.exe runs the command line in NAME.exe.txt, with its own arguments.

#include <stdio.h>
#include <windows.h>

static wchar_t file[MAX_PATH + 8], command[32768];

// Returns what follows the program's name, which is quoted or ends at a space.
static const wchar_t *arguments(void) {
  const wchar_t *line = GetCommandLineW();
  return *line == L'"' ? wcschr(line + 1, L'"') + 1 : line + wcscspn(line, L" ");
}

int main(void) {
  GetModuleFileNameW(NULL, file, MAX_PATH);
  FILE *stream = _wfopen(wcscat(file, L".txt"), L"rb");
  fread(command, sizeof(wchar_t), 4096, stream);
  wcscat(command, arguments());

  STARTUPINFOW startup = {sizeof startup};
  PROCESS_INFORMATION child;
  DWORD status = 127;
  if (CreateProcessW(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) {
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
  }
  return status;
}
