"""astroid's nodes from Python's. The only place where astroid builds a tree, and it never infers.

`astroid.parse` and inference read and import the libraries that a program uses, which takes
seconds for TensorFlow; `TreeRebuilder` only converts the tree that it is given.
"""

from __future__ import annotations

import ast
from typing import Any

from astroid import nodes
from astroid.manager import AstroidManager
from astroid.rebuilder import TreeRebuilder

from kerlint.model.lazy import lazy


class FunctionDef(nodes.FunctionDef):
    """Its body is converted when first read: most of an imported module never is."""

    pending: tuple[_Rebuilder, list[ast.stmt]]
    yields = False  # known once the body is

    @lazy
    def body(self) -> list[nodes.NodeNG]:
        rebuilder, statements = self.pending
        before = rebuilder.yields
        body = [rebuilder.visit(each, self) for each in statements]
        self.yields = rebuilder.yields > before
        del self.pending
        return body


def rebuild(tree: ast.Module, path: str) -> nodes.Module:
    return _Rebuilder().visit_module(tree, "", path, package=False)


class _Rebuilder(TreeRebuilder):
    """Nine nodes in ten are of a few kinds. These are made without what inference would need."""

    def __init__(self) -> None:
        super().__init__(AstroidManager())
        self.yields = 0

    def visit_functiondef(self, node: Any, parent: nodes.NodeNG) -> nodes.FunctionDef:
        statements, node.body = node.body, []
        function: Any = super().visit_functiondef(node, parent)
        function.__class__, function.pending = FunctionDef, (self, statements)
        del function.body
        return function  # type: ignore[no-any-return]

    def visit_yield(self, node: ast.Yield, parent: nodes.NodeNG) -> nodes.NodeNG:
        self.yields += 1
        return super().visit_yield(node, parent)

    def visit_yieldfrom(self, node: ast.YieldFrom, parent: nodes.NodeNG) -> nodes.NodeNG:
        self.yields += 1
        return super().visit_yieldfrom(node, parent)

    def visit(self, node: Any, parent: nodes.NodeNG) -> Any:
        kind = _PLAIN.get(type(node))
        if kind is None:
            return None if node is None else super().visit(node, parent)
        new: Any = object.__new__(kind[type(node.ctx)] if type(kind) is dict else kind)
        new.lineno, new.end_lineno = node.lineno, node.end_lineno
        new.col_offset, new.end_col_offset = node.col_offset, node.end_col_offset
        new.parent, new.position = parent, None
        if kind is _NAMES:
            new.name = node.id
        elif kind is nodes.Const:
            new.value, new.kind = node.value, node.kind
        elif kind is _ATTRIBUTES:
            new.attrname, new.expr = node.attr, self.visit(node.value, new)
        elif kind is nodes.Call:
            new.func = self.visit(node.func, new)
            new.args, new.keywords = self._all(node.args, new), self._all(node.keywords, new)
        elif kind is nodes.Keyword:
            new.arg, new.value = node.arg, self.visit(node.value, new)
        elif kind is nodes.Assign:
            new.targets, new.value = self._all(node.targets, new), self.visit(node.value, new)
            new.type_annotation = None
        elif kind is nodes.AssignName:
            new.name = node.arg
        else:
            new.value = self.visit(node.value, new)
        return new

    def _all(self, children: list[Any], parent: nodes.NodeNG) -> list[nodes.NodeNG]:
        converted = []
        for child in children:
            converted.append(self.visit(child, parent))
        return converted


_NAMES = {ast.Load: nodes.Name, ast.Store: nodes.AssignName, ast.Del: nodes.DelName}
_ATTRIBUTES = {ast.Load: nodes.Attribute, ast.Store: nodes.AssignAttr, ast.Del: nodes.DelAttr}
_PLAIN: dict[type, Any] = {
    ast.Name: _NAMES,
    ast.Constant: nodes.Const,
    ast.Attribute: _ATTRIBUTES,
    ast.Call: nodes.Call,
    ast.keyword: nodes.Keyword,
    ast.Assign: nodes.Assign,
    ast.arg: nodes.AssignName,
    ast.Expr: nodes.Expr,
    ast.Return: nodes.Return,
}
