"""A summary that is short enough for an editor to show beside the cursor."""

from kerlint.memory.profile import Profile
from kerlint.model.wording import plural
from kerlint.report import summary_words as words
from kerlint.report.words import for_markdown, one_line

_MOST_ROWS = 8
_COLUMNS = ("Type", "Output shape", "Parameters", "Activations")


def summary_markdown(profile: Profile) -> str:
    assumed = (f"This assumes that {each.claim}." for each in profile.graph.span.origin.assumptions)
    remedies = ("With {}: {}, {}.".format(*each) for each in words.remedies(profile))
    answer = [f"{words.headline(profile)} {words.verdict(profile)}".strip(), *remedies]
    paragraphs = [
        f"**{for_markdown(words.title(profile))}**",
        *map(for_markdown, answer),
        _costliest_layers(profile),
        for_markdown(" ".join([*words.notes(profile), *assumed])),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _costliest_layers(profile: Profile) -> str:
    """As a block of code, since few editors draw a table."""
    rows = profile.folded_rows
    shown = sorted(rows, key=lambda row: -row.bytes)[:_MOST_ROWS]
    table = [words.COLUMNS, *(words.cells(row, profile.graph.span) for row in rows if row in shown)]
    columns = []
    for name in _COLUMNS:
        cells = [one_line(row[words.COLUMNS.index(name)]) for row in table]
        align = str.rjust if name in words.NUMBER_COLUMNS else str.ljust
        columns.append([align(cell, max(map(len, cells))) for cell in cells])
    lines = ["  ".join(cells) for cells in zip(*columns, strict=True)]
    if more := len(rows) + 1 - len(table):
        lines.append(f"and {plural(more, 'smaller layer')}")
    return "\n".join(["```text", *lines, "```"])
