"""What is known of a wheel. The passes and the gates share it."""
