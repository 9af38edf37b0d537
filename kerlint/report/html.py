"""Summaries as one page that needs no script and no network."""

from collections.abc import Sequence

from kerlint.memory.profile import Profile
from kerlint.model.finding import Finding
from kerlint.model.nodes import Call
from kerlint.model.wording import format_bytes, plural
from kerlint.report import summary_words as words
from kerlint.report.html_graph import as_text, draw
from kerlint.report.words import place

_PAGE_STYLE = """
:root { color-scheme: light dark; --paper: #fff; --ink: #1c2430; --faint: #5b6675;
  --rule: #d5dae1; --memory: #2f7fd1; --fault: #c5221f; }
@media (prefers-color-scheme: dark) { :root { --paper: #14181d; --ink: #e4e8ee; --faint: #a3adba;
  --rule: #39424e; --memory: #58a6f0; --fault: #ff8078; } }
body { margin: 24px; background: var(--paper); color: var(--ink);
  font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }"""
STYLE = """
h1 { font-size: 20px; margin: 0 } h2 { font-size: 15px; margin: 20px 0 6px }
p { margin: 4px 0 } .note, .detail { color: var(--faint) } section { margin-bottom: 40px }
.columns { display: flex; flex-wrap: wrap; gap: 8px 32px; align-items: flex-start }
.graph { flex: 3 1 380px; max-width: max-content; overflow-x: auto }
svg { max-width: 100%; min-width: 320px } .figures { flex: 1 1 680px; min-width: 0 }
.peak { display: flex; height: 20px; margin: 6px 0; gap: 1px }
.kind0 { background: #6b7684 } .kind1 { background: #9b6fd0 }
.kind2 { background: var(--memory) } .kind3 { background: #e0a030 }
.legend span { margin-right: 14px; white-space: nowrap }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px }
.layers { overflow-x: auto } table { border-collapse: collapse; width: 100%; font-size: 13px }
th, td { padding: 2px 10px 2px 0; text-align: left; white-space: nowrap;
  border-bottom: 1px solid var(--rule) }
.number { text-align: right; font-variant-numeric: tabular-nums }
.bar { height: 10px; background: var(--memory) }
ul { margin: 0; padding: 0; list-style: none } li { margin: 6px 0 } li b { color: var(--fault) }
svg text { font-size: 12px; fill: var(--ink) } svg .name, svg .code { font-weight: 600 }
svg .detail { font-size: 11px; fill: var(--faint) } svg .code { fill: var(--fault) }
.edge { fill: none; stroke: var(--faint) } .node rect { fill: var(--paper); stroke: var(--faint) }
.faulty rect { stroke: var(--fault); stroke-width: 2 }
.node .fill { fill: var(--memory); stroke: none } .dead { stroke-dasharray: 5 4 }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def page(
    target: str, profiles: Sequence[Profile], dead: Sequence[Call], findings: Sequence[Finding]
) -> str:
    """In ASCII, so that it reads the same whatever encoding a shell redirects it in."""
    listed, alone = _findings(findings), len(profiles) == 1
    sections = [section(each, draw(each, dead, findings), listed * alone) for each in profiles]
    if not alone:
        models = plural(len(profiles), "model")
        sections.insert(0, f"<section><h1>{models} in {as_text(target)}</h1>{listed}</section>")
    text = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{as_text(target)} - kerlint summary</title>
<style>{_PAGE_STYLE}{STYLE}</style></head>
<body>{"".join(sections)}</body></html>"""
    return text.encode("ascii", "xmlcharrefreplace").decode()


def section(profile: Profile, drawing: str, findings: str) -> str:
    notes = "".join(f'<p class="note">{as_text(note)}</p>' for note in words.notes(profile))
    return f"""
<section><h1>{as_text(words.title(profile))}</h1><p>{words.headline(profile)}</p>
{_verdict(profile)}{_peak(profile)}{notes}
<div class="columns"><div class="graph"><h2>Graph, sized by memory</h2>{drawing}</div>
<div class="figures">{findings}
<h2>Layers</h2><div class="layers">{_table(profile)}</div></div></div></section>
"""


def _verdict(profile: Profile) -> str:
    items = "".join(
        f"<li>With {change}: {size}, {outcome}. <code>{as_text(edit)}</code></li>"
        for change, size, outcome, edit in words.remedies(profile)
    )
    return f"<p>{words.verdict(profile)}</p>" + (f"<ul>{items}</ul>" if items else "")


def _peak(profile: Profile) -> str:
    parts, legend = "", ""
    for index, (kind, size) in enumerate(words.kinds(profile).items()):
        share = size / (profile.estimate.peak or 1)
        parts += f'<div class="kind{index}" style="width: {share:.2%}"></div>'
        legend += f'<span><i class="kind{index}"></i>{kind} {format_bytes(size)}</span> '
    return f'<div class="peak">{parts}</div><p class="legend">{legend}</p>' if parts else ""


def _findings(findings: Sequence[Finding]) -> str:
    items = "".join(
        f"<li><b>{f.code}</b> <code>{as_text(place(f))}</code> {as_text(f.message)}</li>"
        for f in findings
    )
    return f'<h2>Findings</h2><ul class="findings">{items}</ul>' if items else ""


def _table(profile: Profile) -> str:
    def line(tag: str, cells: Sequence[str], last: str) -> str:
        kinds = ("number" if name in words.NUMBER_COLUMNS else "text" for name in words.COLUMNS)
        pairs = zip(kinds, cells, strict=True)
        inner = "".join(f'<{tag} class="{kind}">{as_text(cell)}</{tag}>' for kind, cell in pairs)
        return f"<tr>{inner}<{tag}>{last}</{tag}></tr>\n"

    lines = [line("th", words.COLUMNS, words.SHARE)]
    for row, share in zip(profile.rows, words.shares(profile, profile.rows), strict=True):
        bar = f'<div class="bar" style="width: {share:.1%}" title="{share:.0%}"></div>'
        lines.append(line("td", words.cells(row, profile.graph.span), bar))
    return f"<table>{''.join(lines)}</table>"
