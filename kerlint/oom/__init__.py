"""Explains an out-of-memory error from its log, and from the facts of the program if given."""
