"""What a rule means, and what a model costs."""

import re
from collections.abc import Iterator

from lsprotocol import types

from kerlint.catalogue import Rule
from kerlint.frontends.source.syntax.lexing import comments_in
from kerlint.memory.profile import Profile
from kerlint.model.graph import Graph
from kerlint.model.span import Span
from kerlint.report.rule_help import rule_markdown
from kerlint.report.summary_markdown import summary_markdown
from kerlint.rules.context import Machine
from kerlint.runner.selection import project_catalogue
from kerlint.runner.selectors import prefix_of
from kerlint.server.analysis import Analysis
from kerlint.server.diagnostics import diagnostics
from kerlint.server.files import Text


def hover(analysis: Analysis, params: types.HoverParams) -> types.Hover | None:
    uri = params.text_document.uri
    cells = ((number, text) for number, text in analysis.file.cells.items() if text.uri == uri)
    sections = []
    for number, text in cells:
        line, column = text.place(params.position)
        for rule in _rules(analysis, text, params.position):
            sections.append(f"**{rule.code} {rule.name}**\n\n{rule_markdown(rule)}")
        if graph := _model(analysis, text, Span(analysis.path, line, column, cell=number)):
            sections.append(summary_markdown(_profile(analysis, graph)))
    content = types.MarkupContent(types.MarkupKind.Markdown, "\n---\n\n".join(sections))
    return types.Hover(content) if sections else None


def _rules(analysis: Analysis, text: Text, position: types.Position) -> list[Rule]:
    """Those of the findings there, or the one that a comment names there."""
    catalogue, (line, column) = project_catalogue(analysis.settings), text.place(position)
    codes: list[str | None] = [
        finding.code
        for finding, where, diagnostic in diagnostics(analysis)
        if where is text and diagnostic.range.start <= position < diagnostic.range.end
    ]
    for comment in comments_in(text.lines[line - 1]):
        words = re.finditer(r"[\w-]+", comment.text)
        pointed_at = (word[0] for word in words if column - comment.column in range(*word.span()))
        codes += (prefix_of(word, catalogue) for word in pointed_at)
    return [catalogue[code] for code in dict.fromkeys(codes) if code in catalogue]


def _model(analysis: Analysis, text: Text, at: Span) -> Graph | None:
    """From the start of a line that makes, compiles or runs one, up to the call's bracket."""
    written = text.lines[(at.line or 1) - 1]
    for span, graph in _mentions(analysis):
        if (span.path, span.cell, span.line) == (at.path, at.cell, at.line):
            bracket = written.find("(", (span.column or 1) - 1) + 1
            if len(written) - len(written.lstrip()) < (at.column or 1) < bracket:
                return graph
    return None


def _mentions(analysis: Analysis) -> Iterator[tuple[Span, Graph]]:
    facts = analysis.facts
    yield from ((graph.span, graph) for graph in facts.graphs)
    for uses in (facts.compiles, facts.runs):
        yield from ((each.span, each.graph) for each in uses if each.graph)
    # The call of a function that makes models, of which the last is the likeliest to be its result.
    yield from ((each.span.caller, each) for each in reversed(facts.graphs) if each.span.caller)


def _profile(analysis: Analysis, graph: Graph) -> Profile:
    settings = analysis.settings
    memory = settings.device_memory or Machine().device_memory
    return Profile(analysis.facts, graph, settings.batch_size, memory, settings.device)
