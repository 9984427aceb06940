"""Repeating the links of MSVC's link and of lld-link, with less of LLVM."""
