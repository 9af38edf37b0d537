"""For KL602: the ways to read a shape that Keras 3 closed."""

from collections.abc import Iterator

from kerlint.model.changes import Remedy, RenameAttribute, Rewrite, safe
from kerlint.model.events.members import ShapeRead
from kerlint.rules.api import tables
from kerlint.rules.context import Context, Hit
from kerlint.rules.release import packages_by_place

# What lacks each, and what to write.
_SUCCESSORS = {
    "input_shape": ("a layer", "input.shape"),
    "output_shape": ("a layer", "output.shape"),
    "_keras_shape": ("a symbolic tensor", "shape"),
    "get_shape": ("a symbolic tensor", "shape"),
    "as_list": ("the shape of a symbolic tensor", "list(x.shape)"),
}


def old_shape_reads(context: Context) -> Iterator[tuple[str, Hit]]:
    """Each with its spelling."""
    reads = context.facts.events_of(ShapeRead)
    listed = {read.span for read in reads if read.listed}
    for read in reads:
        by = read.owner
        package = by if isinstance(by, str) else context.ask(packages_by_place).get(by.span)
        keras = package and tables.keras_behind(package, context.target)
        if keras and keras.major == 3:
            owner, new = _SUCCESSORS[read.name]
            fact = f"{owner} has no {read.name} in Keras 3, so this raises AttributeError"
            remedy = None if read.span in listed else _remedy(read, new)
            each = f"read the shape of each tensor in its {new.removesuffix('.shape')}"
            edit = remedy.message if remedy else each
            yield read.name, Hit(read.span, f"{fact}; {edit}", remedy=remedy)


def _remedy(read: ShapeRead, new: str) -> Remedy:
    at = read.span
    if template := {"get_shape": "{owner}.shape", "as_list": "list({owner})"}.get(read.name):
        return safe(f"use {new}", Rewrite(at, template, (at,)))
    return safe(f"use {new}", RenameAttribute(at, read.name, new))
