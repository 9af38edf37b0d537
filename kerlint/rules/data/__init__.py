"""Rules on the data itself, and on how it is prepared and split."""
