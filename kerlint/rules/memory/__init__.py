"""KL4xx: what will not fit in memory."""
