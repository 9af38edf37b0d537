"""The Keras that a program is checked against, from the option or from its project's pins."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kerlint.frontends.source.syntax.document import Document
from kerlint.model.target import ANY_MINOR, Release, Target
from kerlint.runner.requirements import Requirement, requirements_in, requirements_of_notebook
from kerlint.runner.settings import Settings
from kerlint.workspace.files import Workspace

_FIRST_TENSORFLOW_WITH_KERAS_3 = (2, 16)
_FIRST_KERAS_ON_TENSORFLOWS_LOOP = (2, 4)


class Pins:
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace, self._version = workspace, settings.keras_version
        self._pinned_from = workspace.cached(self._search)

    def target_for(self, path: str | None, document: Document | None = None) -> Target:
        """The option wins; then a notebook's own `pip install`; then the nearest folder's files."""
        version = self._version
        if version and len(version) > 1:
            release = version[0], version[1]
            standalone = release < _FIRST_KERAS_ON_TENSORFLOWS_LOOP
            return Target(version[0], release, standalone=standalone)
        folder = os.path.dirname(os.path.abspath(path)) if path else os.getcwd()
        pinned = (document and _pinned_in(document)) or self._pinned_from(folder) or Target()
        if version is None or version[0] == pinned.major:
            return replace(pinned, with_tf_keras=False) if version else pinned
        return Target(version[0])

    def _search(self, folder: str) -> Target | None:
        if files := requirements_in(self._workspace, Path(folder)):
            return _first_verdict(files)
        above = os.path.dirname(folder)
        at_root = above == folder or self._workspace.kind(os.path.join(folder, ".git"))
        return None if at_root else self._pinned_from(above)


def target_for(path: str | None, settings: Settings, document: Document | None = None) -> Target:
    return Pins(Workspace(), settings).target_for(path, document)


def _pinned_in(document: Document) -> Target | None:
    with_magics = "\n".join(cell.written for cell in document.cells if cell.written != cell.code)
    if re.search(r"(?m)^%tensorflow_version 1", with_magics):
        return Target(2, tensorflow1=True)
    return _verdict(requirements_of_notebook(with_magics)) if with_magics else None


def _first_verdict(files: Sequence[Sequence[Requirement]]) -> Target | None:
    """The first file that names a Keras decides. A later file may pin a release in its range."""
    verdicts = [(file, verdict) for file in files if (verdict := _verdict(file))]
    if not verdicts:
        return None
    allowed, first = verdicts[0]
    bounds = [each for each in allowed if first.major == 2 or each.package == "keras"]
    for _, later in verdicts:
        release = later.release if later.major == first.major and not later.newest else None
        if release and all(each.lowest <= release <= (each.highest or release) for each in bounds):
            return replace(later, with_tf_keras=first.with_tf_keras or later.with_tf_keras)
    return first


def _verdict(requirements: Sequence[Requirement]) -> Target | None:
    """`None` if both majors are allowed, as by `tensorflow>=2.4`: pip then takes the newest."""
    keras, tensorflow, legacy = (
        [each for each in requirements if each.package == package]
        for package in ("keras", "tensorflow", "tf-keras")
    )
    if keras and all(each.lowest >= (3, 0) for each in keras):
        return Target(3, _installed_keras_3(keras))
    old_keras = _if_all_below(keras, (3, 0))
    # TensorFlow 2.n comes with Keras 2.n, and tf-keras 2.n needs TensorFlow 2.n.
    old_tensorflow = _if_all_below(tensorflow or legacy, _FIRST_TENSORFLOW_WITH_KERAS_3)
    if old_keras or old_tensorflow:
        release, newest = _releases_of_keras_2([*old_keras, *old_tensorflow])
        tensorflow1 = bool(_if_all_below(tensorflow, (2, 0)))
        standalone = bool(_if_all_below(keras, _FIRST_KERAS_ON_TENSORFLOWS_LOOP))
        return Target(2, release, tensorflow1, newest, standalone)
    release = _installed_keras_3(keras)
    if release or legacy or any(e.lowest >= _FIRST_TENSORFLOW_WITH_KERAS_3 for e in tensorflow):
        return Target(3, release, with_tf_keras=bool(legacy))
    return None


def _installed_keras_3(keras: list[Requirement]) -> Release | None:
    """The newest that is allowed; `None` if that is the latest."""
    capped = _if_all_below(keras, (3, ANY_MINOR))
    newest = max((each.highest for each in capped if each.highest), default=None)
    return newest if newest and newest >= (3, 0) else None


def _releases_of_keras_2(capped: list[Requirement]) -> tuple[Release | None, Release | None]:
    """The oldest that is allowed, and the newest if that is another."""
    oldest = min((each.lowest for each in capped if each.lowest[0] == 2), default=None)
    newest = max(each.highest or each.lowest for each in capped)
    return oldest, newest if oldest and newest > oldest else None


def _if_all_below(requirements: list[Requirement], release: Release) -> list[Requirement]:
    """Those with an upper bound, unless one reaches `release`. Each platform may have its own."""
    capped = [each for each in requirements if each.highest is not None]
    reached = [each.highest or each.lowest for each in requirements]
    return capped if all(each < release for each in reached) else []
