"""Other machines: HTTP, GitHub and S3."""
