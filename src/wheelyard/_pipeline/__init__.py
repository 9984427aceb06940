"""The stages, their one table, and what runs them."""
