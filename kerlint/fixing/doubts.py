"""What the text shows of a change, beyond the runs of the line that the rule has seen."""

import ast

from kerlint.frontends.source.syntax.bindings import variable
from kerlint.model import changes

from .editor import Editor, expect, require
from .templates import LIBRARIES


def may_change_meaning(editor: Editor, change: changes.Change) -> bool:
    """If so the fix is unsafe. Raises `Unfixable` if it may well break what works."""
    node = editor.node(change.at)
    match change:
        case changes.MoveImports():  # a larger module may hide names of the file's own
            return editor.outline.text(node).endswith("*")
        case changes.Rewrite(by_value=True):
            return editor.bindings.depends_on_caller(editor.value(change.at))
        case changes.Substitute(shared=True):
            name = variable(value := editor.value(change.at)) or ""
            origins = editor.flow.origins(value)
            return len(editor.bindings.read[name]) > 1 or ast.arg in map(type, origins)
        case changes.RenameAttribute(others_have_it=True):
            method = expect(expect(node, ast.Call).func, ast.Attribute)
            return _is_up_to_callers(editor, method.value)
        case changes.NameArgument(old=str()):
            callee = expect(editor.outline.parent(node), ast.Call).func
            return _is_up_to_callers(editor, callee)
    return False


def _is_up_to_callers(editor: Editor, node: ast.expr) -> bool:
    """Within the file, the value must have one maker: a loop over rival models has several."""
    origins = editor.flow.origins(node)
    makers = {_maker(editor, each) for each in origins if not isinstance(each, ast.arg)}
    require(len(makers - {""}) < 2 and None not in makers)
    return ast.arg in map(type, origins)


def _maker(editor: Editor, origin: ast.AST) -> str | None:
    """All of Keras counts as one. Empty for a constant, and `None` if there is no telling."""
    if isinstance(origin, ast.Constant):
        return ""
    root = maker = origin.func if isinstance(origin, ast.Call) else origin
    if not isinstance(getattr(maker, "ctx", None), ast.Load):
        return None
    while isinstance(root, ast.Attribute):
        root = root.value
    name = variable(root) or ""
    library = (editor.bindings.library_name(name) or "").partition(".")[0]
    from_a_star = name and not editor.bindings.bound[name]
    return "keras" if library in LIBRARIES or from_a_star else ast.unparse(maker)
