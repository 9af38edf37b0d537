"""`kerlint --fix` and `kerlint --diff`."""

import sys
from contextlib import redirect_stdout
from dataclasses import replace

from kerlint.cli.output import print_error, print_outcome
from kerlint.fixing.drafts import Draft
from kerlint.frontends.source.syntax.document import size_limit
from kerlint.model.errors import KerlintError
from kerlint.model.wording import plural
from kerlint.report.diff import file_diff
from kerlint.report.progress import progress_bar
from kerlint.report.totals import fixable
from kerlint.report.words import for_terminal
from kerlint.runner.discovery import discover, is_forced_out
from kerlint.runner.fixes import Fixer
from kerlint.runner.outcome import Outcome
from kerlint.runner.settings import Settings


def run_fixes(paths: list[str], stdin_name: str, settings: Settings, writes: bool) -> int:
    named = [path for path in paths if path != "-"]
    files, errors = discover(named, settings)
    data = _read_stdin(stdin_name) if "-" in paths else None
    piped = {} if data is None or is_forced_out(stdin_name, settings) else {stdin_name: data}
    fixer = Fixer(sorted({*files, *piped}), settings, piped, named, writes)
    with progress_bar(len(fixer.files), sys.stderr, not settings.quiet) as on_progress:
        outcome, sources = fixer.run(on_progress)
    outcome = replace(outcome, errors=[*errors, *outcome.errors])
    for path, reason in sorted(fixer.left_alone.items()):
        print_error(f"{path} is left alone: {reason}")
    if not writes:
        return _print_diffs(fixer, outcome)
    if fixer.fixed and not settings.quiet:
        print_error(f"made {_count(fixer)}")
    if data is None:
        return print_outcome(outcome, settings, sources)
    # An editor that pipes its buffer through takes standard output for the new text.
    _write(fixer.drafts[stdin_name].new_data if stdin_name in fixer.drafts else data)
    with redirect_stdout(sys.stderr):
        return print_outcome(outcome, settings, sources)


def _read_stdin(name: str) -> bytes:
    data = sys.stdin.buffer.read(size_limit(name) + 1)
    if len(data) > size_limit(name):
        raise KerlintError(f"{name}: larger than the limit of {size_limit(name) >> 20} MiB")
    return data


def _print_diffs(fixer: Fixer, outcome: Outcome) -> int:
    for _, draft in sorted(fixer.drafts.items()):
        _print_diff(draft)
    for error in outcome.errors:
        print_error(error)
    if not fixer.settings.quiet:
        more = "" if fixer.settings.unsafe_fixes else fixable(outcome.findings, False)
        done = f"would make {_count(fixer)}" if fixer.fixed else "would change nothing"
        print_error("; ".join(filter(None, [done, more])))
    return 2 if outcome.errors else int(bool(fixer.drafts) and not fixer.settings.exit_zero)


def _print_diff(draft: Draft) -> None:
    diff = file_diff(draft.path, draft.original, draft.text)
    if sys.stdout.isatty():
        sys.stdout.write(for_terminal(diff))
    else:  # `patch` needs the file's own bytes
        encoding = "utf_8" if draft.encoding.startswith("utf") else draft.encoding
        _write(diff.encode(encoding, "backslashreplace"))


def _write(data: bytes) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _count(fixer: Fixer) -> str:
    return f"{plural(fixer.fixed, 'fix', 'fixes')} in {plural(len(fixer.drafts), 'file')}"
