"""`save` and `load_model`."""
