// Large enough for a split to move it.
char entries[1100000] = {1};
extern "C" int first() { return entries[0]; }
