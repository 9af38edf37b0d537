"""What Keras 2 and 3 offer, as `scripts/generate_api_tables.py` recorded it.

The Keras 2 table gives, for all that any release had, the first minor release that lacks it.
"""

import gzip
import json
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from kerlint.model.events.api import Package
from kerlint.model.target import Target

_LAST_KERAS_2 = Target(2, (2, 15))


@dataclass(frozen=True)
class Signature:
    """Of a Keras 3 function or class that refuses the keywords it does not know."""

    positional: list[str]
    required: int  # how many of the positional ones
    variadic: bool
    keywords: list[str]  # the others

    @property
    def accepted(self) -> list[str]:
        return self.positional + self.keywords


@cache
def _table(major: int) -> dict[str, Any]:
    path = Path(__file__).parent / "recorded" / f"keras{major}.json.gz"
    table: dict[str, Any] = json.loads(gzip.decompress(path.read_bytes()))
    return table


def keras_behind(package: Package, target: Target) -> Target | None:
    """The Keras that runs for a package. Private modules promise nothing, so none is known."""
    if package == "private":
        return None
    return _LAST_KERAS_2 if package == "tf_keras" else target


def label(keras: Target) -> str:
    pinned = keras.major == 2 and keras.release
    return f"Keras 2.{minor(keras)}" if pinned else f"Keras {keras.major}"


def minor(keras: Target) -> int:
    """Of the oldest Keras 2 that the program may meet."""
    return keras.release[1] if keras.release else 0


def modules3(package: Package) -> dict[str, list[str]]:
    """`tf.keras` keeps much that `keras` dropped; a name without an import may be from either."""
    modules: dict[str, list[str]] = _table(3)[
        "modules" if package == "keras" else "tensorflow_modules"
    ]
    return modules


def modules2() -> dict[str, dict[str, int]]:
    modules: dict[str, dict[str, int]] = _table(2)["modules"]
    return modules


def model_members3() -> list[str]:
    return list(_table(3)["model"])


def model_members2() -> dict[str, int]:
    return dict(_table(2)["model"])


@lru_cache(maxsize=4096)
def signature3(name: str) -> Signature | None:
    found = _table(3)["calls"].get(name)
    return Signature(**found) if found else None


def keywords2(name: str) -> dict[str, int] | None:
    """`None` if some release took any keyword, or none had the name."""
    keywords: dict[str, int] | None = _table(2)["keywords"].get(name)
    return keywords


@cache
def names(major: int, kind: str) -> frozenset[str]:
    """The strings that stand for a loss, a metric, an activation and so on."""
    return frozenset(_table(major)["names"][kind])
