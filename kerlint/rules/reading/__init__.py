"""KL0xx: what could not be read or followed."""
