"""KL3xx: shapes that Keras refuses."""
