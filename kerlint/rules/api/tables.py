"""What Keras 2 and 3 offer, as `scripts/generate_api_tables.py` recorded it.

Keras 3 has a table for its latest release, and the differences of each earlier one. The Keras 2
table gives, for all that any release had, the first minor release that lacks it for good.
"""

import gzip
import json
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from kerlint.model.events.api import Package
from kerlint.model.records import dataclass
from kerlint.model.target import Target

LATEST = Target(3)
_LAST_MINOR_OF_KERAS_2 = 15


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
def _recorded(name: str) -> dict[str, Any]:
    path = Path(__file__).parent / "recorded" / f"{name}.json.gz"
    table: dict[str, Any] = json.loads(gzip.decompress(path.read_bytes()))
    return table


@cache
def _keras3(keras: Target) -> dict[str, Any]:
    """The latest, for Keras 2 too."""
    latest = _recorded("keras3")
    if keras.major == 2 or keras.release is None:
        return latest
    changes = _recorded("keras3_earlier").get(str(keras.release[1]), {})
    return {
        part: {key: value for key, value in (entries | changes.get(part, {})).items() if value}
        for part, entries in latest.items()
    }


def keras_behind(package: Package, target: Target) -> Target | None:
    """The Keras that runs for a package. Private modules promise nothing, so none is known."""
    return None if package == "private" else target.behind(package)


def label(keras: Target) -> str:
    return f"Keras {keras.major}" + (f".{keras.release[1]}" if keras.release else "")


def first_later(keras: Target, offers: Callable[[Target], bool]) -> Target | None:
    """The first later release of the same major that offers something."""
    last = _LAST_MINOR_OF_KERAS_2 if keras.major == 2 else len(_recorded("keras3_earlier"))
    minors = range(keras.minors[-1] + 1, last + 1)
    return next(filter(offers, (Target(keras.major, (keras.major, n)) for n in minors)), None)


def modules3(package: Package, keras: Target = LATEST) -> dict[str, list[str]]:
    """`tf.keras` keeps much that `keras` dropped; a name without an import may be from either."""
    modules: dict[str, list[str]] = _keras3(keras)[
        "modules" if package == "keras" else "tensorflow_modules"
    ]
    return modules


def modules2() -> dict[str, dict[str, int]]:
    modules: dict[str, dict[str, int]] = _recorded("keras2")["modules"]
    return modules


def may_have(keras: Target, package: Package, module: str, name: str) -> bool:
    """Whether the module has the name in any release that the program may meet."""
    if keras.major == 3:
        return name in modules3(package, keras).get(module, ())
    gone = modules2().get(module, {}).get(name, 0)
    absent = _recorded("keras2")["absent"].get(package, {}).get(f"{module}.{name}", ())
    return any(minor < gone and minor not in absent for minor in keras.minors)


def model_members3(keras: Target) -> list[str]:
    return list(_keras3(keras)["model"])


def model_members2() -> dict[str, int]:
    return dict(_recorded("keras2")["model"])


@lru_cache(maxsize=4096)
def signature3(name: str, keras: Target = LATEST) -> Signature | None:
    found = _keras3(keras)["calls"].get(name)
    return Signature(**found) if found else None


def keywords2(name: str) -> dict[str, int] | None:
    """`None` if some release took any keyword, or none had the name."""
    keywords: dict[str, int] | None = _recorded("keras2")["keywords"].get(name)
    return keywords


@cache
def names(major: int, kind: str, keras: Target = LATEST) -> frozenset[str]:
    """The strings that stand for a loss, a metric, an activation and so on."""
    return frozenset((_recorded("keras2") if major == 2 else _keras3(keras))["names"][kind])
