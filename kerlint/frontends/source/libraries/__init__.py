"""Models of the libraries that data passes through. `registry` loads each at its first use."""
