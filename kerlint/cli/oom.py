"""`kerlint oom`: explain an out-of-memory message."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import BinaryIO

from kerlint.cli.options import add_settings, settings_from
from kerlint.cli.output import print_error
from kerlint.frontends.source.syntax.document import (
    MAX_NOTEBOOK_BYTES,
    document_from_text,
    is_notebook,
)
from kerlint.model.errors import KerlintError
from kerlint.model.events.structure import Unreadable
from kerlint.model.facts import Facts
from kerlint.model.paths import relative
from kerlint.model.target import Target
from kerlint.oom.causes import CAUSES
from kerlint.oom.diagnosis import Capacity, diagnose
from kerlint.oom.failure import Failure
from kerlint.oom.log import read_log
from kerlint.oom.notebook import notebook_cells, read_outputs
from kerlint.oom.program import LintedProgram
from kerlint.report.oom import oom_json, oom_text
from kerlint.rules.context import Machine
from kerlint.runner.analysis import facts_for, findings_for
from kerlint.runner.discovery import discover
from kerlint.runner.faults import describe_fault
from kerlint.runner.pins import target_for
from kerlint.runner.settings import Settings
from kerlint.workspace.text import decode

MAX_LOG_BYTES = 64 * 2**20
_STDIN, _STDIN_NOTEBOOK = "-", "stdin.ipynb"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "log", metavar="LOG", help="a traceback, a log or a notebook; - reads stdin"
    )
    parser.add_argument(
        "paths",
        nargs="*",
        default=[],  # without one, argparse asks for PATH too when LOG is missing
        metavar="PATH",
        help="the source, as files, folders or saved models (default: the code in a notebook LOG)",
    )
    names = ("format", "keras-version", "device-memory", "host-memory", "rules")
    add_settings(parser, *names, formats=("text", "json"))
    parser.epilog = "Without --device-memory, a size that the log states replaces the default."


def run(arguments: Namespace) -> int:
    log = arguments.log
    settings = settings_from(arguments, arguments.paths or ([] if log == _STDIN else [log]))
    text = _read(log)
    cells = notebook_cells(text)
    failure = read_outputs(cells) if cells else read_log(_within_limit(text, log))
    files, errors = discover(arguments.paths, settings)

    diagnosis = None
    if failure is not None:
        capacity = _capacity(failure, settings)
        settings = replace(settings, device_memory=capacity.bytes, select=CAUSES, extend_select=())
        sources: dict[str, str | None] = dict.fromkeys(files)
        if cells and not arguments.paths:
            sources[relative(log) if is_notebook(log) else _STDIN_NOTEBOOK] = text
        diagnosis = diagnose(failure, _programs(sources, settings, failure, errors), capacity)

    as_json = settings.format == "json"
    print(json.dumps(oom_json(diagnosis), indent=2) if as_json else oom_text(diagnosis))
    for error in errors:
        print_error(error)
    return 2 if errors else int(bool(diagnosis and diagnosis.findings))


def _read(log: str) -> str:
    if log == _STDIN:
        return _read_stream(sys.stdin.buffer, log)
    with open(log, "rb") as file:
        return _read_stream(file, log)


def _read_stream(stream: BinaryIO, log: str) -> str:
    data = bytearray()
    while chunk := stream.read(2**20):
        data += chunk
        # Only a notebook, with its pictures, may be larger than a log.
        limit = MAX_NOTEBOOK_BYTES if b"{" in data[:16] else MAX_LOG_BYTES
        if len(data) > limit:
            raise _too_large(log, limit)
    return decode(bytes(data))


def _within_limit(text: str, log: str) -> str:
    if len(text) > MAX_LOG_BYTES:
        raise _too_large(log, MAX_LOG_BYTES)
    return text


def _too_large(log: str, limit: int) -> KerlintError:
    return KerlintError(
        f"{log}: larger than the limit of {limit >> 20} MiB; give the part with the error"
    )


def _capacity(failure: Failure, settings: Settings) -> Capacity:
    on_cpu = failure.device == "cpu"
    if given := settings.device_memory or (on_cpu and settings.host_memory):
        return Capacity(given, "settings")
    if failure.capacity:
        return Capacity(failure.capacity, "log")
    return Capacity(Machine().host_memory if on_cpu else Machine().device_memory, "default")


def _programs(
    sources: dict[str, str | None], settings: Settings, failure: Failure, errors: list[str]
) -> list[LintedProgram]:
    """`sources` has the text of those that are not to be read from their paths."""
    programs = []
    for path, text in sources.items():
        try:
            target = target_for(path, settings)
            facts = (
                facts_for(path, settings)
                if text is None
                else _read_text(text, path, target, settings)
            )
            if failure.from_tensorflow1 and settings.keras_version is None:
                target = Target(2, tensorflow1=True)
            programs.append(LintedProgram(path, facts, findings_for(facts, settings, target)))
        except KerlintError as error:
            errors.append(str(error))
        except Exception as error:
            errors.append(f"{path}: {describe_fault(error)}")
        else:
            for problem in facts.events_of(Unreadable)[:1]:
                print_error(f"{path}: not all of it could be read: {problem.reason}")
    return programs


def _read_text(text: str, path: str, target: Target, settings: Settings) -> Facts:
    from kerlint.frontends.source import read_source

    return read_source(document_from_text(text, path), target, workspace=settings.workspace())
