"""The GitHub Actions workflow that wheelyard writes for a project."""
