"""KL1xx: outputs, losses, labels and metrics that do not fit each other."""
