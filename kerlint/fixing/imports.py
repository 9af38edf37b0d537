"""Moving imports. Each goes on binding its old name, which other modules may take from this one."""

import ast
from collections.abc import Iterator, Mapping

from kerlint.frontends.source.syntax.bindings import bound_name
from kerlint.model.changes import MoveImports
from kerlint.model.finding import Edit

from .editor import Editor, expect, require


def move_imports(editor: Editor, change: MoveImports) -> Iterator[Edit]:
    statement, homes = editor.node(change.at), dict(change.homes)
    if isinstance(statement, ast.Import):
        for alias in statement.names:
            if alias.name in homes:
                yield _move_module(editor, alias, homes[alias.name])
        return
    statement = expect(statement, ast.ImportFrom)
    if statement.names[0].name == "*":
        homes = {"*": f"{homes[statement.module]}.*"} if statement.module in homes else {}
    unused = [
        alias
        for alias in statement.names
        if alias.name in change.drop_if_unused and not editor.bindings.read[bound_name(alias)]
    ]
    yield from _move_names(editor, statement, homes, unused)


def _move_module(editor: Editor, alias: ast.alias, new: str) -> Edit:
    """Without `as`, the statement binds the root, and the uses spell out the rest."""
    root = bound_name(alias)
    kept = alias.asname or new.partition(".")[0] == root
    start = editor.outline.start(alias)
    require(editor.outline.text(alias).startswith(alias.name))
    return editor.edit(alias, start, start + len(alias.name), new if kept else root)


def _move_names(
    editor: Editor, statement: ast.ImportFrom, homes: Mapping[str, str], unused: list[ast.alias]
) -> Iterator[Edit]:
    old = statement.module or ""
    by_module: dict[str, dict[ast.alias, str]] = {}
    for alias in statement.names:
        if alias not in unused:
            module, _, name = homes.get(alias.name, f"{old}.{alias.name}").rpartition(".")
            by_module.setdefault(module, {})[alias] = _as_bound(name, alias)
    if not by_module:
        yield editor.remove_statement(statement)
        return
    staying = max(by_module, key=lambda module: (module == old, len(by_module[module])))
    kept = by_module.pop(staying)
    for module, names in by_module.items():
        listed = ", ".join(names.values())
        yield editor.insert_statement(statement, f"from {module} import {listed}")
    if staying != old:
        require(old in editor.outline.text(statement))
        start = editor.outline.start(statement) + editor.outline.text(statement).index(old)
        yield editor.edit(statement, start, start + len(old), staying)
    for alias, text in kept.items():
        if text != _as_bound(alias.name, alias):
            yield editor.replace(alias, text)
    leaving = [alias for alias in statement.names if alias not in kept]
    yield from editor.remove_items(statement, statement.names, leaving)


def _as_bound(name: str, alias: ast.alias) -> str:
    return name if name == bound_name(alias) else f"{name} as {bound_name(alias)}"
