"""How numbers and shapes are written in messages."""

from kerlint.model.shape import Shape
from kerlint.model.unknown import Maybe, Unknown


def format_bytes(count: float) -> str:
    """Three figures in binary units, and a decimal for gigabytes: 128 MiB, 177.4 GiB."""
    if count < 1024:
        return f"{count:.0f} bytes"
    for unit in ("KiB", "MiB", "GiB", "TiB", "PiB"):  # noqa: B007 - read after the loop
        count /= 1024
        if count < 1024:
            break
    whole = count >= 100 and unit in ("KiB", "MiB")
    return f"{count:,.{0 if whole else 1}f} {unit}"


def format_shape(shape: Maybe[Shape]) -> str:
    return "?" if isinstance(shape, Unknown) else repr(tuple(shape))


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"
