"""The one place that reads the user's files, and records what each result depended on."""
