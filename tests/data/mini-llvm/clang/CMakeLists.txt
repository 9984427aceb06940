# A project that is checked out only when it is enabled.
