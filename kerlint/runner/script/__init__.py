"""`kerlint run`. The supervisor starts the script, and a watcher sits in each of its processes."""
