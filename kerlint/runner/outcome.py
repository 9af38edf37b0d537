"""What a run of the linter comes to."""

from collections.abc import Sequence

from kerlint.model.finding import Finding
from kerlint.model.records import dataclass


@dataclass(frozen=True)
class Outcome:
    findings: Sequence[Finding]
    files: int
    followed: int  # models
    partial: int
    errors: Sequence[str] = ()  # a line for each file that could not be checked
    fits: int = 0  # places that call `fit`
    fits_with_data: int = 0  # those whose data is known
