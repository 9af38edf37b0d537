import ast
import inspect
import textwrap

import pytest
from astroid import nodes
from astroid.manager import AstroidManager
from astroid.rebuilder import TreeRebuilder

from kerlint.frontends.source.python import interpreter
from kerlint.frontends.source.syntax.rebuilding import rebuild

UNUSUAL = """
del a, b.c
a = b.c = f(*x, u'k', k=..., **y)

async def g(p, /, q: int = 1, *r, s=None, **t):
    def inner():
        yield from p
    return
"""


def described(node):
    """All that the interpreter may ask of a tree. astroid keeps docstrings apart."""
    place = node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
    fields = [getattr(node, name, None) for name in ("name", "attrname", "arg", "op")]
    children = [child for child in node.get_children() if not is_docstring(child)]
    assert all(child.parent is node for child in children if type(child) is not nodes.DictUnpack)
    value = node.value if isinstance(node, nodes.Const) else None
    return type(node).__name__, place, fields, value, [described(child) for child in children]


def is_docstring(node):
    return isinstance(node, nodes.Expr) and isinstance(node.value, nodes.Const)


@pytest.mark.parametrize("code", [UNUSUAL, *map(inspect.getsource, (interpreter, textwrap))])
def test_the_tree_is_astroids_own(code):
    theirs = TreeRebuilder(AstroidManager()).visit_module(ast.parse(code), "", "a.py", False)
    assert described(rebuild(ast.parse(code), "a.py")) == described(theirs)


def test_only_a_functions_own_yield_makes_it_a_generator():
    (outer,) = rebuild(ast.parse("def f():\n def g():\n  yield\n return g"), "a.py").body
    inner = outer.body[0]
    assert inner.body and (outer.yields, inner.yields) == (False, True)
