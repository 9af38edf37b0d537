"""What kerlint says of the faulty examples, however they are written."""

import ast
import builtins
from pathlib import Path

import pytest

import kerlint
from tests.support import facts_of

EXAMPLES = Path(__file__).parents[2] / "examples"
CODES = {
    "bearing_wear": ["KL101", "KL102", "KL201", "KL201", "KL401", "KL403", "KL601", "KL601"],
    "film_grain": ["KL404", "KL503"],
    "ticket_routing": ["KL405"],
}


def text_of(name):
    return (EXAMPLES / f"{name}.py").read_text(encoding="utf-8")


def found(name, code):
    return [each for each in kerlint.check_source(text_of(name)) if each.code == code]


def test_the_two_input_model_is_counted_exactly():
    assert facts_of(text_of("bearing_wear")).graphs[-1].params == 9_220_535


def test_lost_weights_are_priced():
    first, second = found("bearing_wear", "KL201")
    assert "300,300 weights" in first.message
    assert "100,100 weights" in second.message
    assert (first.memory_bytes, second.memory_bytes) == (4 * 300_300, 4 * 100_100)


def test_the_large_dense_layer_is_priced():
    (finding,) = found("bearing_wear", "KL401")
    assert "13,440 values into Dense(500)" in finding.message
    assert "128 MiB" in finding.message
    assert finding.memory_bytes == 5 * 4 * 6_720_500


def test_steps_imply_a_batch():
    (finding,) = found("bearing_wear", "KL403")
    assert "8,000" in finding.message
    assert "177.4 GiB" in finding.message
    assert finding.memory_bytes


def test_joined_shots_make_a_batch_of_500():
    (finding,) = found("film_grain", "KL404")
    assert "500" in finding.message
    assert "25.0 GiB" in finding.message
    assert finding.memory_bytes == 500 * 400 * 400 * 84 * 4


def test_text_of_unknown_size_is_priced_by_a_formula():
    (finding,) = found("ticket_routing", "KL405")
    assert "longest" in finding.message
    assert finding.memory_bytes is None


def as_written(tree):
    return tree


def renamed(tree):
    """Every variable, parameter and function gets a name that says nothing."""
    own = {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    own |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    own |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    own -= vars(builtins).keys()
    new = {name: f"n{number}" for number, name in enumerate(sorted(own))}
    fields = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}
    for node in ast.walk(tree):
        if (field := fields.get(type(node))) and (name := getattr(node, field)) in new:
            setattr(node, field, new[name])
    return tree


def in_a_function(tree):
    wrapper = ast.parse("def everything(): pass\neverything()")
    wrapper.body[0].body = tree.body
    return wrapper


def at_the_top_level(tree):
    *rest, main, _guard = tree.body
    tree.body = [*rest, *main.body[:-1], ast.Expr(main.body[-1].value)]
    return tree


def driven_by_constants(tree):
    constants = {}

    class Hoist(ast.NodeTransformer):
        def visit_JoinedStr(self, node):
            return node

        def visit_Constant(self, node):
            return ast.Name(constants.setdefault(repr(node.value), f"C{len(constants)}"))

    Hoist().visit(tree)
    tree.body[:0] = ast.parse("\n".join(f"{n} = {value}" for value, n in constants.items())).body
    return tree


def without_imports(tree):
    libraries = ("import keras", "from keras", "import numpy", "import tensorflow")
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith(libraries)]
    return tree


REWRITES = [as_written, renamed, in_a_function, at_the_top_level, driven_by_constants]


@pytest.mark.parametrize("rewrite", [*REWRITES, without_imports], ids=lambda each: each.__name__)
@pytest.mark.parametrize("name", CODES)
def test_the_same_faults_give_the_same_findings(name, rewrite):
    def faults(source):
        return sorted((f.code, f.memory_bytes or 0) for f in kerlint.check_source(source))

    rewritten = faults(ast.unparse(rewrite(ast.parse(text_of(name)))))
    assert [code for code, _ in rewritten] == CODES[name]
    assert rewritten == faults(text_of(name))
