"""Things that programs do, each of interest to a few rules; one module a subject."""
