"""Code actions: the fix for a finding, a comment that ignores it, and all safe fixes at once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from lsprotocol import types

from kerlint.fixing.edits import EditSet
from kerlint.frontends.source.syntax.lexing import comments_in, next_line_for_a_comment
from kerlint.frontends.source.syntax.magics import cell_as_python
from kerlint.model.finding import Edit
from kerlint.report.words import one_line
from kerlint.server.analysis import Analysis
from kerlint.server.diagnostics import Shown, diagnostics
from kerlint.server.files import Text

_QUICK_FIX, _FIX_ALL = types.CodeActionKind.QuickFix, "source.fixAll.kerlint"
KINDS = (_QUICK_FIX, _FIX_ALL)
_UNREADABLE = "KL001"
_OUR_COMMENT = re.compile(r"#\s*kerlint\s*:\s*ignore\s*\[[^\]]+(?=\])")


def code_actions(analysis: Analysis, params: types.CodeActionParams) -> list[types.CodeAction]:
    """For the findings on the lines that are asked about."""
    asked = params.range
    here = [
        each
        for each in diagnostics(analysis)
        if each.text.uri == params.text_document.uri
        and each.diagnostic.range.start.line <= asked.end.line
        and each.diagnostic.range.end.line >= asked.start.line
    ]
    actions = [*_fixes(here, analysis), *_ignores(here), *_fix_all(analysis)]
    kinds = tuple(f"{getattr(kind, 'value', kind)}." for kind in params.context.only or ())
    return [a for a in actions if f"{getattr(a.kind, 'value', a.kind)}.".startswith(kinds or "")]


def _fixes(here: Iterable[Shown], analysis: Analysis) -> Iterator[types.CodeAction]:
    for finding, _, diagnostic in here:
        if fix := finding.fix:
            is_safe = fix.safety == "safe"
            title = f"{finding.code}: {one_line(fix.message)}{'' if is_safe else ' (unsafe)'}"
            edit = _workspace_edit(fix.edits, analysis)
            yield types.CodeAction(title, _QUICK_FIX, [diagnostic], is_safe, edit=edit)


def _ignores(here: Iterable[Shown]) -> Iterator[types.CodeAction]:
    for finding, text, diagnostic in here:
        if finding.code != _UNREADABLE and finding.line:
            edit = _ignoring(finding.code, text, diagnostic.range.start.line + 1)
            changes = types.WorkspaceEdit({text.uri: [edit]})
            title = f"{finding.code}: ignore this"
            yield types.CodeAction(title, _QUICK_FIX, [diagnostic], edit=changes)


def _fix_all(analysis: Analysis) -> Iterator[types.CodeAction]:
    chosen = EditSet()
    for finding in analysis.findings:
        if finding.fix and finding.fix.safety == "safe":
            chosen.take(finding.fix.edits)
    if chosen.edits:
        edit = _workspace_edit(chosen.edits, analysis)
        yield types.CodeAction("kerlint: make all safe fixes", _FIX_ALL, edit=edit)


def _workspace_edit(edits: Iterable[Edit], analysis: Analysis) -> types.WorkspaceEdit:
    changes: defaultdict[str, list[types.TextEdit]] = defaultdict(list)
    for edit in edits:
        text = analysis.file.cells[edit.cell]
        replaced = text.range(edit.line, edit.column, edit.end_line, edit.end_column)
        changes[text.uri].append(types.TextEdit(replaced, edit.text.replace("\n", text.line_end)))
    return types.WorkspaceEdit(dict(changes))


def _ignoring(code: str, text: Text, line: int) -> types.TextEdit:
    """A comment covers its whole statement, so it goes on the first line that can take one."""
    python = cell_as_python(text.source)
    for comment in comments_in(python):
        is_here = line in comment.statement or line == comment.line
        if is_here and (ours := _OUR_COMMENT.search(comment.text)):
            return _insertion(text, comment.line, comment.column + ours.end(), f", {code}")
    line = next_line_for_a_comment(python, line)
    return _insertion(text, line, len(text.lines[line - 1]) + 1, f"  # kerlint: ignore[{code}]")


def _insertion(text: Text, line: int, column: int, new: str) -> types.TextEdit:
    return types.TextEdit(text.range(line, column, line, column), new)
