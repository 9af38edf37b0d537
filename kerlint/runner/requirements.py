"""What a project's files say of the releases of Keras and TensorFlow that it needs."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from kerlint.model.errors import KerlintError
from kerlint.model.records import dataclass
from kerlint.model.target import ANY_MINOR, Release
from kerlint.runner.settings import read_small_file, read_toml
from kerlint.workspace.files import Workspace

_MAX_LOCK_BYTES = 16 * 2**20
_MAY_HOLD_PINS = r"(?i).*requirements.*|(environment|conda|setup\.|pipfile).*|.*\.(toml|lock)"

_PACKAGE = (
    r"(?:(tf[-_.]keras)|(keras)(?:-gpu)?"
    r"|(tensorflow)(?:[-_](?:gpu|cpu|macos|intel|rocm|aarch64|base))?)(?![-\w.])"
)
_REQUIREMENT = rf"(?i)\s*(?:[\w-]+::)?{_PACKAGE}\s*(?:\[[^\]]*\])?([^;#@]*)"
_INSTALL = (
    r"(?m)^[ \t]*(?:[!%][ \t]*)?(?:sudo +)?(?:\S+ +-m +)?"
    r"(?:pip[\d.]*|uv|conda|(?:micro)?mamba) .*?\b(?:install|add) (.*)"
)


_OTHER_CLAUSE = r"(?:^|(?<=,))\s*([=^~]?)\s*(\d[\d.]*\*?)"
_RELEASES = [(major, minor) for major in range(5) for minor in (*range(40), ANY_MINOR)]


@dataclass(frozen=True)
class Requirement:
    package: str  # "keras", "tensorflow" or "tf-keras", whichever build of it was named
    lowest: Release = (0, 0)
    highest: Release | None = None


def requirements_in(workspace: Workspace, folder: Path) -> list[list[Requirement]]:
    """One list for each file that names any of the packages, the most telling file first."""
    found = []
    for path, read in _files_of(workspace, folder):
        try:
            if workspace.kind(workspace.opened_elsewhere(str(path))) == "file":
                found.append(_parse_all(read(path)))
        except KerlintError:  # not kerlint's file, so not for kerlint to refuse
            continue
    return [requirements for requirements in found if requirements]


def requirements_of_notebook(text: str) -> list[Requirement]:
    lines = re.sub(r"#.*", "", text.replace("\\\n", " "))
    commands = re.findall(_INSTALL, re.sub(r"&&|; +(?=pip|python|uv|conda)", "\n", lines))
    words = (word.strip("'\"") for command in commands for word in command.split())
    return _parse_all(words)


def _files_of(
    workspace: Workspace, folder: Path
) -> Iterator[tuple[Path, Callable[[Path], Iterable[str]]]]:
    names = workspace.names_like(_MAY_HOLD_PINS, str(folder))
    listed = [name for name in names if re.fullmatch(r"(?i).*requirements.*\.(txt|in)", name)]
    listed.sort(key=len)  # requirements.txt before requirements-docs.txt
    if "requirements" in names:
        inner = workspace.names_like(r".*\.(txt|in)", str(folder / "requirements"))
        listed += [f"requirements/{name}" for name in inner]
    listed += [name for name in names if re.fullmatch(r"(environment|conda).*\.ya?ml", name)]
    locks = [name for name in names if re.fullmatch(r"pylock(\.[^.]+)?\.toml", name)]
    readers: tuple[tuple[str, Callable[[Path], Iterable[str]]], ...] = (
        ("pyproject.toml", _of_pyproject),
        *((name, partial(_of_lines, workspace)) for name in listed),
        ("Pipfile", _of_pipfile),
        ("setup.cfg", _of_setup),
        ("setup.py", _of_setup),
        *((name, _of_lock) for name in ("uv.lock", "poetry.lock", "pdm.lock")),
        ("Pipfile.lock", _of_pipfile_lock),
        *((name, _of_pylock) for name in sorted(locks, key=len)),
    )
    for name, read in readers:
        if name.partition("/")[0] in names:
            yield folder / name, read


def _of_lines(workspace: Workspace, path: Path, follow: bool = True) -> Iterator[str]:
    """A requirements file, or a conda environment, which has one after each dash."""
    for line in read_small_file(path).replace("\xa0", " ").split("\n"):
        included = re.match(r"\s*(?:- +)?(?:-[rc]|--requirement|--constraint)[ =]*(\S+)", line)
        if not included:
            yield line.strip("-'\" \t").partition(" --")[0]
        elif follow:
            other = workspace.opened_elsewhere(os.path.abspath(path.parent / included[1]))
            if workspace.kind(other) == "file":
                yield from _of_lines(workspace, Path(other), follow=False)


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
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    text = re.sub(r"(?<=[\d*])=\w.*", "", match[4]).strip(" ()")  # without conda's build
    try:
        allowed = SpecifierSet(re.sub(_OTHER_CLAUSE, _as_pep_440, text), prereleases=True)
    except InvalidSpecifier:
        return Requirement(package)
    # A minor release is allowed if its first patch is, or a late one, or one that is named.
    named = [clause.version.removesuffix(".*") for clause in allowed]
    tried = [*named, *(f"{a}.{b}.{c}" for a, b in _RELEASES for c in (0, 99))]
    found = sorted(map(_release, allowed.filter(tried)))
    if not found:
        return Requirement(package)
    return Requirement(package, found[0], None if found[-1] >= _RELEASES[-1] else found[-1])


def _as_pep_440(clause: re.Match[str]) -> str:
    """Poetry's `^2.4` and `~2.4`, and conda's `=2.4` and `2.4`."""
    operator, version = clause[1], clause[2].removesuffix(".*")
    series = ".".join(version.split(".")[: 1 if operator == "^" else 2])
    return f">={version},=={series}.*" if operator in ("^", "~") else f"=={version}.*"


def _release(version: str) -> Release:
    from packaging.version import Version

    return (parsed := Version(version)).major, parsed.minor
