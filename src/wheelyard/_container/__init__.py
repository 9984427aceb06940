"""Running build stages inside the manylinux image, with podman or Docker."""
