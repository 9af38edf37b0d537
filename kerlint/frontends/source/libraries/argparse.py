"""Command-line options: at their defaults, unless a command line was given."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from kerlint.model.errors import KerlintError
from kerlint.model.nodes import Gap

from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import Arguments, Value
from ..python.values.classes import record
from ..python.values.constants import is_scalar
from ..python.values.lists import ListValue
from ..python.values.unknowns import UnknownValue
from .external import Process
from .registry import handler

_HOW = ("action", "nargs", "const")


def _refuse(message: str) -> NoReturn:
    raise KerlintError(f"the script's own arguments: {message}")


class Parser(Value):
    def __init__(self, vm: Runtime) -> None:
        self._defaults = vm.heap.store()
        self._declared: list[tuple[str, list[str], dict[str, object]]] = []

    def do_add_argument(self, vm: Runtime, *flags: object, **options: object) -> object:
        spellings = [flag for flag in flags if isinstance(flag, str)]
        longest = next((flag for flag in spellings if flag.startswith("--")), None)
        name = options.get("dest", longest or next(iter(spellings), None))
        if isinstance(name, str):
            name = name.lstrip("-").replace("-", "_")
            vm.heap.write(self._defaults, name, _default(vm, name, options))
            self._declared.append((name, spellings, options))
        return UnknownValue(harmless=True)

    def do_set_defaults(self, vm: Runtime, **defaults: object) -> None:
        for name, default in defaults.items():
            vm.heap.write(self._defaults, name, _default(vm, name, {"default": default}))

    def do_add_argument_group(self, vm: Runtime, *title: object, **options: object) -> Parser:
        return self

    do_add_mutually_exclusive_group = do_add_argument_group

    def do_parse_args(self, vm: Runtime, args: object = None) -> object:
        if args is not None and vm.length(args) not in (0, vm.length(UnknownValue())):
            return vm.unknown("command-line options that the program gives itself")
        words = vm.service(Process).arguments
        given = {} if words is None else self._parse(vm, words)
        return record(vm, "Namespace", dict(self._defaults) | given)

    def _parse(self, vm: Runtime, words: Sequence[str]) -> dict[str, object]:
        """argparse itself matches the words to the options; the program's `type` converts them."""
        import argparse

        parser = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
        parser.error = _refuse  # type: ignore[method-assign]
        values: dict[str, object] = {}
        for name, flags, options in self._declared:
            how: dict[str, Any] = {k: v for k, v in options.items() if k in _HOW and is_scalar(v)}
            if flags and flags[0].startswith("-"):
                how["dest"] = name
            elif "nargs" not in how:
                how["nargs"] = "?"
            with suppress(argparse.ArgumentError, TypeError, ValueError):
                parser.add_argument(*flags, **how)
            if how.get("action") in ("store_true", "store_false"):
                values[name] = options.get("default", how["action"] == "store_false")
        converters = {name: options.get("type") for name, _, options in self._declared}
        for name, value in vars(parser.parse_args(words)).items():
            items = value if isinstance(value, list) else [value]
            if (convert := converters.get(name)) is not None:
                items = [vm.invoke(convert, each) for each in items]
            values[name] = ListValue(vm, tuple(items)) if isinstance(value, list) else items[0]
        return values

    def do_parse_known_args(self, vm: Runtime, args: object = None) -> object:
        return self.do_parse_args(vm, args), UnknownValue()

    def taint(self, vm: Runtime) -> None:
        for name in list(self._defaults):
            vm.heap.write(self._defaults, name, UnknownValue())


def _default(vm: Runtime, name: str, options: dict[str, object]) -> object:
    """Switches and options without a default choose what the program does: both ways are read."""
    default = options.get("default", MISSING)
    if (
        default is MISSING
        or default is None
        or isinstance(default, bool)
        or options.get("required") is True
    ):
        return UnknownValue(
            Gap(vm.span, f"the option '{name}', which has no fixed value"), harmless=True
        )
    convert = options.get("type")
    return (
        vm.invoke(convert, default) if isinstance(default, str) and convert is not None else default
    )


@handler("argparse.ArgumentParser")
def _parser(vm: Runtime, arguments: Arguments) -> Parser:
    return Parser(vm)
