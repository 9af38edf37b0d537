"""What kerlint reports. The attributes are the fields of the JSON output."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Severity: TypeAlias = Literal["error", "warning", "advice"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "advice")  # worst first


@dataclass(frozen=True)
class Related:
    """Another place that has a part in a finding."""

    path: str | None
    cell: int | None
    line: int | None
    message: str


@dataclass(frozen=True)
class Edit:
    """Text in place of a range, which is empty for an insertion. "\\n" stands for any line end."""

    path: str
    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


@dataclass(frozen=True)
class Fix:
    """A safe one keeps what the program computes. Its edits are in order, and never touch."""

    safety: Literal["safe", "unsafe"]
    message: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Finding:
    """One fault, at the place to edit. What is unknown or does not apply is `None`."""

    code: str
    name: str
    severity: Severity
    message: str
    path: str | None = None
    cell: int | None = None
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    memory_bytes: int | None = None
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
