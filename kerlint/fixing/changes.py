"""The edits for each kind of change within one file."""

import ast
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from kerlint.frontends.source.syntax.bindings import last_name, variable
from kerlint.frontends.source.syntax.outline import Placed
from kerlint.model import changes
from kerlint.model.changes import Remedy
from kerlint.model.finding import Edit, Fix
from kerlint.model.span import Span

from .doubts import may_change_meaning
from .editor import Editor, Unfixable, arguments, expect, require
from .edits import as_fix
from .imports import move_imports
from .templates import Filler, is_atom


def fix_for(remedy: Remedy, editor: Editor) -> Fix | None:
    """`None` if the code is not written in a way that every change suits."""
    try:
        edits = edits_for(remedy.changes, editor)
        doubts = [may_change_meaning(editor, each) for each in remedy.changes]
    except Unfixable:
        return None
    return as_fix(remedy.message, remedy.safe and not any(doubts), edits)


def edits_for(wanted: Iterable[changes.Change], editor: Editor) -> list[Edit]:
    edits, dropped = list[Edit](), dict[ast.Call, list[Placed]]()
    for change in wanted:
        if isinstance(change, changes.DropArgument):  # neighbours go together, and share a comma
            node, call = _argument(editor, change, change.keyword)
            dropped.setdefault(call, []).append(node)
        else:
            edits += _EDITS[type(change)](editor, change)
    for call, nodes in dropped.items():
        edits += editor.remove_items(call, arguments(call), nodes)
    return edits


def _name_argument(editor: Editor, change: changes.NameArgument) -> Iterator[Edit]:
    node, call = _argument(editor, change, change.old)
    require(all(keyword.arg != change.new for keyword in call.keywords))
    start = editor.extent(call, node)[0]
    if change.old is None:
        require(not any(isinstance(each, ast.Starred) for each in call.args))
        yield editor.insert(node, start, f"{change.new}=")
    else:
        yield editor.edit(node, start, start + len(change.old), change.new)


def _argument(
    editor: Editor, change: changes.Change, keyword: str | None
) -> tuple[Placed, ast.Call]:
    node = editor.node(change.at)
    call = expect(editor.outline.parent(node), ast.Call)
    require(node in arguments(call) and getattr(node, "arg", None) == keyword)
    return node, call


def _add_argument(editor: Editor, change: changes.AddArgument) -> Iterator[Edit]:
    call = expect(editor.node(change.at), ast.Call)
    require(all(keyword.arg not in (change.keyword, None) for keyword in call.keywords))
    filler = Filler(editor, call)
    text = f"{change.keyword}={filler.fill(change.template)}"
    if given := arguments(call):
        yield editor.insert(call, editor.extent(call, given[-1])[1], f", {text}")
    else:
        yield editor.insert(call, editor.outline.end(call) - 1, text)
    yield from filler.imports


def _rewrite(editor: Editor, change: changes.Rewrite) -> Iterator[Edit]:
    node = editor.value(change.at)
    filler = Filler(editor, node, change.parts)
    before, it, after = change.template.partition("{it}")
    if it:
        if before == "(" and after.startswith(",") and _is_in_brackets(editor, change.at):
            before, after = "", after[:-1]  # as in `shape=(784)`
        elif not is_atom(node) and not after.startswith((")", "]", ",")):
            before, after = f"{before}(", f"){after}"
        yield editor.insert(node, editor.outline.start(node), filler.fill(before))
        yield editor.insert(node, editor.outline.end(node), filler.fill(after))
    else:
        yield editor.replace(node, filler.fill(change.template))
    yield from filler.imports


def _is_in_brackets(editor: Editor, argument: Span) -> bool:
    node = editor.node(argument)
    call = expect(editor.outline.parent(node), ast.Call)
    return editor.extent(call, node)[1] > editor.outline.end(editor.value(argument))


def _substitute(editor: Editor, change: changes.Substitute) -> Iterator[Edit]:
    node = editor.value(change.at)
    holders: list[ast.AST] = [node]
    if name := variable(node):
        readers, bound = editor.bindings.read[name], editor.bindings.bound[name]
        if change.shared:
            holders = editor.flow.origins(node)
        elif len(readers) == len(bound) == 1:
            holders = [editor.bindings.value(bound[0]) or node]
    words = ([each for each in ast.walk(holder) if _holds(each, change)] for holder in holders)
    found = list(filter(None, words))
    require(found and all(len(each) == 1 for each in found))
    for [word] in found:
        yield from _substitute_word(editor, word, change)


def _substitute_word(editor: Editor, word: ast.AST, change: changes.Substitute) -> Iterator[Edit]:
    if isinstance(word, ast.Attribute):
        yield editor.rename_attribute(word, change.new)
    elif isinstance(word, ast.Name):
        module = (editor.bindings.library_name(word.id) or "").rpartition(".")[0]
        require(module)
        yield from _replace_by_name(editor, word, f"{module}.{change.new}")
    else:
        string = editor.outline.f_string(word) or expect(word, ast.Constant)
        text = editor.outline.text(string)
        require(text.count(change.old) == 1)
        start = editor.outline.start(string) + text.index(change.old)
        yield editor.edit(string, start, start + len(change.old), change.new)


def _holds(node: ast.AST, change: changes.Substitute) -> bool:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return change.old in node.value if change.within else change.old == node.value
    return not change.within and last_name(node) == change.old


def _respell(editor: Editor, change: changes.Respell) -> Iterator[Edit]:
    outline, name = editor.outline, editor.value(change.at)
    whole = isinstance(name, ast.Constant) and name.value
    for string in outline.nodes if whole else ast.walk(name):
        if not isinstance(string, ast.Constant) or change.old not in str(string.value):
            continue
        require(not outline.f_string(string))
        if not whole or string.value == whole:
            yield editor.replace(string, outline.text(string).replace(change.old, change.new))


def _rename_attribute(editor: Editor, change: changes.RenameAttribute) -> Iterator[Edit]:
    attribute = expect(_callee(editor.node(change.at)), ast.Attribute)
    require(attribute.attr == change.old)
    if variable(attribute.value) == "self":  # its own `fit` may be built on `fit_generator`
        require(not any(isinstance(b, ast.FunctionDef) for b in editor.bindings.bound[change.new]))
    yield editor.rename_attribute(attribute, change.new)


def _replace_name(editor: Editor, change: changes.ReplaceName) -> Iterator[Edit]:
    root = node = _callee(editor.node(change.at))
    while isinstance(root, ast.Attribute):
        root = root.value
    # Unless it is set once, as by `K = keras.backend`, a variable may hold something else later.
    bindings = editor.bindings
    variables = [
        b for b in bindings.bound[expect(root, ast.Name).id] if not isinstance(b, ast.alias)
    ]
    values = list(map(bindings.value, variables))
    require(len(values) < 2 and all(isinstance(each, ast.Attribute) for each in values))
    yield from _replace_by_name(editor, node, change.new)


def _callee(node: Placed) -> Placed:
    return node.func if isinstance(node, ast.Call) else node


def _replace_by_name(editor: Editor, node: Placed, dotted: str) -> Iterator[Edit]:
    filler = Filler(editor, node)
    yield editor.replace(node, filler.spell(dotted))
    yield from filler.imports


def _rewrite_statement(editor: Editor, change: changes.RewriteStatement) -> Iterator[Edit]:
    outline = editor.outline
    statement = expect(outline.parent(editor.node(change.at)), ast.Expr)
    if not change.template:
        yield editor.remove_statement(statement)
        return
    indent = outline.indent(statement)
    rest = outline.cell(statement).code[outline.end(statement) :].lstrip(" \t")
    require(indent is not None and not rest.startswith(";"))
    filler = Filler(editor, statement, change.parts)
    template = change.template.replace("    ", "\t") if "\t" in str(indent) else change.template
    yield editor.replace(statement, filler.fill(template.replace("\n", f"\n{indent}")))
    yield from filler.imports


def _insert_statement(editor: Editor, change: changes.InsertStatement) -> Iterator[Edit]:
    statement = expect(editor.outline.statement(editor.node(change.at)), ast.Expr)
    filler = Filler(editor, statement)
    text = filler.fill(change.template)
    yield from filler.imports
    yield editor.insert_statement(statement, text)


def _insert_layer(editor: Editor, change: changes.InsertLayer) -> Iterator[Edit]:
    outline, layer = editor.outline, editor.node(change.at)
    filler, holder = Filler(editor, layer, change.parts), outline.parent(layer)
    new = filler.fill(change.template)
    yield from filler.imports
    if isinstance(holder, ast.List):
        indent = outline.indent(layer)
        gap = " " if indent is None else f"\n{indent}"
        yield editor.insert(layer, editor.extent(holder, layer)[0], f"{new},{gap}")
    else:
        add = expect(holder, ast.Call).func
        require(last_name(add) == "add")
        statement = expect(outline.parent(expect(holder, ast.Call)), ast.Expr)
        yield editor.insert_statement(statement, f"{outline.text(add)}({new})")


def _pass_result(editor: Editor, change: changes.PassResult) -> Iterator[Edit]:
    outline, bound = editor.outline, editor.bindings.bound
    call, taker = (expect(editor.node(at), ast.Call) for at in (change.at, change.taker))
    require(taker.args)
    given, made, taken = (
        expect(taker.args[0], ast.Name),
        outline.statement(call),
        outline.statement(taker),
    )
    block = outline.block(made)
    require(outline.parent(call) is made and taken in block[block.index(made) + 1 :])
    if isinstance(made, ast.Expr):
        name = given.id
        require([variable(each) for each in call.args] == [name])
        yield editor.insert(made, outline.start(made), f"{name} = ")
    else:
        name = expect(expect(made, ast.Assign).targets[0], ast.Name).id
        require(name != given.id)
        yield editor.replace(given, name)
    between = set(block[block.index(made) + 1 : block.index(taken)])
    require(all(between.isdisjoint(outline.around(each)) for each in bound[name]))


_EDITS: dict[type, Callable[[Editor, Any], Iterator[Edit]]] = {
    changes.NameArgument: _name_argument,
    changes.AddArgument: _add_argument,
    changes.Rewrite: _rewrite,
    changes.Substitute: _substitute,
    changes.Respell: _respell,
    changes.RenameAttribute: _rename_attribute,
    changes.ReplaceName: _replace_name,
    changes.MoveImports: move_imports,
    changes.RewriteStatement: _rewrite_statement,
    changes.InsertStatement: _insert_statement,
    changes.InsertLayer: _insert_layer,
    changes.PassResult: _pass_result,
}
