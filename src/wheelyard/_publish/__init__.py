"""The destinations of a release: package indexes, GitHub releases and static indexes."""
