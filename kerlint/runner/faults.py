"""Faults of kerlint's own."""

import os
import sys
import traceback


def describe_fault(error: BaseException) -> str:
    """One line for a bug report. With `KERLINT_TRACEBACK` set, the traceback is printed too."""
    if os.environ.get("KERLINT_TRACEBACK"):
        traceback.print_exception(error, file=sys.stderr)
    frames = traceback.extract_tb(error.__traceback__, limit=-1)
    where = "".join(f" ({os.path.basename(at.filename)}, line {at.lineno})" for at in frames)
    return f"a fault in kerlint itself: {type(error).__name__}: {str(error)[:200]}{where}"
