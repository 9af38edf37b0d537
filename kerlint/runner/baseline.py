"""The findings that a project has accepted, so that only new ones are reported."""

import json
import os
from collections import Counter
from collections.abc import Iterable

from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.errors import KerlintError
from kerlint.model.finding import Finding
from kerlint.runner.discovery import SAVED_SUFFIXES, SOURCE_SUFFIXES
from kerlint.runner.settings import read_small_file
from kerlint.workspace.writing import replace_file

VERSION = 1
MAX_BASELINE_BYTES = 64 * 2**20

_FIELDS = ("path", "code", "line_text")  # never a line's number, nor a message that may change


def _read(path: str) -> Counter[tuple[str, ...]]:
    text = read_small_file(path, MAX_BASELINE_BYTES)
    try:
        document = json.loads(text.replace("\xa0", " "))
    except (ValueError, RecursionError, MemoryError) as error:
        cause = "it is nested too deeply" if not isinstance(error, ValueError) else error
        raise _damaged(path, f"not valid JSON: {cause}" if text.strip() else "empty") from None
    version = document.get("version") if isinstance(document, dict) else None
    if not isinstance(version, int) or version < 1:
        raise _damaged(path, "not a baseline: it has no format version")
    if version > VERSION:
        raise KerlintError(f"{path}: the baseline has format version {version}; upgrade kerlint")
    entries = document.get("findings")
    if not isinstance(entries, list) or not all(map(_is_sound, entries)):
        raise _damaged(path, f"damaged: each finding needs {', '.join(_FIELDS)} and count")
    baseline: Counter[tuple[str, ...]] = Counter()
    for entry in entries:
        baseline[tuple(entry[name] for name in _FIELDS)] += entry["count"]
    return baseline


def new_findings(findings: Iterable[Finding], path: str, sources: Sources) -> list[Finding]:
    left, new = _read(path), []
    for finding in findings:
        key = _key(finding, path, sources)
        left[key] -= 1
        if left[key] < 0:
            new.append(finding)
    return new


def check_destination(path: str) -> None:
    if path.lower().endswith(SOURCE_SUFFIXES + SAVED_SUFFIXES) or os.path.isdir(path):
        raise KerlintError(f"{path}: --write-baseline takes a file such as kerlint-baseline.json")
    if os.path.exists(path) and not os.path.isfile(path):
        raise KerlintError(f"{path}: not a regular file")


def write_baseline(findings: Iterable[Finding], path: str, sources: Sources) -> None:
    """One finding a line, sorted, so that it diffs and merges well."""
    counts = Counter(_key(finding, path, sources) for finding in findings)
    entries = (dict(zip(_FIELDS, key, strict=True), count=counts[key]) for key in sorted(counts))
    rows = ",".join(f"\n    {json.dumps(entry)}" for entry in entries)
    text = f'{{\n  "version": {VERSION},\n  "findings": [{rows}\n  ]\n}}\n'
    try:
        replace_file(path, text.encode())
    except OSError as error:
        raise KerlintError(f"{path}: {error.strerror}") from error


def _key(finding: Finding, baseline_path: str, sources: Sources) -> tuple[str, ...]:
    """Paths are relative to the baseline, so that it holds from any working directory."""
    folder = os.path.dirname(os.path.abspath(baseline_path))
    path = os.path.relpath(finding.path, folder).replace(os.sep, "/") if finding.path else ""
    return path, finding.code, sources.anchor(finding)


def _is_sound(entry: object) -> bool:
    return (
        isinstance(entry, dict)
        and all(isinstance(entry.get(name), str) for name in _FIELDS)
        and isinstance(entry.get("count"), int)
    )


def _damaged(path: str, state: str) -> KerlintError:
    return KerlintError(f"{path}: the file is {state}; make it again with --write-baseline")
