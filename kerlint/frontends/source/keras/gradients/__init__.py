"""Tapes, losses and optimizers: which weights a gradient reaches, and what is done with it."""
