"""OmegaConf's files, and the defaults that Hydra puts together from them."""

from __future__ import annotations

import os
import re
from typing import Any

from kerlint.model.unknown import UNKNOWN, Maybe

from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import Arguments, Handler, Native
from ...python.values.dicts import DictValue
from ...python.values.functions import Function
from ...python.values.unknowns import UnknownValue
from ..external import Process
from ..registry import function
from .configs import as_value, read_document

_EXPONENT = re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+")  # text to PyYAML, a number to OmegaConf
_METHODS = frozenset({"get", "items", "keys", "values", "pop", "copy", "setdefault"})


class _Config(DictValue):
    """Its keys are attributes too."""

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in _METHODS:
            return super().attribute(vm, name)
        return self.entries.known.get(name, MISSING)

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        self.assign_item(vm, name, value)

    def is_a(self, name: str) -> Maybe[bool]:
        return UNKNOWN


def _settled(data: Any) -> Any:
    """A value that refers to another follows it when that changes, and so is left unknown."""
    if isinstance(data, dict):
        return {key: _settled(each) for key, each in data.items()}
    if isinstance(data, list):
        return list(map(_settled, data))
    if isinstance(data, str) and ("${" in data or data == "???"):
        return UNKNOWN
    return (
        float(data)
        if isinstance(data, str) and len(data) < 50 and _EXPONENT.fullmatch(data)
        else data
    )


def _config(vm: Runtime, document: Any) -> object:
    return as_value(vm, _settled(document), _Config) if document else UnknownValue()


@function("omegaconf.OmegaConf.load")
def _load(vm: Runtime, file_: object) -> object:
    return _config(vm, read_document(vm, file_, "yaml"))


@function("omegaconf.OmegaConf.to_yaml")
def _to_yaml(vm: Runtime, cfg: object, **how: object) -> object:
    return UnknownValue(harmless=True)


@function("hydra.main")
def _main(
    vm: Runtime, config_path: object = None, config_name: object = None, version_base: object = None
) -> object:
    def decorate(vm: Runtime, task: object) -> object:
        def run(vm: Runtime, given: Arguments) -> object:
            if given.values or not given.complete:
                return vm.call(task, given)
            return vm.invoke(task, _config(vm, _defaults(vm, task, config_path, config_name)))

        return Handler(run)

    return Native(decorate)


def _defaults(vm: Runtime, task: object, folder: object, name: object) -> Any:
    """`None` where they are not known, as when a command line overrides them."""
    script = task.site.span.path if isinstance(task, Function) else None
    if (
        not (script and isinstance(folder, str) and isinstance(name, str))
        or vm.service(Process).arguments
    ):
        return None
    return _composed(vm, os.path.join(os.path.dirname(os.path.abspath(script)), folder), name)


def _composed(vm: Runtime, folder: str, name: str, top: bool = True) -> dict[Any, Any] | None:
    document = read_document(
        vm, os.path.join(folder, f"{name.removesuffix('.yaml')}.yaml"), "hydra"
    )
    if not isinstance(document, dict):
        return None
    own = {key: each for key, each in document.items() if key not in ("defaults", "hydra")}
    defaults = document.get("defaults", [])
    if not isinstance(defaults, list) or (defaults and not top):
        return None
    # Without `_self_`, the releases of Hydra differ in which value wins.
    result: dict[Any, Any] = {}
    for entry in defaults:
        part = own if entry == "_self_" else _part(vm, folder, entry)
        if part is None:
            return None
        result = _merged(result, part, sure=True)
    return result if "_self_" in defaults else _merged(result, own, sure=False)


def _part(vm: Runtime, folder: str, entry: object) -> dict[Any, Any] | None:
    if isinstance(entry, str):
        return None if "/" in entry or "@" in entry else _composed(vm, folder, entry, top=False)
    if not isinstance(entry, dict) or len(entry) != 1:
        return None
    ((group, option),) = entry.items()
    if option is None or str(group).removeprefix("override ").startswith("hydra/"):
        return {}
    if not (isinstance(group, str) and group.isidentifier() and isinstance(option, str)):
        return None
    return {group: _composed(vm, os.path.join(folder, group), option, top=False) or UNKNOWN}


def _merged(first: Any, second: Any, sure: bool) -> Any:
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return second if first == second or (sure and first is not UNKNOWN) else UNKNOWN
    both = {key: _merged(first[key], second[key], sure) for key in first if key in second}
    return first | second | both
