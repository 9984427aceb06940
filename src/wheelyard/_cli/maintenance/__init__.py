"""Commands that look after the toolchain and the cache, and build nothing."""
