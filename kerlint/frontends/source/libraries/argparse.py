"""Command-line options, taken at their defaults."""

from __future__ import annotations

from kerlint.model.nodes import Gap

from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import Arguments, Value
from ..python.values.classes import record
from ..python.values.unknowns import UnknownValue
from .registry import handler


class Parser(Value):
    def __init__(self, vm: Runtime) -> None:
        self._defaults = vm.heap.store()

    def do_add_argument(self, vm: Runtime, *flags: object, **options: object) -> object:
        spellings = [flag for flag in flags if isinstance(flag, str)]
        longest = next((flag for flag in spellings if flag.startswith("--")), None)
        name = options.get("dest", longest or next(iter(spellings), None))
        if isinstance(name, str):
            name = name.lstrip("-").replace("-", "_")
            vm.heap.write(self._defaults, name, _default(vm, name, options))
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
        return record(vm, "Namespace", dict(self._defaults))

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
