"""The Keras that a program is checked against."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from kerlint.model.records import dataclass

if TYPE_CHECKING:
    from kerlint.model.events.api import Package

Release: TypeAlias = tuple[int, int]

ANY_MINOR = 999  # later than every real one
_FIRST_TF_KERAS = (2, 14)


@dataclass(frozen=True)
class Target:
    major: int = 3
    # Of Keras 2, the oldest release that the pins allow; None: any.
    # Of Keras 3, the one that pip would install; None: the latest.
    release: Release | None = None
    tensorflow1: bool = False
    newest: Release | None = None  # of Keras 2, if the pins allow later ones than `release`
    standalone: bool = False  # `keras` is older than 2.4, and so has a training loop of its own
    with_tf_keras: bool = False  # it is installed beside Keras 3, so `tf.keras` may be either

    @property
    def minors(self) -> range:
        """The minor releases that the program may meet."""
        if self.release is None:
            return range(0 if self.major == 2 else ANY_MINOR, ANY_MINOR + 1)
        return range(self.release[1], (self.newest or self.release)[1] + 1)

    def since(self, major: int, minor: int) -> bool:
        """Whether it surely is that release or a later one."""
        return (self.major, self.minors[0]) >= (major, minor)

    def before(self, major: int, minor: int) -> bool:
        """Whether it surely is older than that release."""
        return (self.major, self.minors[-1]) < (major, minor)

    def behind(self, package: Package) -> Target:
        """The Keras that runs when a program imports it in this way."""
        if package == "keras":
            return self
        # In an older TensorFlow, this stands for `tf.compat.v1.keras`.
        if package == "tf_keras" and not (self.tensorflow1 or self.before(*_FIRST_TF_KERAS)):
            return Target(2, (2, 15))
        if self.with_tf_keras:  # TF_USE_LEGACY_KERAS decides, and may be set outside the program
            return Target(2)
        return replace(self, standalone=False) if self.standalone else self
