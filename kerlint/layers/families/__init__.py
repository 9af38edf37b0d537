"""The specs of Keras's layers, one module a family."""
