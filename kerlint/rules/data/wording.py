"""The words for where data comes from."""

from kerlint.model.columns import ClassFolders, Column
from kerlint.model.data import Array

HIGHEST_IS_KEPT = "the random split leaves the highest one in this part"


def place_of(column: Column | None) -> str | None:
    """As "'age' of passengers.csv"."""
    if column is None:
        return None
    return " of ".join(filter(None, (column.label, column.file))) or None


def place_of_labels(array: Array) -> str | None:
    """Dummies are named after their classes, and not after the column that they came from."""
    column = array.column
    return (column.file if array.columns[1:] else place_of(column)) if column else None


def classes_in(column: Column | None) -> str | None:
    """As "beans.csv has 5 classes in 'variety'"."""
    if column is None or column.file is None or not isinstance(column.classes, int):
        return None
    if isinstance(column.origin, ClassFolders):
        return f"{column.file} has {column.classes:,} class folders"
    return f"{column.file} has {column.classes:,} classes" + (
        f" in {column.label}" if column.label else ""
    )
