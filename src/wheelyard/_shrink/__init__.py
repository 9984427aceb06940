"""Links a statically linked LLVM again, with only what the wheel uses."""
