"""Live Keras models and their data. This is the only package that touches Keras."""
