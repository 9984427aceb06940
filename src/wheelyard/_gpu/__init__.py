"""All that is particular to CUDA."""
