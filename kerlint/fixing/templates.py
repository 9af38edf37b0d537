"""Filling in the templates that `kerlint.model.changes` describes."""

import ast
import sys
from collections.abc import Sequence
from itertools import zip_longest
from string import Formatter

from kerlint.frontends.source.syntax.bindings import Import, bound_name
from kerlint.frontends.source.syntax.lexing import comments_in
from kerlint.frontends.source.syntax.outline import Placed
from kerlint.model.finding import Edit
from kerlint.model.span import Span

from .editor import Editor, Unfixable, expect, require

LIBRARIES = ("keras", "tensorflow")
_USUAL_ALIASES = {"tensorflow": "tf"}
_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Constant, ast.List)


class Filler:
    """Writes code that is to stand at `node`, and gathers the imports that this code needs."""

    def __init__(self, editor: Editor, node: Placed, parts: Sequence[Span] = ()) -> None:
        self._editor, self._node, self._parts = editor, node, parts
        self.imports: list[Edit] = []

    def fill(self, template: str) -> str:
        pieces = []
        parsed = list(Formatter().parse(template))
        for (text, field, _, _), following in zip_longest(parsed, parsed[1:]):
            pieces.append(text.replace('"', self._quote()))
            if field and field.isdigit():
                pieces.append(self._part(int(field), bool(following and following[0][:1] == ".")))
            elif field:
                pieces.append(self._field(field))
        return "".join(pieces)

    def spell(self, dotted: str) -> str:
        """Through the import that comes nearest to it, or else through a new one."""
        bindings = self._editor.bindings
        imports = list(bindings.imports_before(self._node))
        spellings = [
            name + dotted.removeprefix(path)
            for name in (bound_name(alias) for each in imports for alias in each.names)
            if (path := bindings.library_name(name)) and f"{dotted}.".startswith(f"{path}.")
        ]
        if spellings:
            return min(spellings, key=lambda each: each.count("."))
        for statement, name, path in _new_imports(dotted):
            if bindings.is_free(name):
                self.imports.append(self._editor.insert_statement(_anchor(imports), statement))
                return name + dotted.removeprefix(path)
        raise Unfixable

    def _part(self, index: int, before_a_dot: bool) -> str:
        part = self._editor.value(self._parts[index])
        text = self._editor.outline.text(part)
        require(not any(comments_in(text)))  # the original is removed, and they would be too
        return f"({text})" if before_a_dot and (not is_atom(part) or "\n" in text) else text

    def _field(self, field: str) -> str:
        editor = self._editor
        if field == "owner":
            method = expect(expect(editor.node(self._parts[0]), ast.Call).func, ast.Attribute)
            require(is_atom(method.value))
            return editor.outline.text(method.value)
        if "." in field:
            return self.spell(field)
        while not editor.bindings.is_free(field):
            field += "_"
        return field

    def _quote(self) -> str:
        """The one that the code uses more, unless that would end an f-string."""
        outline = self._editor.outline
        if f_string := outline.f_string(self._node):
            return "'" if outline.text(f_string).endswith('"') else '"'
        return max("\"'", key=outline.cell(self._node).code.count)


def is_atom(node: ast.AST) -> bool:
    """Whether an operator or a dot can follow it without brackets."""
    return isinstance(node, _ATOMS)


def _new_imports(dotted: str) -> list[tuple[str, str, str]]:
    """Best first: each statement, the name that it binds, and what that stands for."""
    root, module = dotted.partition(".")[0], dotted.rpartition(".")[0]
    parent, _, name = module.rpartition(".")
    choices = [(f"import {root}", root, root)]
    if alias := _USUAL_ALIASES.get(root):
        choices.insert(0, (f"import {root} as {alias}", alias, root))
    elif parent and name not in sys.stdlib_module_names:  # `random` would mislead
        choices.insert(0, (f"from {parent} import {name}", name, module))
    elif not parent:
        name = dotted.rpartition(".")[2]
        choices.append((f"from {root} import {name}", name, dotted))
    return choices


def _anchor(imports: Sequence[Import]) -> Import:
    """Where Keras is first imported: settings such as KERAS_BACKEND have been made by then."""
    for statement in imports:
        names = [alias.name for alias in statement.names]
        modules = [statement.module or ""] if isinstance(statement, ast.ImportFrom) else names
        if any(module.partition(".")[0] in LIBRARIES for module in modules):
            return statement
    return expect(
        next((each for each in imports if each.names[0].name == "*"), None), ast.ImportFrom
    )
