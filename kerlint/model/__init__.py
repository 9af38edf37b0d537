"""What kerlint knows about a program, whichever way it came in."""
