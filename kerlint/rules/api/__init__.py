"""KL6xx: names and arguments that the target Keras does not take."""
