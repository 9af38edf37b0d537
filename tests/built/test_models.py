"""The graphs that live models give."""

import random

import numpy
import pytest
import tensorflow as tf

import kerlint
from kerlint.frontends.built.fitting import Fit
from kerlint.frontends.built.reading import read_model
from kerlint.frontends.plan import assembler
from tests.built import zoo
from tests.built.zoo import codes


def graph_of(model, **arguments):
    return read_model(model, Fit(arguments, complete=False) if arguments else None).graphs[0]


def output_shapes(graph):
    return [tensor.shape for tensor in graph.outputs]


@pytest.mark.parametrize("build", zoo.PLAIN)
def test_specs_alone_give_keras_shapes_and_weights(keras, build, monkeypatch):
    monkeypatch.setattr(assembler, "_refine", lambda tensors, real: None)
    model = build(keras)
    graph = graph_of(model)
    assert graph.gaps == []
    assert graph.params == model.count_params()
    assert output_shapes(graph) == [tuple(tensor.shape) for tensor in model.outputs]
    assert kerlint.check_model(model) == []


def test_custom_layers_and_lambdas_are_traced(keras):
    inputs = keras.Input((5, 3))
    x = keras.layers.Dense(1)(zoo.attention_block(keras)(inputs))
    model = keras.Model(inputs, keras.layers.Lambda(lambda x: tf.nn.softmax(x))(x))
    graph = graph_of(model)
    assert graph.gaps == []
    assert graph.params == model.count_params()
    assert [step.layer.type for step in graph.steps] == ["Attention", "Dense", "Lambda"]
    assert graph.steps[0].outputs[0].shape == (None, 4)
    assert codes(kerlint.check_model(model)) == ["KL101"]


def test_a_layer_that_cannot_be_traced_keeps_its_shape_and_weights(keras):
    class Looping(keras.layers.Layer):
        def build(self, shape):
            self.scale = self.add_weight(name="scale", shape=(3,))

        def call(self, x):
            if not tf.is_symbolic_tensor(x) and not isinstance(x, tf.__internal__.EagerTensor):
                raise TypeError("needs a real tensor")
            return x * self.scale

    model = keras.Sequential([keras.Input((3,)), Looping(), keras.layers.Dense(2)])
    summary = kerlint.summarize(model)
    assert zoo.rows(summary) == [("Looping", (None, 3), 3), ("Dense", (None, 2), 8)]
    assert (summary.complete, summary.params) == (False, 11)
    (finding,) = kerlint.check_model(model, select="KL003")
    assert "needs a real tensor" in finding.message


def test_code_that_computes_with_the_batch_size_is_traced():
    import keras

    class Sampling(keras.Layer):
        def call(self, x):
            batch, width = keras.ops.shape(x)
            return keras.ops.reshape(x + keras.random.normal((batch, width)), (batch, 2, -1))

    graph = graph_of(keras.Sequential([keras.Input((6,)), Sampling()]))
    assert graph.gaps == []
    assert output_shapes(graph) == [(None, 2, 3)]


def test_a_subclassed_model_is_traced_at_the_shape_it_was_built_for(keras):
    model = zoo.subclassed(keras)
    model(numpy.zeros((2, 5, 3), "float32"))
    graph = graph_of(model)
    assert (graph.style, graph.gaps) == ("subclassed", [])
    assert [step.layer.type for step in graph.steps][1:4] == ["Attention", "Dropout", "Dense"]
    assert graph.params == model.count_params()
    assert output_shapes(graph) == [(None, 3)]


def test_an_unbuilt_model_takes_its_shape_from_the_data_and_stays_unbuilt(keras):
    x = numpy.zeros((2, 5, 3), "float32")
    model = zoo.subclassed(keras, units=1)
    graph = graph_of(model, x=x)
    assert codes(kerlint.check_model(model, x)) == ["KL101"]
    assert not any(layer.built or layer.weights for layer in model.layers if layer.name[1] == "e")
    model(x)
    assert graph.params == model.count_params()


def test_an_unbuilt_model_without_data_claims_nothing(keras):
    for model in (zoo.subclassed(keras), keras.Sequential([keras.layers.Dense(2)])):
        assert kerlint.summarize(model).params is None
        assert kerlint.check_model(model) == []


def test_shape_faults_are_found_before_keras_meets_them(keras):
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.first, self.second = keras.layers.LSTM(2), keras.layers.LSTM(2)

        def call(self, x):
            return self.second(self.first(x))

    x = numpy.zeros((2, 4, 3))
    assert codes(kerlint.check_model(Net(), x)) == ["KL303"]
    assert codes(kerlint.check_model(keras.Sequential([keras.layers.Conv1D(2, 7)]), x)) == ["KL301"]


def test_a_class_named_like_a_keras_layer_is_not_taken_for_it(keras):
    class Dense(keras.layers.Layer):
        def call(self, x):
            return x[:, :2]

    class Head(keras.layers.Dense):
        def __init__(self):
            super().__init__(1, activation="softmax")

    model = keras.Sequential([keras.Input((4,)), Dense(), Head()])
    assert kerlint.summarize(model).params == 3
    assert codes(kerlint.check_model(model)) == ["KL101"]


def test_a_wrapped_model_keeps_its_weights(keras):
    frame = keras.Sequential([keras.Input((3,)), keras.layers.Dense(4)])
    model = keras.Sequential([keras.Input((5, 3)), keras.layers.TimeDistributed(frame)])
    assert zoo.rows(kerlint.summarize(model)) == [("TimeDistributed", (None, 5, 4), 16)]


def test_the_models_inside_one_with_no_call_are_linted(keras):
    class Gan(keras.Model):
        def __init__(self):
            super().__init__()
            self.critic = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, "softmax")])

    assert codes(kerlint.check_model(Gan())) == ["KL101"]


def test_a_deep_model_needs_no_deep_stack():
    import keras

    x = inputs = keras.Input((2,))
    for _ in range(300):
        x = x + 1.0
    assert len(graph_of(keras.Model(inputs, x)).calls) == 300


@pytest.mark.parametrize("built", [False, True])
def test_the_model_names_and_random_state_are_left_as_they_were(keras, built):
    x = numpy.ones((2, 5, 3), "float32")

    def history(lint):
        keras.backend.clear_session()
        keras.utils.set_random_seed(0)
        model = zoo.subclassed(keras)
        if built:
            model(x)
        if lint:
            kerlint.check_model(model, x)
        nodes = [len(layer._inbound_nodes) for layer in model.layers]
        scores = type(getattr(model.blocks[1], "scores", None))
        result = numpy.asarray(model(x, training=True)).tolist()
        names = keras.layers.Dense(1).name, keras.Input((1,)).name, len(model.losses)
        return nodes, scores, result, names, random.random(), numpy.random.rand()

    assert history(lint=True) == history(lint=False)


def test_anything_but_a_model_is_refused():
    with pytest.raises(kerlint.KerlintError, match="expected a Keras model, not str"):
        kerlint.check_model("model.keras")


def test_an_old_keras_is_told_the_oldest_that_works(monkeypatch):
    import keras

    model = zoo.with_ops(keras)
    del vars(model)["_outputs_struct"]
    monkeypatch.setattr(keras, "__version__", "3.3.3")
    with pytest.raises(kerlint.KerlintError, match=r"3\.3\.3 is too old.* needs 3\.7 or newer"):
        kerlint.check_model(model)


def test_a_keras_without_the_private_attributes_gets_a_message():
    import keras

    model = zoo.with_ops(keras)
    del vars(model)["_outputs_struct"]
    with pytest.raises(kerlint.KerlintError, match=r"cannot inspect the models of Keras 3\."):
        kerlint.check_model(model)
