"""Settings: options and keyword arguments, over `[tool.kerlint]`, over the defaults."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from kerlint.model.errors import KerlintError
from kerlint.model.finding import SEVERITIES, Severity
from kerlint.model.records import dataclass
from kerlint.runner import values
from kerlint.runner.patterns import anchored
from kerlint.workspace.files import Workspace
from kerlint.workspace.text import decode

FINDING_FORMATS = ("text", "full", "json", "github", "sarif", "gitlab")
MAX_SETTINGS_BYTES = 2**20


@dataclass(frozen=True, eq=False)
class Settings:
    """`None` stands for a setting that was not given.

    Each run has its own, so what is cached by them does not outlive the files it was read from.
    """

    root: str = "."  # the folder of pyproject.toml
    folders: tuple[str, ...] = ()  # those that were named, in which imports are looked for too
    format: str = "text"
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    extend_select: tuple[str, ...] = ()
    extend_ignore: tuple[str, ...] = ()
    per_file_ignores: tuple[tuple[str, tuple[str, ...]], ...] = ()
    exclude: tuple[str, ...] = ()
    extend_exclude: tuple[str, ...] = ()
    force_exclude: bool = False
    rules: str | None = None
    baseline: str | None = None
    unsafe_fixes: bool = False
    fail_on: Severity | None = None
    exit_zero: bool = False
    statistics: bool = False
    quiet: bool = False
    no_step: bool = False
    jobs: int | None = None
    no_cache: bool = False
    cache_dir: str | None = None
    keras_version: tuple[int, ...] | None = None  # (3,) or (2, 13)
    device_memory: int | None = None  # bytes
    host_memory: int | None = None
    batch_size: int | None = None
    device: Literal["gpu", "cpu"] = "gpu"
    no_data: bool = False
    data_roots: tuple[str, ...] = ()
    disable_noqa: bool = False  # no setting of kerlint's: flake8's option, handed on by the plugin

    @property
    def changes_the_rules(self) -> bool:
        """If not, a run in which no file mentions Keras has no need of the catalogue."""
        choices = (self.select, self.ignore, self.extend_select, self.extend_ignore)
        return any((*choices, self.per_file_ignores, self.rules))

    def workspace(self, buffers: Mapping[str, str] = {}) -> Workspace:
        return Workspace(buffers, self.folders, None if self.no_data else self.data_roots)


_CHECKS: dict[str, Callable[[object], object]] = {
    "format": values.one_of(*FINDING_FORMATS, "html"),
    "select": values.selectors,
    "ignore": values.selectors,
    "extend_select": values.selectors,
    "extend_ignore": values.selectors,
    "per_file_ignores": values.ignores_by_pattern,
    "exclude": values.patterns,
    "extend_exclude": values.patterns,
    "force_exclude": values.flag,
    "rules": values.file_name,
    "baseline": values.file_name,
    "unsafe_fixes": values.flag,
    "fail_on": values.one_of(*SEVERITIES),
    "exit_zero": values.flag,
    "statistics": values.flag,
    "quiet": values.flag,
    "no_step": values.flag,
    "jobs": values.job_count,
    "no_cache": values.flag,
    "cache_dir": lambda given: os.path.expanduser(values.file_name(given)),
    "keras_version": values.keras_version,
    "device_memory": values.device_size,
    "host_memory": values.size,
    "batch_size": values.positive,
    "device": values.one_of("gpu", "cpu"),
    "no_data": values.flag,
    "data_roots": lambda given: tuple(map(values.file_name, values.patterns(given))),
}


def load_settings(given: Mapping[str, object], paths: Iterable[str] = ()) -> Settings:
    """The settings for work on `paths`. A value of `None` in `given` counts as not given."""
    paths = list(paths)
    chosen: dict[str, Any] = {"folders": tuple(map(os.path.abspath, filter(os.path.isdir, paths)))}
    if project := _find_project(paths):
        file, table = project
        chosen |= _checked(table, f"{os.path.relpath(file)}: [tool.kerlint] ")
        _anchor_patterns(chosen, str(file.parent))
        chosen["root"] = str(file.parent)
        for name in {"rules", "baseline", "cache_dir"} & set(chosen):
            chosen[name] = os.path.relpath(file.parent / chosen[name])
    options = _checked(given, "")
    _anchor_patterns(options, ".")
    for name, value in options.items():
        chosen[name] = (*chosen.get(name, ()), *value) if name.startswith("extend_") else value
    return Settings(**chosen)


def read_small_file(path: str | Path, limit: int = MAX_SETTINGS_BYTES) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise KerlintError(f"{path}: {error.strerror}") from error
    if len(data) > limit:
        raise KerlintError(f"{path}: larger than the limit of {limit >> 20} MiB")
    return decode(data)


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    name = os.path.relpath(path)
    text = read_small_file(name)
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:  # perhaps pasted from a web page
            return tomllib.loads(text.replace("\xa0", " "))
    except RecursionError:
        raise KerlintError(f"{name}: nested too deeply") from None
    except ValueError as error:
        raise KerlintError(f"{name}: not valid TOML: {error}") from error


def folders_up(start: Path) -> list[Path]:
    """From a folder up to the root of its repository, or of the file system."""
    folders = []
    for folder in (start, *start.parents):
        folders.append(folder)
        if os.path.exists(folder / ".git"):
            break
    return folders


def _find_project(paths: Iterable[str]) -> tuple[Path, Mapping[str, object]] | None:
    """The nearest `[tool.kerlint]` above all the paths, or else above the working directory."""
    try:
        common = Path(os.path.commonpath([os.path.abspath(path) for path in paths]))
    except ValueError:  # no paths, or paths on several drives
        common = Path.cwd()
    for folder in dict.fromkeys([*folders_up(common), *folders_up(Path.cwd())]):
        file = folder / "pyproject.toml"
        if not os.path.isfile(file) or "kerlint" not in read_small_file(file):
            continue
        tools = read_toml(file).get("tool")
        if isinstance(tools, dict) and "kerlint" in tools:
            if not isinstance(tools["kerlint"], dict):
                raise KerlintError(f"{os.path.relpath(file)}: tool.kerlint must be a table")
            return file, tools["kerlint"]
    return None


def _checked(table: Mapping[str, object], where: str) -> dict[str, Any]:
    checked = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in _CHECKS:
            known = [each.replace("_", "-") if where else each for each in _CHECKS]
            raise KerlintError(f"{where}unknown setting {key!r}{values.did_you_mean(key, known)}")
        if value is not None:
            try:
                checked[name] = _CHECKS[name](value)
            except KerlintError as error:
                raise KerlintError(f"{where}{name.replace('_', '-')}: {error}") from error
    return checked


def _anchor_patterns(chosen: dict[str, Any], folder: str) -> None:
    for name in {"exclude", "extend_exclude"} & set(chosen):
        chosen[name] = tuple(anchored(pattern, folder) for pattern in chosen[name])
    if roots := chosen.get("data_roots"):
        paths = (os.path.join(folder, os.path.expanduser(root)) for root in roots)
        chosen["data_roots"] = tuple(map(os.path.abspath, paths))
    if pairs := chosen.get("per_file_ignores"):
        chosen["per_file_ignores"] = tuple((anchored(at, folder), rules) for at, rules in pairs)
