"""Which ELF files can move to a companion, and the stand-ins that they leave."""
