"""Repeating the links of Apple's linker and of ld64.lld, with less of LLVM."""
