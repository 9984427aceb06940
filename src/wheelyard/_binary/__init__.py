"""Reading binaries and archives, and knowing what each system provides to them."""
