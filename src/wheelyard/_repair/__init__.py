"""Makes a raw wheel self-contained, small, and safe beside any other LLVM."""
