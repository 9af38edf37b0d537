"""Summaries as tables for a terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from kerlint.memory.profile import Profile
from kerlint.model.wording import format_bytes
from kerlint.report import summary_words as words
from kerlint.report.words import one_line

_BAR_WIDTH = 12
_EIGHTHS = " ▏▎▍▌▋▊▉"
_UNLIMITED = 10_000  # columns, so that nothing in a file or a pipe is wrapped


def print_summaries(profiles: Sequence[Profile]) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _UNLIMITED
    blocks = not console.options.ascii_only
    for index, profile in enumerate(profiles):
        if index:
            console.print()
        console.print(Text(one_line(words.title(profile)), style="bold"))
        _print_table(console, _layers(profile, blocks))
        console.print()
        console.print(Text(words.headline(profile), style="bold"))
        _print_table(console, _kinds(profile, blocks))
        for note in words.notes(profile):
            console.print(Text(one_line(note)))


def _print_table(console: Console, table: Table) -> None:
    """Without the spaces that rich pads each line with."""
    for segments in console.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


def _layers(profile: Profile, blocks: bool) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in words.COLUMNS:
        right = name in words.NUMBER_COLUMNS
        table.add_column(name, justify="right" if right else "left", overflow="fold")
    table.add_column(words.SHARE, overflow="crop")
    for row, share in zip(profile.rows, words.shares(profile), strict=True):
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
