#include "llvm/Support.h"

int llvm::base() { return 40; }
