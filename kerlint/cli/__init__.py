"""The command line. A subcommand is a module here with `add_arguments` and `run`."""

import io
import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from kerlint import __version__
from kerlint.model.errors import KerlintError
from kerlint.runner.garbage import collect_seldom

_COMMANDS = {
    "check": "Lint .py and .ipynb files, and .keras or .h5 files that are named.",
    "summary": "Show a model's layers, shapes, parameters and memory.",
    "oom": "Explain an out-of-memory message.",
    "run": "Run a script up to its first fit, inspect what it built, and try one step.",
    "rule": "List the rules, or explain one.",
    "server": "Serve findings, shapes and fixes to an editor, over stdin and stdout.",
}
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports those signals


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            return _run(list(sys.argv[1:] if argv is None else argv), owns_process=argv is None)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _fail("interrupted", _INTERRUPTED)
    except BrokenPipeError:
        _discard_output()
        return _PIPE_CLOSED
    except KerlintError as error:
        return _fail(str(error))
    except OSError as error:
        _discard_output()
        return _fail(": ".join(filter(None, [error.filename, error.strerror])) or str(error))
    except Exception as error:
        from kerlint.runner.faults import describe_fault

        return _fail(describe_fault(error))


def _run(words: list[str], owns_process: bool) -> int:
    named = bool(words) and words[0] in _COMMANDS
    command = words.pop(0) if named else "check"
    if owns_process and command == "check":
        collect_seldom()
    parser = _Parser(
        prog=f"kerlint {command}" if named else "kerlint",
        description=_COMMANDS[command],
        epilog=None if named else _overview(),
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,  # or each new option could break someone's script
    )
    parser.add_argument("--version", action="version", version=f"kerlint {__version__}")
    module = import_module(f"{__name__}.{command}")
    module.add_arguments(parser)
    status: int = module.run(_parse(parser, command, words))
    return status


def _parse(parser: ArgumentParser, command: str, words: list[str]) -> Namespace:
    if command == "summary" and "--" in words:
        own, rest = words[: words.index("--")], words[words.index("--") + 1 :]
        try:
            return parser.parse_args(own, Namespace(script_arguments=rest))
        except KerlintError:  # the target itself may follow, if its name starts with a dash
            return parser.parse_args([*own, "--", *rest[:1]], Namespace(script_arguments=rest[1:]))
    # What follows the script of `run` is the script's; elsewhere paths and options may mix.
    in_order = command == "run" or "--" in words
    return parser.parse_args(words) if in_order else parser.parse_intermixed_args(words)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        from kerlint.runner.values import did_you_mean

        _, _, stray = message.partition("unrecognized arguments: ")
        hint = did_you_mean(stray.split()[0], self._option_string_actions) if stray.strip() else ""
        raise KerlintError(message + (hint or f"; see {self.prog} --help"))


def _overview() -> str:
    lines = [f"  kerlint {name:<9}{purpose}" for name, purpose in _COMMANDS.items()]
    return "\n".join(["commands (check is the default; each has its own --help):", *lines])


def _fail(message: str, status: int = 2) -> int:
    from kerlint.cli.output import print_error

    print_error(message)
    return status


def _discard_output() -> None:
    """If standard output is stuck, keep Python from failing on it again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
