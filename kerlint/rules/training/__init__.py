"""KL5xx: the training run and its data pipeline."""
