"""The architectures that `scripts/generate_applications.py` recorded."""

import gzip
import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from kerlint.model.records import dataclass

_DATA = Path(__file__).parent / "data"
_SUFFIX = ".json.gz"


class Record(NamedTuple):
    """One recorded call of a layer or an op."""

    type: str  # a layer's class, or an op in lower case
    config: Mapping[str, Any]  # "$classes" stands for that argument of the application
    inputs: Sequence[int]  # for each, how many calls earlier it was made


@dataclass(frozen=True)
class Recording:
    signature: str
    default_size: int | None
    min_size: int
    variants: Mapping[str, Any]  # each has "stems" and "heads" by name, and a "body"


@cache
def application_names() -> frozenset[str]:
    """The functions that make a model: "ResNet50", "VGG16"..."""
    return frozenset(path.name.removesuffix(_SUFFIX) for path in _DATA.glob(f"*{_SUFFIX}"))


@cache
def recording_of(name: str) -> Recording:
    return Recording(**json.loads(gzip.decompress((_DATA / f"{name}{_SUFFIX}").read_bytes())))
