"""Knowing less never says more: blank any input, and a result stays as it is or becomes unknown.

Three guesses about data stand outside this. That a window `[i : i + n]` is full and that
`MultiLabelBinarizer` gets several labels a row are assumptions, which a finding states. That a
source of unknown length fills one batch only gives a message its first axis. An unknown value is
also taken not to be another name for an array that is known.
"""

from functools import cache

import pytest

from kerlint.frontends.source.python.values.base import Handler, Native, Value
from kerlint.layers.ops.table import OPS
from kerlint.layers.registry import layer_specs
from kerlint.model.data import Range
from kerlint.model.unknown import UNKNOWN
from tests.data.chains import write_table
from tests.support import facts_of, modelled_functions, models_data
from tests.unknowns.blanking import comparisons, outcome, says_no_more
from tests.unknowns.programs import GROUPS


@pytest.fixture(autouse=True)
def _beside_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(1)


@cache
def programs(group):
    return list(GROUPS[group]())


@pytest.mark.parametrize("group", GROUPS)
def test_a_blank_adds_no_fact_and_no_finding(group):
    pairs = (pair for program in programs(group) for pair in comparisons(program))
    failures = [(known, blanked) for known, blanked in pairs if not blanked.follows_from(known)]
    assert not failures, f"{len(failures)} like this:\n{failures[0][0]}\n{failures[0][1]}"


@pytest.mark.parametrize("group", GROUPS)
def test_there_is_something_to_lose(group):
    results = [outcome(program, program.text).result for program in programs(group)]
    assert sum(says_no_more(result, UNKNOWN) for result in results) < 0.25 * len(results)


@pytest.mark.parametrize(
    ("blanked", "known", "allowed"),
    [
        ((UNKNOWN, 3), (2, 3), True),
        ((3,), (2, 3), False),
        ((None, 3), (2, 3), False),
        ("float32", UNKNOWN, False),
        (Range(0, 9, reached=False), Range(0, 5), True),
        (Range(0, 5), Range(0, 5, reached=False), False),
    ],
)
def test_what_counts_as_saying_more(blanked, known, allowed):
    assert says_no_more(blanked, known) == allowed


def layers_called(*groups):
    facts = (facts_of(program.text) for group in groups for program in programs(group))
    calls = [call for each in facts for call in each.calls]
    outer = [call.scope.layer for call in calls if call.scope]  # a Lambda is followed inside
    return [*outer, *(layer for call in calls for layer in call.layer.family())]


def test_every_layer_is_blanked():
    called = {layer.type for layer in layers_called("layers")}
    assert not {spec.type for spec in layer_specs().values()} - called


def test_every_op_is_blanked():
    """Ops in one row of the table are one object, so any of them stands for the rest."""
    layers = layers_called("symbolic ops", "eager ops")
    called = {id(OPS.get(layer.type)) for layer in layers}
    modelled_as_data = {"zeros", "ones", "empty", "constant", "uniform"}  # outside a layer
    assert {name for name, op in OPS.items() if id(op) not in called} <= modelled_as_data


def _code(function):
    """A family of functions shares one."""
    return getattr(function, "func", function).__code__


def _descendants(kind):
    return [kind, *(each for child in kind.__subclasses__() for each in _descendants(child))]


def test_every_data_function_and_method_is_blanked(monkeypatch):
    called = set()

    def recording(call):
        return lambda self, *given: called.add(_code(self.function)) or call(self, *given)

    for kind in (Native, Handler):
        monkeypatch.setattr(kind, "call", recording(kind.call))
    layers_called("eager ops", "arrays", "feeds")
    models = {name: model.function for name, model in modelled_functions().items()}
    for kind in _descendants(Value):
        methods = (each for name, each in vars(kind).items() if name.startswith(("do_", "then_")))
        models |= {method.__qualname__: method for method in methods}
    ours = {name: _code(function) for name, function in models.items() if models_data(function)}
    assert len(ours) > 300
    assert not " ".join(name for name, code in ours.items() if code not in called)
