"""What a run of the linter comes to."""

from collections.abc import Sequence
from dataclasses import dataclass

from kerlint.model.finding import Finding


@dataclass(frozen=True)
class Outcome:
    findings: Sequence[Finding]
    files: int
    followed: int  # models
    partial: int
    errors: Sequence[str] = ()  # a line for each file that could not be checked
