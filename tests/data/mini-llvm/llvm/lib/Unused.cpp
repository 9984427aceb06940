#include "llvm/Support.h"

int llvm::unused() { return 7; }
