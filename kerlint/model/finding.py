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
