"""Python's built-in functions."""
