; A file that the build does not check out.
