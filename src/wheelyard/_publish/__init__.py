"""Package indexes: where they are, what they list, and the embedded one."""
