"""The language server. `connection` speaks the protocol; the other modules work out the answers."""
