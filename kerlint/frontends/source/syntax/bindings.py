"""Where the names of a document are bound and read. Scopes are not told apart, to be safe."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from .outline import Outline, Placed

Import: TypeAlias = ast.Import | ast.ImportFrom


class Bindings:
    """By name; an attribute of `self` counts as the variable "self.name"."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self.bound: defaultdict[str, list[ast.AST]] = defaultdict(list)
        self.read: defaultdict[str, list[ast.expr]] = defaultdict(list)
        self.imports: list[Import] = []
        for node in outline.nodes:
            if isinstance(node, (ast.Name, ast.Attribute)) and (name := variable(node)):
                (self.read if isinstance(node.ctx, ast.Load) else self.bound)[name].append(node)
            elif isinstance(node, ast.alias):
                self.bound[bound_name(node)].append(node)
            elif isinstance(node, ast.arg):
                self.bound[node.arg].append(node)
            elif isinstance(node, Import):
                self.imports.append(node)
            elif isinstance(name := getattr(node, "name", None), str):  # def, class, except, case
                self.bound[name].append(node)
        self.imports.sort(key=outline.order)

    def is_free(self, name: str) -> bool:
        return not self.bound[name] and not self.read[name]

    def library_name(self, name: str) -> str | None:
        """The dotted name that it stands for, if nothing but imports of that bind it."""
        paths = {self._imported(each) for each in self.bound[name]}
        return paths.pop() if len(paths) == 1 else None

    def imports_before(self, node: Placed) -> Iterator[Import]:
        """Those that have surely run, and are in scope, when the node runs."""
        outline = self._outline
        holders = set(outline.around(node))
        for each in self.imports:
            if outline.order(each) < outline.order(node) and (
                isinstance(outline.parent(each), ast.Module)
                or not holders.isdisjoint(outline.block(each))
            ):
                yield each

    def value(self, binding: ast.AST) -> ast.expr | None:
        """What a plain assignment gives to its target."""
        holder = self._outline.parent(binding)
        return holder.value if isinstance(holder, (ast.Assign, ast.AnnAssign)) else None

    def depends_on_caller(self, node: ast.AST) -> bool:
        """Whether it reads a parameter, itself or through other variables."""
        pending, seen = [node], set[str]()
        while pending:
            names = {each.id for each in ast.walk(pending.pop()) if isinstance(each, ast.Name)}
            bindings = [each for name in names - seen for each in self.bound[name]]
            if any(isinstance(each, ast.arg) for each in bindings):
                return True
            seen |= names
            pending += filter(None, map(self.value, bindings))
        return False

    def _imported(self, binding: ast.AST) -> str | None:
        if not isinstance(binding, ast.alias):
            return None
        statement = self._outline.parent(binding)
        if isinstance(statement, ast.ImportFrom):
            return None if statement.level else f"{statement.module}.{binding.name}"
        return binding.name if binding.asname else bound_name(binding)


def variable(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"self.{node.attr}" if node.value.id == "self" else None
    return node.id if isinstance(node, ast.Name) else None


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def last_name(node: ast.AST) -> str | None:
    """Of a name or an attribute."""
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", None)
