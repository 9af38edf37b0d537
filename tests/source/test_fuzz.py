"""Mutated and generated programs must never crash kerlint.

`python -m tests.source.test_fuzz SECONDS` goes on with fresh seeds.
"""

import ast
import random
from contextlib import suppress
from functools import cache
from pathlib import Path

from kerlint.catalogue import load_catalogue
from kerlint.layers.registry import layer_specs
from kerlint.memory.summary import summarize
from kerlint.model.target import Target
from kerlint.rules import run_rules
from kerlint.rules.context import Machine
from tests.fuzzing import keep_fuzzing
from tests.source.test_models_against_keras import PRELUDE, PROGRAMS, SHAPED_BY_DATA
from tests.support import facts_of, lint, modelled_functions

ODD = """None; 0; -1; 1; 2.5; 10**30; float('inf'); float('nan'); ''; 'same'; True; ...; (); []; {}
(None,); (0, 0); (-1, 3); [[]]; [1, 'a']; {'a': 1}; unknown; unknown(); slice(None); range(3); b'x'
(unknown, 3); lambda *a: a; keras; np.zeros(()); np.zeros((0, 2)); np.ones((4, 3))
keras.Input((3,))
keras.Input((None, None, 2)); keras.layers.Dense; keras.layers.Dense(2); keras.Sequential(); len(q)
1 if unknown else None; [x for x in unknown]; tf.data.Dataset.range(9); f'{unknown}.h5'"""
WRAPPERS = ("if unknown:", "for _ in unknown:", "for _ in range(3):", "while True:", "def f():")


@cache
def seeds():
    tests = Path(__file__).parents[1]
    files = [*tests.glob("rules/cases/*/*.py"), *tests.parent.glob("examples/*.py")]
    texts = [path.read_text() for path in sorted(files)]
    texts += [rule.bad for rule in load_catalogue().values() if not rule.code.startswith("KL0")]
    programs = {**PROGRAMS, **SHAPED_BY_DATA}.values()
    return texts + [f"{PRELUDE}if True:{program}" for program in programs]


def odd(chance):
    return chance.choice(ODD.replace("\n", ";").split(";")).strip()


def mutated(chance, program=None):
    with suppress(SyntaxError):  # a mutation that Python cannot write down
        return ast.unparse(mutated_tree(chance, ast.parse(program or chance.choice(seeds()))))
    return ""


def mutated_tree(chance, tree):
    for _ in range(chance.randint(1, 4)):
        slots = [
            (values, index) if isinstance(value, list) else (vars(node), field)
            for node in ast.walk(tree)
            if not isinstance(node, ast.JoinedStr | ast.FormattedValue)
            for field, value in ast.iter_fields(node)
            for values in [value if isinstance(value, list) else [value]]
            for index, child in enumerate(values)
            if isinstance(child, ast.stmt | ast.expr)
            and isinstance(getattr(child, "ctx", ast.Load()), ast.Load)
        ]
        holder, key = chance.choice(slots)
        kind = ast.stmt if isinstance(holder[key], ast.stmt) else ast.expr
        if chance.random() < 0.4:
            donor = chance.choice([h[k] for h, k in slots if isinstance(h[k], kind)])
            holder[key] = ast.parse("pass").body[0] if kind is ast.stmt else holder[key]
            if not isinstance(donor, ast.Slice | ast.Starred | ast.Tuple):
                copy = ast.parse(ast.unparse(donor)).body[0]
                holder[key] = copy if kind is ast.stmt else copy.value
        elif kind is ast.stmt:
            wrapper = ast.parse(chance.choice(WRAPPERS) + " pass").body[0]
            wrapper.body, holder[key] = [holder[key]], wrapper
        else:
            holder[key] = ast.parse(odd(chance), mode="eval").body
    return tree


def generated(chance):
    """Calls of everything that is modelled, on odd values and on each other's results."""
    names = [*modelled_functions(), *(f"keras.layers.{name}" for name in layer_specs())]
    roots = sorted({name.partition(".")[0] for name in names})
    lines = [PRELUDE, f"import {', '.join(roots)}", "v0 = np.ones((8, 4))"]

    def value(count):
        return f"v{chance.randrange(count)}" if chance.random() < 0.5 else f"({odd(chance)})"

    for count in range(1, 12):
        arguments = ", ".join(value(count) for _ in range(chance.randint(1, 3)))
        method = chance.choice(
            ["reshape", "batch", "map", "fit", "compile", "add", "predict", "pop"]
        )
        forms = [
            f"{chance.choice(names)}({arguments})",
            f"{chance.choice(names)}({arguments})({value(count)})",
            f"{value(count)}.{method}({arguments})",
            f"{value(count)}[{arguments}]",
            f"{value(count)} {chance.choice(['+', '*', '/', '%', '==', '@', 'in'])} {value(count)}",
            f"keras.{chance.choice(['Model', 'Sequential'])}({arguments})",
        ]
        lines.append(f"v{count} = {chance.choice(forms)}")
    return "\n".join(lines)


def program(seed):
    chance = random.Random(seed)
    return (mutated if seed % 3 else generated)(chance)


def lint_one(seed):
    target = Target(2 + seed % 2)
    facts = facts_of(program(seed), target)
    rules = [rule for rule in load_catalogue().values() if rule.code != "KL002"]
    for graph in facts.graphs:
        summarize(facts, graph)
    return run_rules(facts, rules, target, Machine())


def test_mutated_and_generated_programs():
    assert sum(bool(lint_one(seed)) for seed in range(600)) > 100


def test_a_built_model_that_is_called_on_no_tensor():
    source = """
        import keras
        model = keras.Sequential([keras.Input((9000,)), keras.layers.Dense(9000)])
        model((8,))
    """
    assert lint(source) == []


def test_a_checkpoint_that_may_hold_only_weights():
    source = """
        import keras
        model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
        keep = keras.callbacks.ModelCheckpoint("best.keras", save_weights_only=unknown)
        model.fit(x, y, validation_split=0.1, callbacks=[keep])
    """
    assert lint(source) == []


if __name__ == "__main__":
    keep_fuzzing(lint_one, 10)
