"""Settings in JSON, YAML, TOML and INI files."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from kerlint.model.unknown import UNKNOWN, Maybe

from ...python import limits
from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import Arguments, Value
from ...python.values.constants import attempt
from ...python.values.dicts import DictValue
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownValue
from ..arrays.arguments import family
from ..registry import handler
from .access import DataAccess, OpenFile
from .paths import FileText

_TRUTHS = dict.fromkeys(("1", "yes", "true", "on"), True) | dict.fromkeys(
    ("0", "no", "false", "off"), False
)


def read_document(vm: Runtime, path: object, language: str) -> Any:
    """`None` if the file is empty or not known."""
    from kerlint.workspace.data.configs import read_config

    return vm.service(DataAccess).read(path, read_config, language)


def as_value(vm: Runtime, data: object, mapping: Callable[..., object] = DictValue) -> object:
    """A fresh copy, which the program may change."""
    vm.spend(isinstance(data, (dict, list)))
    if isinstance(data, dict):
        entries = {key: as_value(vm, each, mapping) for key, each in data.items()}
        plain = all(isinstance(key, str | int | float | None) for key in entries)
        return mapping(vm, entries) if plain else UnknownValue()
    if isinstance(data, list):
        return ListValue(vm, tuple(as_value(vm, each, mapping) for each in data))
    if isinstance(data, int) and data.bit_length() > limits.INT_BITS:
        return UnknownValue(harmless=True)
    if isinstance(data, str) and len(data) > limits.STRING_LENGTH:
        return UnknownValue(harmless=True)
    return data if isinstance(data, str | int | float | None) else UnknownValue(harmless=True)


@family("", {
    "json.load json.loads": "json",
    "yaml.safe_load yaml.load yaml.full_load": "yaml",
    "tomllib.load tomllib.loads tomli.load tomli.loads toml.loads": "toml",
})  # fmt: skip
def _parse(language: str, vm: Runtime, given: Arguments) -> object:
    source = given.get(0, "stream", given.get(None, "fp"))
    hook = given.get(None, "object_hook")
    others = [
        *given.positional[1:],
        *(v for k, v in given.keywords.items() if k not in ("stream", "fp", "object_hook")),
    ]

    def mapping(vm: Runtime, entries: dict[object, object]) -> object:
        return DictValue(vm, entries) if hook is None else vm.invoke(hook, DictValue(vm, entries))

    # The base loader leaves every value as text, and other hooks may make anything of it.
    usual = all(
        str(getattr(each, "name", "")).endswith(("SafeLoader", "FullLoader", "yaml.Loader"))
        for each in others
    )
    if not (usual and given.complete and isinstance(source, (OpenFile, FileText))):
        vm.escape(given.values)
        return UnknownValue(harmless=True)
    document = read_document(vm, source.path if isinstance(source, FileText) else source, language)
    return UnknownValue(harmless=True) if document is None else as_value(vm, document, mapping)


@handler("toml.load")
def _load_toml(vm: Runtime, given: Arguments) -> object:
    document = read_document(vm, given.get(0, "f"), "toml") if len(given.values) == 1 else None
    return UnknownValue(harmless=True) if document is None else as_value(vm, document)


class _Section(Value):
    def __init__(self, parser: _ConfigParser, name: str) -> None:
        self._parser, self._name = parser, name

    def parts(self) -> tuple[object, ...]:
        return (self._parser,)

    def item(self, vm: Runtime, key: object) -> object:
        return self._parser.do_get(vm, self._name, key)

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        self._parser.taint(vm)

    def attribute(self, vm: Runtime, name: str) -> object:
        from ...python.values.functions import Bound

        if name not in ("get", "getint", "getfloat", "getboolean"):
            self._parser.taint(vm)
            return UnknownValue(harmless=True)
        return Bound(self._parser.attribute(vm, name), (self._name,), {}, True)

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return UNKNOWN


class _ConfigParser(Value):
    def __init__(self, vm: Runtime) -> None:
        self._state = vm.heap.store(sections=DictValue(vm))

    def taint(self, vm: Runtime) -> None:
        vm.heap.write(self._state, "sections", UnknownValue(harmless=True))

    def attribute(self, vm: Runtime, name: str) -> object:
        found = super().attribute(vm, name)
        if found is MISSING:
            self.taint(vm)
        return found

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        self.taint(vm)

    def item(self, vm: Runtime, key: object) -> object:
        return _Section(self, key) if isinstance(key, str) else UnknownValue(harmless=True)

    def do_read(self, vm: Runtime, filenames: object, encoding: object = None) -> object:
        before = self._state["sections"]
        first = isinstance(before, DictValue) and not before.entries.known
        document = read_document(vm, filenames, "ini") if first else None
        sections = UnknownValue(harmless=True) if document is None else as_value(vm, document)
        vm.heap.write(self._state, "sections", sections)
        return UnknownValue(harmless=True)

    def do_read_file(self, vm: Runtime, f: object) -> object:
        return self.do_read(vm, f)

    def do_get(
        self,
        vm: Runtime,
        section: object,
        option: object,
        *default: object,
        fallback: object = None,
    ) -> object:
        sections = self._state["sections"]
        if not (
            isinstance(sections, DictValue) and isinstance(section, str) and isinstance(option, str)
        ):
            return UnknownValue(harmless=True)
        options = sections.entries.known.get(section)
        text = options.entries.known.get(option.lower()) if isinstance(options, DictValue) else None
        return text if isinstance(text, str) and "%" not in text else UnknownValue(harmless=True)

    def do_getint(self, vm: Runtime, *key: object, fallback: object = None) -> object:
        return self._converted(vm, int, key)

    def do_getfloat(self, vm: Runtime, *key: object, fallback: object = None) -> object:
        return self._converted(vm, float, key)

    def do_getboolean(self, vm: Runtime, *key: object, fallback: object = None) -> object:
        return self._converted(vm, lambda text: _TRUTHS[text.lower()], key)

    def _converted(
        self, vm: Runtime, convert: Callable[[str], object], key: tuple[object, ...]
    ) -> object:
        text = self.do_get(vm, *key[:2]) if len(key) > 1 else None
        return attempt(convert, text) if isinstance(text, str) else UnknownValue(harmless=True)


@handler("configparser.ConfigParser", "configparser.RawConfigParser")
def _config_parser(vm: Runtime, given: Arguments) -> object:
    return _ConfigParser(vm) if given.complete and not given.values else UnknownValue(harmless=True)
