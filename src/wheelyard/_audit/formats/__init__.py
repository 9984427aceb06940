"""The audit's rules that read one binary format, and so apply to one system's wheels."""
