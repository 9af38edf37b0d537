"""`kerlint check`: lint scripts, notebooks and saved models."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from kerlint.cli.options import FINDING_OPTIONS, OUTPUT_OPTIONS, add_settings, settings_from
from kerlint.cli.output import print_error, print_outcome
from kerlint.frontends.source.syntax.document import size_limit
from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.errors import KerlintError
from kerlint.model.paths import relative
from kerlint.model.wording import plural
from kerlint.report.progress import progress_bar
from kerlint.runner.discovery import discover, is_forced_out
from kerlint.runner.many_files import lint_files
from kerlint.runner.outcome import Outcome
from kerlint.runner.settings import Settings
from kerlint.workspace.text import read_text

_STDIN = "-"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files and folders (default: .); - reads stdin"
    )
    add_settings(parser, *FINDING_OPTIONS, "exclude", "extend-exclude", "force-exclude")
    parser.add_argument("--stdin-filename", metavar="NAME", help="the file that stdin stands for")
    add_settings(parser, "baseline")
    parser.add_argument("--write-baseline", metavar="FILE", help="accept today's findings in FILE")
    parser.add_argument("--fix", action="store_true", help="make the safe edits, in place")
    parser.add_argument("--diff", action="store_true", help="show those edits, and write nothing")
    add_settings(parser, "unsafe-fixes", *OUTPUT_OPTIONS, "jobs", "no-cache", "cache-dir")


def run(arguments: Namespace) -> int:
    paths = arguments.paths or [_STDIN if arguments.stdin_filename else "."]
    stdin_name = relative(arguments.stdin_filename or "stdin")
    settings = settings_from(arguments, [stdin_name if path == _STDIN else path for path in paths])
    if arguments.fix or arguments.diff:
        if arguments.write_baseline is not None:
            raise KerlintError("--write-baseline cannot go with --fix or --diff; fix first")
        from kerlint.cli.fix import run_fixes

        return run_fixes(paths, stdin_name, settings, writes=not arguments.diff)
    if arguments.write_baseline is not None:
        return _write_baseline(arguments.write_baseline, paths, stdin_name, settings)
    outcome, sources = _lint(paths, stdin_name, settings)
    return print_outcome(outcome, settings, sources)


def _lint(paths: list[str], stdin_name: str, settings: Settings) -> tuple[Outcome, Sources]:
    files, errors = discover([path for path in paths if path != _STDIN], settings)
    texts = {}
    if _STDIN in paths and not is_forced_out(stdin_name, settings):
        texts[stdin_name] = read_text(sys.stdin.buffer, size_limit(stdin_name))
    files, sources = sorted({*files, *texts}), Sources(texts)
    with progress_bar(len(files), sys.stderr, not settings.quiet) as on_progress:
        outcome = lint_files(files, settings, sources, on_progress)
    return replace(outcome, errors=[*errors, *outcome.errors]), sources


def _write_baseline(file: str, paths: list[str], stdin_name: str, settings: Settings) -> int:
    from kerlint.runner.baseline import check_destination, write_baseline

    check_destination(file)
    outcome, sources = _lint(paths, stdin_name, replace(settings, baseline=None))
    if outcome.errors:
        for error in (*outcome.errors, f"{file} was not written, as not every file was checked"):
            print_error(error)
        return 2
    write_baseline(outcome.findings, file, sources)
    if not settings.quiet:
        print_error(f"wrote {plural(len(outcome.findings), 'finding')} to {file}")
    return 0
