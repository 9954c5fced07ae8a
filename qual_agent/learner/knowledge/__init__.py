"""What is known, as plain data that never changes in place."""
