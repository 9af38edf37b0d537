"""What a project's files say of the releases of Keras and TensorFlow that it needs."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kerlint.model.errors import KerlintError
from kerlint.model.target import ANY_MINOR, Release
from kerlint.runner.settings import read_small_file, read_toml

_MAX_LOCK_BYTES = 16 * 2**20

_PACKAGE = (
    r"(?:(tf[-_.]keras)|(keras)(?:-gpu)?"
    r"|(tensorflow)(?:[-_](?:gpu|cpu|macos|intel|rocm|aarch64|base))?)(?![-\w.])"
)
_REQUIREMENT = rf"(?i)\s*(?:[\w-]+::)?{_PACKAGE}\s*(?:\[[^\]]*\])?([^;#@]*)"
_INSTALL = (
    r"(?m)^[ \t]*(?:[!%][ \t]*)?(?:sudo +)?(?:\S+ +-m +)?"
    r"(?:pip[\d.]*|uv|conda|(?:micro)?mamba) .*?\b(?:install|add) (.*)"
)
_CLAUSE = r"(===?|~=|!=|[<>]=?|[=^~]?)\s*(?<![\w.])(\d{1,4})(?:\.(\d{1,4}))?(?:\.(\d{1,4}|\*))?"


@dataclass(frozen=True)
class Requirement:
    package: str  # "keras", "tensorflow" or "tf-keras", whichever build of it was named
    lowest: Release = (0, 0)
    highest: Release | None = None


def requirements_in(folder: Path) -> list[list[Requirement]]:
    """One list for each file that names any of the packages, the most telling file first."""
    found = []
    for path, read in _files_of(folder):
        try:
            found.append(_parse_all(read(path)) if os.path.isfile(path) else [])
        except KerlintError:  # not kerlint's file, so not for kerlint to refuse
            continue
    return [requirements for requirements in found if requirements]


def requirements_of_notebook(text: str) -> list[Requirement]:
    lines = re.sub(r"#.*", "", text.replace("\\\n", " "))
    commands = re.findall(_INSTALL, re.sub(r"&&|; +(?=pip|python|uv|conda)", "\n", lines))
    words = (word.strip("'\"") for command in commands for word in command.split())
    return _parse_all(words)


def _files_of(folder: Path) -> Iterator[tuple[Path, Callable[[Path], Iterable[str]]]]:
    names = _names_in(folder)
    listed = [name for name in names if re.fullmatch(r"(?i).*requirements.*\.(txt|in)", name)]
    listed.sort(key=len)  # requirements.txt before requirements-docs.txt
    if "requirements" in names:
        inner = _names_in(folder / "requirements")
        listed += [f"requirements/{name}" for name in inner if name.endswith((".txt", ".in"))]
    listed += [name for name in names if re.fullmatch(r"(environment|conda).*\.ya?ml", name)]
    locks = [name for name in names if re.fullmatch(r"pylock(\.[^.]+)?\.toml", name)]
    for name, read in (
        ("pyproject.toml", _of_pyproject),
        *((name, _of_lines) for name in listed),
        ("Pipfile", _of_pipfile),
        ("setup.cfg", _of_setup),
        ("setup.py", _of_setup),
        *((name, _of_lock) for name in ("uv.lock", "poetry.lock", "pdm.lock")),
        ("Pipfile.lock", _of_pipfile_lock),
        *((name, _of_pylock) for name in sorted(locks, key=len)),
    ):
        if name.partition("/")[0] in names:
            yield folder / name, read


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _of_lines(path: Path, follow: bool = True) -> Iterator[str]:
    """A requirements file, or a conda environment, which has one after each dash."""
    for line in read_small_file(path).replace("\xa0", " ").split("\n"):
        included = re.match(r"\s*(?:- +)?(?:-[rc]|--requirement|--constraint)[ =]*(\S+)", line)
        if not included:
            yield line.strip("-'\" \t").partition(" --")[0]
        elif follow and os.path.isfile(path.parent / included[1]):
            yield from _of_lines(path.parent / included[1], follow=False)


def _of_pyproject(path: Path) -> Iterator[str]:
    document = read_toml(path)
    project, poetry = _table(document, "project"), _table(_table(document, "tool"), "poetry")
    groups = [
        project.get("dependencies"),
        *_table(project, "optional-dependencies").values(),
        *_table(document, "dependency-groups").values(),
    ]
    for group in groups:
        yield from map(str, group if isinstance(group, list) else ())
    for owner in (poetry, *_table(poetry, "group").values()):
        yield from _of_table(_table(owner, "dependencies"))


def _of_pipfile(path: Path) -> Iterator[str]:
    return _of_table(_table(read_toml(path), "packages"))


def _of_table(packages: dict[str, Any]) -> Iterator[str]:
    for name, value in packages.items():
        for choice in value if isinstance(value, list) else [value]:
            yield f"{name} {choice.get('version', '') if isinstance(choice, dict) else choice}"


def _of_setup(path: Path) -> Iterator[str]:
    """Only names with a release: a bare one may be a keyword or the name of an extra."""
    pinned = rf"""(?im)^[^#\n]*?(?:^|["'=\s])({_PACKAGE}(?:\[[\w,-]*\])? *[<>=~]=? *\d[^"'\n]*)"""
    lines = re.sub(r"""["'], *(?=["'])""", "\n", read_small_file(path))
    return (match[1] for match in re.finditer(pinned, lines))


def _of_lock(path: Path) -> Iterator[str]:
    text = read_small_file(path, _MAX_LOCK_BYTES)
    return map("==".join, re.findall(r'(?m)^name = "(.+)"\nversion = "(.+)"', text))


def _of_pipfile_lock(path: Path) -> Iterator[str]:
    try:
        document = json.loads(read_small_file(path, _MAX_LOCK_BYTES))
    except (ValueError, RecursionError):
        document = None
    return _of_table(_table(document, "default"))


def _of_pylock(path: Path) -> Iterator[str]:
    """Any tool may write it, and so with its keys in any order."""
    import tomllib

    try:
        packages = tomllib.loads(read_small_file(path, _MAX_LOCK_BYTES)).get("packages")
    except (ValueError, RecursionError):
        return
    for package in packages if isinstance(packages, list) else ():
        if isinstance(package, dict):
            yield f"{package.get('name')}=={package.get('version', '')}"


def _table(owner: object, key: str) -> dict[str, Any]:
    value = owner.get(key) if isinstance(owner, dict) else None
    return value if isinstance(value, dict) else {}


def _parse_all(lines: Iterable[str]) -> list[Requirement]:
    matches = (re.match(_REQUIREMENT, line) for line in lines)
    return [_parse(match) for match in matches if match]


def _parse(match: re.Match[str]) -> Requirement:
    """In the spellings of pip, conda and Poetry, to the minor release."""
    package = "tf-keras" if match[1] else "keras" if match[2] else "tensorflow"
    if "|" in match[4]:
        return Requirement(package)
    floors, ceilings = [(0, 0)], []
    without_build = re.sub(r"(?<=[\d*])=\w.*", "", match[4])
    for operator, major, minor, patch in re.findall(_CLAUSE, without_build):
        release = (int(major), int(minor or 0))
        if operator not in ("<", "<=", "!="):
            floors.append(release)
        if operator == "<" and not patch.strip("0"):
            ceilings.append(
                (release[0], release[1] - 1) if release[1] else (release[0] - 1, ANY_MINOR)
            )
        elif operator == "^" or (operator == "~=" and not patch):
            ceilings.append((release[0], ANY_MINOR))
        elif operator not in (">", ">=", "!="):
            ceilings.append(release if minor or operator == "<=" else (release[0], ANY_MINOR))
    return Requirement(package, max(floors), min(ceilings, default=None))
