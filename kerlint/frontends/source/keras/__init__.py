"""Keras: layers, models, `compile` and `fit`, on top of `GraphBuilder`."""
