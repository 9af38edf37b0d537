"""The words for where data comes from."""

from kerlint.model.columns import ClassFolders, Column

HIGHEST_IS_KEPT = "the random split leaves the highest one in this part"


def place_of(column: Column | None) -> str | None:
    """As "'age' of passengers.csv"."""
    if column is None:
        return None
    return " of ".join(filter(None, (column.label, column.file))) or None


def classes_in(column: Column | None) -> str | None:
    """As "beans.csv has 5 classes in 'variety'"."""
    if column is None or column.file is None or not isinstance(column.classes, int):
        return None
    if isinstance(column.origin, ClassFolders):
        return f"{column.file} has {column.classes:,} class folders"
    return f"{column.file} has {column.classes:,} classes" + (
        f" in {column.label}" if column.label else ""
    )
