"""What happens to a raw wheel: one table of passes, for the pipeline and for any wheel."""
