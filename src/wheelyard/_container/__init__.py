"""Running build stages inside the builder image, with podman or Docker."""
