"""The files that a program reads and writes."""
