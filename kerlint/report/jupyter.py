"""Findings and summaries as Jupyter displays them: pieces of a page, in its own colours."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Self

from kerlint.memory import summary
from kerlint.model.finding import Finding, Related
from kerlint.report import html
from kerlint.report.html_graph import as_text, draw
from kerlint.report.words import place

if TYPE_CHECKING:
    from kerlint.memory.profile import Profile
    from kerlint.model.nodes import Call

_MOST_RELATED = 3

# Every rule is nested in `.kerlint`, so that none reaches the rest of the notebook.
_THEME = """
--paper: transparent; --ink: currentColor; --rule: #8885;
--faint: color-mix(in srgb, currentColor 70%, transparent);
--memory: #3f8fe0; --fault: #e5484d; overflow-wrap: anywhere;
& table.findings { margin: 0; width: auto; table-layout: auto; font-size: inherit;
  & td { text-align: left; vertical-align: top; max-width: none; white-space: nowrap }
  & td:last-child { white-space: normal } & tr { background: none } }
.error { color: var(--fault) } .warning { color: #c77700 } .advice, .related { color: var(--faint) }
"""
# Against the notebook's own rules for headings and tables.
_SUMMARY = """
& section { margin: 0;
  & h1 { font-size: 18px; margin: 0 } & h2 { font-size: 14px; margin: 12px 0 6px }
  & p { margin: 4px 0 } & .layers table { margin: 0; table-layout: auto }
  & .layers :is(th, td) { padding: 2px 10px 2px 0; white-space: nowrap; text-align: left }
  & .layers .number { text-align: right } & .figures { flex-basis: 640px } }
"""


class Summary(summary.Summary):
    """One that Jupyter displays with its graph. A copy is only the figures."""

    _draw: Callable[[], str] | None = None

    @classmethod
    def drawn_by(cls, draw: Callable[[], str], figures: summary.Summary) -> Self:
        made = cls(**vars(figures))
        vars(made)["_draw"] = draw  # it is frozen
        return made

    def _repr_html_(self) -> str | None:
        return self._draw() if self._draw else None

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_draw"}


def findings_table(
    findings: Sequence[Finding], where: Callable[[Finding | Related], str] = place
) -> str:
    rows = "".join(_row(finding, where) for finding in findings)
    return _styled(f'<table class="findings">{rows}</table>' if rows else "No findings.", _THEME)


def summary_section(profile: Profile, dead: Sequence[Call], findings: Sequence[Finding]) -> str:
    table = f"<h2>Findings</h2>{findings_table(findings)}" if findings else ""
    section = html.section(profile, draw(profile, dead, findings), table)
    return _styled(section, _THEME + html.STYLE + _SUMMARY)


def _row(finding: Finding, where: Callable[[Finding | Related], str]) -> str:
    elsewhere = [at for at in finding.related if where(at) != where(finding)]
    related = (f"{where(at)}: {at.message}" for at in elsewhere[:_MOST_RELATED])
    notes = "".join(f'<div class="related">{as_text(each)}</div>' for each in related)
    return (
        f'<tr><td class="{finding.severity}" title="{finding.name}">'
        f"<b>{finding.code}</b> {finding.severity}</td>"
        f"<td>{as_text(where(finding)) if finding.path else ''}</td>"
        f"<td>{as_text(finding.message)}{notes}</td></tr>"
    )


def _styled(content: str, style: str) -> str:
    # MathJax would take the text between two dollar signs for a formula.
    classes = "kerlint mathjax_ignore tex2jax_ignore"
    return f'<div class="{classes}"><style>.kerlint {{{style}}}</style>{content}</div>'
