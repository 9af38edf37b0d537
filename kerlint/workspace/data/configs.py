"""Configuration files, as dicts, lists and scalars."""

from __future__ import annotations

from typing import Any

from kerlint.workspace.data import Unread
from kerlint.workspace.files import Workspace

MOST_BYTES = 256 * 2**10
MOST_VALUES = 20_000
MOST_DEPTH = 20


def read_config(workspace: Workspace, path: str, language: str) -> Any:
    text = workspace.text(path, MOST_BYTES)
    if len(text) > MOST_BYTES:
        raise Unread(f"is larger than the limit of {MOST_BYTES >> 10} KiB")
    document = _PARSERS[language](text)
    pending = [(document, 0)]
    for value, depth in pending:
        if depth > MOST_DEPTH or len(pending) > MOST_VALUES:
            raise Unread(_TOO_MUCH)
        if isinstance(value, (dict, list)):
            parts = value.values() if isinstance(value, dict) else value
            pending += ((each, depth + 1) for each in parts)
    return document


_TOO_MUCH = f"has more than {MOST_VALUES:,} values or {MOST_DEPTH} levels"


def _json(text: str) -> Any:
    import json

    return json.loads(text)


def _toml(text: str) -> Any:
    import tomllib

    if any(line.count(".") > 1_000 and "," not in line for line in text.split("\n")):
        raise Unread(_TOO_MUCH)  # a dotted key costs the square of its length
    return tomllib.loads(text)


def _ini(text: str) -> Any:
    """The values as they are written, before interpolation."""
    import configparser

    if max(map(len, text.split("\n"))) > 2_000:  # a line costs the square of its length
        raise Unread("has a line that is too long")
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    return {name: dict(section) for name, section in parser.items()}


def _yaml(text: str) -> Any:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    # Aliases and depth are measured before anything is built from them.
    count, sizes, open_nodes = 0, dict[object, int](), list[tuple[object, int]]()
    for event in yaml.parse(text, loader):
        if getattr(event, "tag", None):
            raise Unread("has a YAML tag")
        count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            sizes[anchor] = count - start
        if count > 3 * MOST_VALUES or len(open_nodes) > MOST_DEPTH:
            raise Unread(_TOO_MUCH)
    return yaml.load(text, loader)


def _hydra(text: str) -> Any:
    if "@package" in text:
        raise Unread("moves its values to another package")
    return _yaml(text)


def _text(text: str) -> Any:
    if text.startswith("version https://git-lfs") or "\0" in text:
        raise Unread("holds no lines of text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


_PARSERS = {
    "json": _json, "toml": _toml, "ini": _ini, "yaml": _yaml, "hydra": _hydra, "text": _text,
}  # fmt: skip
