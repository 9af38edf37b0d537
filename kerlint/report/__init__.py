"""Results as people and other tools read them: one format a file."""
