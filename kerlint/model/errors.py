"""Failures that are the input's doing, not kerlint's."""


class KerlintError(Exception):
    """Bad usage, settings or input. Its message is one line that names the cause."""
