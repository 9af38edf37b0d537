"""The strings that file names end in, and the calls that save or load under them."""

import ast
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal, TypeAlias

from kerlint.frontends.source.syntax.bindings import last_name
from kerlint.frontends.source.syntax.document import Document
from kerlint.model.finding import Edit
from kerlint.model.lazy import lazy

from .editor import Editor, require

String: TypeAlias = ast.Constant | ast.JoinedStr
Role: TypeAlias = Literal["saves model", "saves weights", "loads model", "loads weights", "fetches"]

_ROLES: dict[str | None, Role] = {
    "save": "saves model",
    "save_model": "saves model",
    "ModelCheckpoint": "saves model",
    "save_weights": "saves weights",
    "load_model": "loads model",
    "load_weights": "loads weights",
    "get_file": "fetches",
    "urlretrieve": "fetches",
}
_SECOND_ARGUMENT = ("save_model", "urlretrieve")
_PATH_KEYWORDS = ("filepath", "fname", "filename")
_PASS_THE_END_ON = (
    "join",
    "joinpath",
    "Path",
    "str",
    "abspath",
    "expanduser",
    "normpath",
    "fspath",
)
_PLACEHOLDER = r"\{[^{}]*\}|%[\d.]*[sdf]"
_DEEPEST = 12  # variables and calls between a string and its use


class FileNames:
    def __init__(self, document: Document) -> None:
        self.editor = Editor(document)
        self.outline = self.editor.outline
        self.ending_in = cache(self._ending_in)

    def _ending_in(self, ending: str) -> list[String]:
        found = (node for node in self.outline.nodes if isinstance(node, String))
        return [s for s in found if pattern(s).endswith(ending) and not self.outline.f_string(s)]

    @lazy
    def uses(self) -> list[tuple[Role, ast.Call, String]]:
        """Each string that ends the name given to a save or a load."""
        return [
            (role, call, string)
            for call in self.editor.flow.calls
            if (role := _role(call)) and (path := _path_argument(call)) and not self._is_own(call)
            for string in self.endings(path)
        ]

    def endings(self, node: ast.expr) -> list[String]:
        """The strings of this file that the value of an expression may end in."""
        return [each for each in self.trail(node) if isinstance(each, String) and pattern(each)]

    def trail(self, node: ast.expr) -> list[ast.expr]:
        """The expression, and each that hands the end of its value on to it."""
        trail, latest = {node: None}, [node]
        for _ in range(_DEEPEST):
            latest = [each for last in latest for each in self._sources(last) if each not in trail]
            trail |= dict.fromkeys(latest)
        return list(trail)

    def with_ending(self, string: String, old: str, new: str) -> Edit:
        text, end = self.outline.text(string), self.outline.end(string)
        quotes = 3 if text.endswith(text[-1] * 3) else 1
        written = text[:-quotes].rstrip("/")
        require(written.endswith(old))
        start = self.outline.start(string) + len(written) - len(old)
        return self.editor.edit(string, start, end - quotes, new)

    def _sources(self, node: ast.expr) -> Iterator[ast.expr]:
        if isinstance(node, ast.JoinedStr):
            yield from (e.value for e in node.values[-1:] if isinstance(e, ast.FormattedValue))
        elif isinstance(node, ast.BinOp):
            yield node.left if isinstance(node.op, ast.Mod) else node.right
        elif isinstance(node, ast.Call):
            yield from self._results(node)
        else:
            yield from (e for e in self.editor.flow.sources(node) if isinstance(e, ast.expr))

    def _is_own(self, call: ast.Call) -> bool:
        """An agent's own `save` may well save weights. What it does is read from its body."""
        return any(
            isinstance(each, ast.FunctionDef)
            and each is not self.editor.flow.function(call)
            and isinstance(self.outline.parent(each), ast.ClassDef)
            == isinstance(call.func, ast.Attribute)
            for each in self.editor.bindings.bound[last_name(call.func) or ""]
        )

    def _results(self, call: ast.Call) -> Iterator[ast.expr]:
        name = last_name(call.func)
        if name == "format" and isinstance(call.func, ast.Attribute):
            yield call.func.value
        elif name in _PASS_THE_END_ON and call.args:
            last = call.args[-1]
            yield last.elts[-1] if isinstance(last, ast.List) and last.elts else last
        for function in self.editor.bindings.bound[name or ""]:
            for node in ast.walk(function):
                if isinstance(node, ast.Return) and node.value:
                    yield node.value


def pattern(string: String) -> str:
    """The path that a string gives, with "*" for what is filled in."""
    parts = string.values if isinstance(string, ast.JoinedStr) else [string]
    texts = [each.value if isinstance(each, ast.Constant) else "*" for each in parts]
    return as_pattern("".join(text for text in texts if isinstance(text, str)))


def as_pattern(path: str) -> str:
    path = re.sub(_PLACEHOLDER, "*", path).replace("\\", "/").replace("[", "[[]")
    return path and posixpath.normpath(path)


def may_name(written: str, path: str) -> bool:
    """Whether a string, which may be only the end of a path, fits one. Both are patterns."""
    parts, whole = [part for part in written.split("/") if part], path.split("/")
    if len(parts) > len(whole) and not path.startswith("*"):
        return False
    pairs = zip(reversed(parts), reversed(whole), strict=False)
    return all(fnmatchcase(one, other) or fnmatchcase(other, one) for one, other in pairs)


def _role(call: ast.Call) -> Role | None:
    role = _ROLES.get(last_name(call.func))
    flags = [each.value for each in call.keywords if each.arg == "save_weights_only"]
    return "saves weights" if role and any(getattr(f, "value", True) for f in flags) else role


def _path_argument(call: ast.Call) -> ast.expr | None:
    by_keyword = [each.value for each in call.keywords if each.arg in _PATH_KEYWORDS]
    position = int(last_name(call.func) in _SECOND_ARGUMENT)
    return next(iter([*by_keyword, *call.args[position:]]), None)
