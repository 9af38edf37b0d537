"""Putting edits together, so that those which are made at once cannot disturb each other."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

from kerlint.model.finding import Edit, Fix

_Point: TypeAlias = tuple[str, int, int, int]  # path, cell, line, column


class EditSet:
    """Takes the edits of a fix whole or not at all. What it turns down waits for a later round."""

    def __init__(self) -> None:
        self.edits: list[Edit] = []  # in order

    def take(self, edits: Sequence[Edit]) -> bool:
        fresh = []
        for edit in edits:
            index = bisect_left(self.edits, _start(edit), key=_end)
            met = self.edits[index] if index < len(self.edits) else None
            if met is None or _start(met) > _end(edit):
                fresh.append(edit)
            elif met != edit or not _serves_both(edit):
                return False
        for edit in fresh:
            insort(self.edits, edit, key=_start)
        return True


def as_fix(message: str, safe: bool, edits: Iterable[Edit]) -> Fix | None:
    """Edits that touch become one; at one place, they keep their order. `None` if any overlap."""
    joined: list[Edit] = []
    for edit in sorted(_without_repeats(edits), key=lambda each: (_start(each), _end(each))):
        if not joined or _end(joined[-1]) < _start(edit):
            joined.append(edit)
        elif _end(last := joined[-1]) == _start(edit):
            text = last.text + edit.text
            joined[-1] = replace(
                last, end_line=edit.end_line, end_column=edit.end_column, text=text
            )
        else:
            return None
    return Fix("safe" if safe else "unsafe", message, tuple(joined)) if joined else None


def as_one_fix(fixes: Sequence[Fix]) -> Fix | None:
    """For the uses of one spelling: the safe fixes, or else the unsafe ones."""
    chosen = [fix for fix in fixes if fix.safety == "safe"] or fixes
    if len(chosen) < 2:
        return next(iter(chosen), None)
    new_lines: list[Edit] = []  # imports, say: any number can go in at one place
    others, messages = EditSet(), dict[str, None]()
    for fix in chosen:
        if others.take([edit for edit in fix.edits if not _adds_lines(edit)]):
            new_lines += filter(_adds_lines, fix.edits)
            messages[fix.message] = None
    message = ", ".join(list(messages)[:3]) + (", and so on" if len(messages) > 3 else "")
    return as_fix(message, chosen[0].safety == "safe", [*new_lines, *others.edits]) or chosen[0]


def _without_repeats(edits: Iterable[Edit]) -> Iterable[Edit]:
    wanted = (each for each in edits if each.text or _start(each) != _end(each))
    return {each if _serves_both(each) else id(each): each for each in wanted}.values()


def _serves_both(edit: Edit) -> bool:
    """If two fixes have it. An import does, but each of two wrappers needs its own bracket."""
    return _adds_lines(edit) or _start(edit) != _end(edit)


def _adds_lines(edit: Edit) -> bool:
    return _start(edit) == _end(edit) and edit.text.endswith(("\n", "; "))


def _start(edit: Edit) -> _Point:
    return edit.path, edit.cell or 0, edit.line, edit.column


def _end(edit: Edit) -> _Point:
    return edit.path, edit.cell or 0, edit.end_line, edit.end_column
