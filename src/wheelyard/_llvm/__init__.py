"""Getting an LLVM install: from a cache, a prebuilt or the source."""
