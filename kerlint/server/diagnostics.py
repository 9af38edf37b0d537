"""Findings as an editor shows them."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import from_fs_path

from kerlint.model.finding import Finding, Related
from kerlint.report.words import one_line, place
from kerlint.server.analysis import Analysis
from kerlint.server.files import Text

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "advice": types.DiagnosticSeverity.Information,
}


class Shown(NamedTuple):
    finding: Finding
    text: Text
    diagnostic: types.Diagnostic


def diagnostics(analysis: Analysis) -> Iterator[Shown]:
    """A finding in an imported file stands on the line that leads to it."""
    file = analysis.file
    top = next((text for text in file.texts if text.is_python or not file.is_notebook), None)
    for finding in analysis.findings:
        message, related = finding.message, list(finding.related)
        at: Finding | Related = finding
        if finding.path not in (analysis.path, None):
            at = next(each for each in related if each.path == analysis.path)
            related.remove(at)
            related.insert(0, Related(finding.path, finding.cell, finding.line, "the fault"))
            message = f"in {place(finding)}: {message}"
        if text := file.cells.get(at.cell, top):
            notes = [note for each in related if (note := _note(each, analysis))]
            diagnostic = types.Diagnostic(
                _range(at, text),
                one_line(message),
                _SEVERITIES[finding.severity],
                finding.code,
                source="kerlint",
                related_information=notes or None,
            )
            yield Shown(finding, text, diagnostic)


def _range(at: Finding | Related, text: Text) -> types.Range:
    if not (isinstance(at, Finding) and at.line and at.column):
        return text.range_of_line(at.line or 1)
    return text.range(at.line, at.column, at.end_line or at.line, at.end_column or at.column + 1)


def _note(at: Related, analysis: Analysis) -> types.DiagnosticRelatedInformation | None:
    if at.path == analysis.path and (text := analysis.file.cells.get(at.cell)):
        location = types.Location(text.uri, text.range_of_line(at.line or 1))
    elif at.path and (uri := from_fs_path(os.path.abspath(at.path))):
        start = types.Position((at.line or 1) - 1, 0)
        location = types.Location(uri, types.Range(start, start))
    else:
        return None
    return types.DiagnosticRelatedInformation(location, one_line(at.message))
