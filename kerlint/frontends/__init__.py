"""The ways in: each turns one kind of input into `Facts`."""
