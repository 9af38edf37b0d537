import json
from pathlib import Path

import pytest

from kerlint.layers.applications import application_names, build_application, input_range
from kerlint.layers.builder import GraphBuilder
from kerlint.layers.registry import layer_specs
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Unknown
from tests.applications.figures import figures_of_graph, figures_of_keras

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())
SPAN = Span("program.py", 3)


def build(application, builder=None, complete=True, **options):
    return build_application(builder or GraphBuilder(), application, [], options, complete, SPAN)


@pytest.mark.parametrize("name", sorted(application_names()))
def test_figures_are_those_recorded_from_keras(name):
    cases = [case for case in REFERENCE if case["application"] == name]
    assert len(cases) >= 5
    for case in cases:
        builder = GraphBuilder()
        builder.settings["data_format"] = case["data_format"]
        found = figures_of_graph(build(name, builder, **case["options"]))
        assert found == {key: case[key] for key in found}, case["options"]
        assert not builder.facts.faults


def test_every_application_of_keras_is_there():
    import keras

    assert application_names() == {n for n, v in vars(keras.applications).items() if callable(v)}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("MobileNetV2", {"alpha": 0.45, "input_shape": (75, 50, 1), "classes": 7}),
        ("MobileNetV3Small", {"alpha": 0.3, "include_top": False, "pooling": "max"}),
        ("VGG16", {"include_top": False, "name": "features"}),
    ],
)
def test_against_keras_itself(name, options):
    import keras

    keras.backend.clear_session(free_memory=False)
    model = getattr(keras.applications, name)(weights=None, **options)
    assert figures_of_graph(build(name, weights=None, **options)) == figures_of_keras(model)


@pytest.mark.parametrize(
    "options",
    [
        {"classes": 10},
        {"input_shape": (28, 28, 3), "include_top": False, "weights": None},
        {"input_shape": (64, 64, 1), "include_top": False},
        {"input_shape": (150, 150, 3)},
    ],
)
def test_arguments_that_keras_refuses_give_one_fault(options):
    import keras

    builder = GraphBuilder()
    build("VGG16", builder, **options)
    assert [fault.kind for fault in builder.facts.faults] == ["argument"]
    with pytest.raises(ValueError, match=r"classes|[Ii]nput"):  # before any download
        keras.applications.VGG16(**options)


def test_an_input_tensor_brings_its_layers():
    builder = GraphBuilder()
    images = builder.input((None, 64, 64, 1))
    widen = builder.layer("Conv2D", layer_specs()["Conv2D"].configure([3, 1], {}))
    tensor = builder.apply(widen, [images]).output
    graph = build("VGG16", builder, input_tensor=tensor, include_top=False)
    assert graph.inputs == (images,)
    assert graph.outputs[0].shape == (None, 2, 2, 512)
    assert graph.layer.sublayers[0] is widen
    assert {(layer.application, layer.span) for layer in graph.layer.sublayers[1:]} == {
        ("VGG16", SPAN)
    }


def test_unknown_sizes_leave_the_weights_known():
    graph = build("MobileNetV2", input_shape=UNKNOWN, include_top=False)
    assert graph.outputs[0].shape == (None, UNKNOWN, UNKNOWN, 1280)
    assert graph.params == 2_257_984


@pytest.mark.parametrize("option", ["alpha", "classes", "minimalistic"])
def test_an_unknown_width_is_followed_without_a_count(option):
    graph = build("MobileNetV3Small", **{option: UNKNOWN})
    assert graph.followed
    assert isinstance(graph.params, Unknown)


@pytest.mark.parametrize("name", ["ConvNeXtTiny", "MobileNet", "EfficientNetB0"])
def test_unread_arguments_leave_a_gap(name):
    builder = GraphBuilder()
    builder.settings["data_format"] = UNKNOWN
    assert len(build(name, builder, complete=False).gaps) == 1
    assert not builder.facts.faults


def test_input_ranges_are_what_preprocess_input_gives():
    import keras
    import numpy as np

    for name in application_names():
        module = getattr(keras.applications, name).__module__.rpartition(".")[2]
        pixels = np.array([[[[0.0] * 3, [255.0] * 3]]])
        scaled = getattr(keras.applications, module).preprocess_input(pixels)
        expected = input_range(name)
        assert expected == input_range(module)
        assert (expected.low, expected.high) == pytest.approx((scaled.min(), scaled.max()), 1e-3)
    assert isinstance(input_range("ConvNeXtTiny", {"include_preprocessing": False}), Unknown)
