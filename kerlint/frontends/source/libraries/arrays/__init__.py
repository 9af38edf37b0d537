"""Arrays as values, whichever library made them."""
