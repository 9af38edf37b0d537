"""Command-line options, taken at their defaults."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kerlint.frontends.source.heap import MISSING
from kerlint.frontends.source.library.registry import handler
from kerlint.frontends.source.values.base import Arguments, Value
from kerlint.frontends.source.values.classes import record
from kerlint.frontends.source.values.lost import Lost
from kerlint.model.nodes import Gap

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


class Parser(Value):
    def __init__(self, vm: Interpreter) -> None:
        self._defaults = vm.heap.store()

    def do_add_argument(self, vm: Interpreter, *flags: object, **options: object) -> object:
        spellings = [flag for flag in flags if isinstance(flag, str)]
        longest = next((flag for flag in spellings if flag.startswith("--")), None)
        name = options.get("dest", longest or next(iter(spellings), None))
        if isinstance(name, str):
            name = name.lstrip("-").replace("-", "_")
            vm.heap.write(self._defaults, name, _default(vm, name, options))
        return Lost(harmless=True)

    def do_set_defaults(self, vm: Interpreter, **defaults: object) -> None:
        for name, default in defaults.items():
            vm.heap.write(self._defaults, name, _default(vm, name, {"default": default}))

    def do_add_argument_group(self, vm: Interpreter, *title: object, **options: object) -> Parser:
        return self

    do_add_mutually_exclusive_group = do_add_argument_group

    def do_parse_args(self, vm: Interpreter, args: object = None) -> object:
        if args is not None and vm.length(args) not in (0, vm.length(Lost())):
            return vm.lost("command-line options that the program gives itself")
        return record(vm, "Namespace", dict(self._defaults))

    def do_parse_known_args(self, vm: Interpreter, args: object = None) -> object:
        return self.do_parse_args(vm, args), Lost()

    def taint(self, vm: Interpreter) -> None:
        for name in list(self._defaults):
            vm.heap.write(self._defaults, name, Lost())


def _default(vm: Interpreter, name: str, options: dict[str, object]) -> object:
    """Switches and options without a default choose what the program does: both ways are read."""
    default = options.get("default", MISSING)
    if (
        default is MISSING
        or default is None
        or isinstance(default, bool)
        or options.get("required") is True
    ):
        return Lost(Gap(vm.span, f"the option '{name}', which has no fixed value"), harmless=True)
    convert = options.get("type")
    return (
        vm.invoke(convert, default) if isinstance(default, str) and convert is not None else default
    )


@handler("argparse.ArgumentParser")
def _parser(vm: Interpreter, arguments: Arguments) -> Parser:
    return Parser(vm)
