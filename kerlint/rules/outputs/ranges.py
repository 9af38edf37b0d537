"""The values that targets take, against the values that are allowed."""

from math import isfinite

from kerlint.model.data import Range
from kerlint.model.unknown import Unknown
from kerlint.rules.outputs.objectives import Labels

# Noise on labels, or a scaler fitted on other rows, passes a limit by a little and does no harm.
_SLACK = 0.25


def exceed(labels: Labels, low: float, high: float) -> bool:
    if isinstance(labels.array.values, Unknown):
        return False
    least, most = labels.array.values.attained
    if low >= 0 and _standardized(labels.array.values):
        return True
    return least < low - _SLACK or most > high + _SLACK


def _standardized(values: Range) -> bool:
    """Known only to be centred on 0, which leaves a good share of them negative."""
    least, most = values.attained
    return values.low < -1 and -_SLACK <= least == -most < 0


def spread(labels: Labels) -> str:
    """The values that surely occur."""
    values = labels.array.values
    assert not isinstance(values, Unknown)
    if _standardized(values):
        return "on both sides of 0"
    return format_range(*sorted(values.attained)) + ("" if values.reached else " at least")


def format_range(low: float, high: float) -> str:
    first, last = (f"{end:,.0f}" if abs(end) >= 1000 else f"{end:.3g}" for end in (low, high))
    if isfinite(low):
        return f"from {first} to {last}" if isfinite(high) else f"from {first} upwards"
    return f"from {last} downwards" if isfinite(high) else "on both sides of 0"
