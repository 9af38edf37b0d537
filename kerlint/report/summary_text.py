"""Summaries as tables for a terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from kerlint.memory.profile import Profile, Row
from kerlint.model.wording import format_bytes, plural
from kerlint.report import summary_words as words
from kerlint.report.words import one_line

_MOST_ROWS = 16  # so that the whole answer fits in 40 lines
_BAR_WIDTH = 12
_EIGHTHS = " ▏▎▍▌▋▊▉"
_UNLIMITED = 10_000  # columns, so that nothing in a file or a pipe is wrapped


def print_summaries(profiles: Sequence[Profile], other_models: int, every_layer: bool) -> None:
    """The answer comes first, and then where the memory goes."""
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _UNLIMITED
    for index, profile in enumerate(profiles):
        if index:
            console.print()
        _print_summary(console, profile, every_layer)
    if other_models:
        console.print(f"--all adds {plural(other_models, 'other model')}.")


def _print_summary(console: Console, profile: Profile, every_layer: bool) -> None:
    blocks = not console.options.ascii_only
    console.print(Text(one_line(words.title(profile)), style="bold"))
    for line in filter(None, (words.headline(profile), words.verdict(profile))):
        console.print(Text(line, style="bold"))
    if profile.remedies:
        _print_table(console, _remedies(profile))
    if words.kinds(profile):
        console.print()
        _print_table(console, _kinds(profile, blocks))
    rows = profile.rows if every_layer else profile.folded_rows
    shown = list(zip(rows, words.shares(profile, rows), strict=True))
    shown = shown if every_layer else _costliest(shown)
    console.print()
    _print_table(console, _layers(profile, shown, blocks))
    if len(shown) < len(rows):
        console.print(f"--all adds {plural(len(rows) - len(shown), 'smaller layer')}.")
    console.print()
    for note in words.notes(profile):
        console.print(Text(one_line(note)))


def _costliest(rows: Sequence[tuple[Row, float]]) -> list[tuple[Row, float]]:
    """In the model's order."""
    by_cost = sorted(range(len(rows)), key=lambda index: -rows[index][1])
    return [rows[index] for index in sorted(by_cost[:_MOST_ROWS])]


def _print_table(console: Console, table: Table) -> None:
    """Without the spaces that rich pads each line with."""
    for segments in console.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


def _remedies(profile: Profile) -> Table:
    table = Table("change", "size", "outcome", "edit", box=None, show_header=False)
    table.columns[1].justify = "right"
    table.columns[3].overflow = "fold"
    for change, *rest in words.remedies(profile):
        table.add_row(f"with {change}", *rest)
    return table


def _layers(profile: Profile, rows: Sequence[tuple[Row, float]], blocks: bool) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in words.COLUMNS:
        right = name in words.NUMBER_COLUMNS
        table.add_column(name, justify="right" if right else "left", overflow="fold")
    table.add_column(words.SHARE, overflow="crop")
    for row, share in rows:
        cells = (Text(one_line(cell)) for cell in words.cells(row, profile.graph.span))
        table.add_row(*cells, _bar(share, blocks))
    return table


def _kinds(profile: Profile, blocks: bool) -> Table:
    table = Table("kind", "size", "share", box=None, show_header=False)
    table.columns[1].justify = "right"
    for kind, size in words.kinds(profile).items():
        table.add_row(kind, format_bytes(size), _bar(size / (profile.estimate.peak or 1), blocks))
    return table


def _bar(share: float, blocks: bool) -> Text:
    whole, eighths = divmod(round(share * _BAR_WIDTH * 8), 8)
    bar = "█" * whole + _EIGHTHS[eighths].strip() if blocks else "#" * round(share * _BAR_WIDTH)
    return Text.assemble(f"{share:4.0%} ", (bar, "cyan"), no_wrap=True)
