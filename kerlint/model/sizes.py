"""Amounts of memory as people give them: `16GiB`, `16GB`, or the name of a GPU."""

import re

from kerlint.model.errors import KerlintError

# In GiB, as sold. Where a card comes in several sizes, the bare name is the smallest.
GPU_MEMORY = {
    "K80": 12, "P4": 8, "P40": 24, "P100": 16, "T4": 16,
    "V100": 16, "V100-16GB": 16, "V100-32GB": 32,
    "A10": 24, "A10G": 24, "A30": 24, "A40": 48, "A100": 40, "A100-40GB": 40, "A100-80GB": 80,
    "L4": 24, "L40": 48, "L40S": 48, "H100": 80, "H100-80GB": 80, "H200": 141,
    "RTX-A4000": 16, "RTX-A5000": 24, "RTX-A6000": 48,
    "GTX-1070": 8, "GTX-1080": 8, "GTX-1080-Ti": 11, "GTX-1650": 4, "GTX-1660": 6,
    "RTX-2060": 6, "RTX-2070": 8, "RTX-2080": 8, "RTX-2080-Ti": 11,
    "RTX-3060": 8, "RTX-3060-12GB": 12, "RTX-3070": 8, "RTX-3080": 10, "RTX-3090": 24,
    "RTX-4060": 8, "RTX-4070": 12, "RTX-4080": 16, "RTX-4090": 24,
    "RTX-5070": 12, "RTX-5080": 16, "RTX-5090": 32,
}  # fmt: skip

_SIZE = re.compile(r"(\d{1,18}(?:\.\d{1,18})?)\s*(?:([kmgtp])(i?)(b?)|b|bytes)?", re.IGNORECASE)
_SMALLEST_PLAIN_NUMBER = 1024  # whoever writes 16 does not mean bytes


def parse_size(text: str) -> int:
    """Bytes. `GB` is 10**9; `GiB` and `G` are 2**30."""
    match = _SIZE.fullmatch(text.strip())
    if not match:
        raise KerlintError(f"{text!r} is not a size such as 16GiB")
    number, prefix, binary, suffix = match.groups()
    if prefix:
        base = 1000 if suffix and not binary else 1024
        size = int(float(number) * base ** ("kmgtp".index(prefix.lower()) + 1))
    elif 0 < (size := int(float(number))) < _SMALLEST_PLAIN_NUMBER:
        raise KerlintError(f"{text!r} needs a unit, as in {number}GiB")
    if not size:
        raise KerlintError(f"{text!r} is no memory at all")
    return size


def parse_device_memory(text: str) -> int:
    """Bytes, from a size or from a GPU's name, with or without its maker's words."""
    if _SIZE.fullmatch(text.strip()):
        return parse_size(text)
    for name, gibibytes in GPU_MEMORY.items():
        if _essence(name) == _essence(text):
            return gibibytes * 2**30
    from difflib import get_close_matches

    nearest = get_close_matches(text.upper(), GPU_MEMORY, n=1)
    hint = f"; did you mean {nearest[0]}?" if nearest else ", such as T4"
    raise KerlintError(f"{text!r} is neither a size, such as 16GiB, nor a known GPU{hint}")


def _essence(name: str) -> str:
    return re.sub(r"nvidia|tesla|geforce|[gr]tx|sxm\d?|pcie|hbm\d|[\s_-]", "", name.lower())
