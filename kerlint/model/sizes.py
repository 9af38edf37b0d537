"""Amounts of memory as people give them: `16GiB`, `16GB`, or the name of a GPU."""

import re

from kerlint.model.errors import KerlintError

# The MiB that nvidia-smi shows, by the first number of the compute capability.
# Where a card comes in several sizes, the bare name is the smallest.
_CARDS = {
    3: {"K80": 11441},
    6: {
        "P4": 7680, "P40": 23040, "P100": 16384, "P100-12GB": 12288,
        "GTX-1060": 3072, "GTX-1060-6GB": 6144, "GTX-1070": 8192, "GTX-1080": 8192,
        "GTX-1080-Ti": 11264, "Titan-Xp": 12288,
    },
    7: {
        "T4": 15360, "V100": 16384, "V100-32GB": 32768, "V100S": 32768,
        "Titan-V": 12288, "Titan-RTX": 24576,
        "GTX-1650": 4096, "GTX-1660": 6144, "GTX-1660-Ti": 6144, "RTX-2060": 6144,
        "RTX-2070": 8192, "RTX-2080": 8192, "RTX-2080-Ti": 11264,
    },
    8: {
        "A10": 23028, "A10G": 23028, "A30": 24576, "A40": 46068, "A100": 40960, "A100-80GB": 81920,
        "L4": 23034, "L40": 46068, "L40S": 46068,
        "RTX-A4000": 16376, "RTX-A5000": 24564, "RTX-A6000": 49140, "RTX-6000-Ada": 49140,
        "RTX-3060": 8192, "RTX-3060-12GB": 12288, "RTX-3060-Ti": 8192, "RTX-3070": 8192,
        "RTX-3070-Ti": 8192, "RTX-3080": 10240, "RTX-3080-Ti": 12288, "RTX-3090": 24576,
        "RTX-3090-Ti": 24564, "RTX-4060": 8188, "RTX-4060-Ti": 8188, "RTX-4070": 12282,
        "RTX-4070-Ti": 12282, "RTX-4080": 16376, "RTX-4090": 24564,
    },
    9: {"H100": 81559, "H100-NVL": 95830, "H200": 143771, "H200-NVL": 143771},
    10: {"B200": 183359},
    12: {"RTX-5070": 12227, "RTX-5070-Ti": 16303, "RTX-5080": 16303, "RTX-5090": 32607},
}  # fmt: skip
_CONTEXT = 400  # MiB, for the driver and the CUDA context


def _reserve(capability: int) -> int:
    """The MiB that TensorFlow leaves to cuDNN and cuBLAS, as in its `MinSystemMemory`."""
    return 500 if capability <= 6 else {7: 1050, 8: 1536}.get(capability, 1800)


_TOTALS = {name: total for cards in _CARDS.values() for name, total in cards.items()}
GPU_MEMORY = {
    name: (total - _CONTEXT - _reserve(capability)) * 2**20
    for capability, cards in _CARDS.items()
    for name, total in cards.items()
}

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
    """Bytes, from a size, or from a GPU's name: then those that a program can use on it."""
    if _SIZE.fullmatch(text.strip()):
        return parse_size(text)
    model, gibibytes = _essence(text)
    names = [name for name in GPU_MEMORY if _essence(name)[0] == model]
    if gibibytes:  # error correction can take a sixteenth of the size in the name
        names = [name for name in names if 0.9 < _TOTALS[name] / (gibibytes * 1024) <= 1]
    if names:
        return min(GPU_MEMORY[name] for name in names)
    from difflib import get_close_matches

    nearest = get_close_matches(text.upper(), GPU_MEMORY, n=1)
    hint = f"; did you mean {nearest[0]}?" if nearest else ", such as T4"
    raise KerlintError(f"{text!r} is neither a size, such as 16GiB, nor a known GPU{hint}")


def _essence(name: str) -> tuple[str, int | None]:
    """A card's model without its maker's words, and the size that its name gives."""
    name = name.lower()
    size = re.search(r"[\s_-](\d{1,3}) ?gb", name)
    noise = r"[\s_-]\d{1,3} ?gb|nvidia|tesla|geforce|generation|[gr]tx|sxm\d?|pcie|hbm\de?|[\s_-]"
    return re.sub(noise, "", name), int(size[1]) if size else None
