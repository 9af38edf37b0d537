"""KL2xx: how layers are wired."""
