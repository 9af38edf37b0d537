"""Keras itself, as the interpreter sees it: layers, tensors, models and their training."""
