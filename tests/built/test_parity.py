"""Source, built and saved give one picture of a model."""

import gc
import runpy
from dataclasses import astuple
from pathlib import Path

import keras
import pytest

import kerlint
from kerlint.frontends.built.reading import read_model
from kerlint.memory.summary import summarize
from kerlint.runner.analysis import facts_for
from kerlint.runner.settings import Settings
from tests.saved.archives import write_archive

ROOT = Path(__file__).parents[2]
PROGRAMS = sorted([*ROOT.glob("benchmarks/memory/models/*.py"), *ROOT.glob("examples/*.py")])
# The rules that need no more than a graph and what it was compiled with.
SELECTED = "KL101,KL102,KL105,KL106,KL107,KL110,KL204,KL205,KL207,KL208,KL3,KL401,KL510"


@pytest.fixture
def build(monkeypatch):
    """Runs a program for its model, and fills none of the large weights."""
    fill = keras.Variable._initialize_with_initializer

    def fill_scalars(variable, initializer):
        variable._value, variable._initializer = None, initializer
        if not variable.shape:
            fill(variable, initializer)

    monkeypatch.setattr(keras.Variable, "_initialize_with_initializer", fill_scalars)
    # An example passes arguments that Keras 3 refuses.
    adam = keras.optimizers.Adam
    monkeypatch.setattr(keras.optimizers, "Adam", lambda lr=None, decay=0, **rest: adam(**rest))

    def build(path):
        names = runpy.run_path(str(path))
        return names["model"] if "model" in names else names["build_model"]()

    keras.backend.clear_session(free_memory=False)
    yield build
    keras.backend.clear_session(free_memory=False)


def picture(summary):
    layers = [(each.type, each.output_shape, each.params) for each in summary.layers]
    return summary.complete, summary.params, layers, astuple(summary.memory)


def summary_of(path):
    facts = facts_for(str(path), Settings())
    return summarize(facts, facts.compiles[-1].graph, 16)


def faults(findings):
    return sorted((finding.code, finding.memory_bytes) for finding in findings)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_source_built_and_saved_agree(program, build, tmp_path):
    model = build(program)
    saved = write_archive(tmp_path / "model.keras", keras.saving.serialize_keras_object(model))
    built = kerlint.summarize(model, 16)
    assert built.params == model.count_params()
    assert picture(summary_of(saved)) == picture(built)
    assert picture(summary_of(program)) == picture(built)
    found = faults(kerlint.check_model(model, select=SELECTED))
    for path in (saved, program):
        assert faults(kerlint.check_paths([path], select=SELECTED)) == found


@pytest.mark.parametrize("name", ["VGG16", "MobileNetV2"])
def test_the_layers_of_an_application_are_known_as_such(name, build):
    base = getattr(keras.applications, name)(weights=None, classifier_activation=None)
    head = keras.layers.Dense(2, activation="relu", name="fc1")
    model = keras.Model(base.input, head(base.layers[-7].output))
    del base
    gc.collect()
    *inside, last = read_model(model).graphs[0].calls
    assert {call.layer.application for call in inside} == {name}
    assert last.layer.application is None
    assert kerlint.check_model(model, ignore="KL401") == []
