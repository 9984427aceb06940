"""What differs between Linux, macOS and Windows. Each fills the slots of ``protocol.System``."""
