"""The data that a model is given: Keras's loaders and helpers, and what `fit` makes of it."""
