"""The Keras that a program is checked against."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    major: int = 3
    # The lowest release that the project's pins allow, such as (2, 13). None: any of `major`.
    release: tuple[int, int] | None = None
    tensorflow1: bool = False
