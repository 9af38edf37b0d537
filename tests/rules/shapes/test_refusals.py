"""KL301 to KL304: calls that Keras refuses while the model is built."""

import pytest

from kerlint.rules.shapes.resizing import nearest_working_shape
from tests.rules.programs import IMPORTS, codes, only, stack
from tests.support import check, facts_of

CONV = "Conv2D(4, 3, activation='relu')"
UNET = (
    IMPORTS
    + """
x = image = Input({shape})
skips = []
for _ in range(3):
    skips.append(Conv2D(4, 3, padding="same", activation="relu")(x))
    x = MaxPooling2D()(skips[-1])
while skips:
    x = Concatenate()([UpSampling2D()(x), skips.pop()])
model = Model(image, Dense(2)(Flatten()(x)) * ops.ones(2))
"""
)


@pytest.mark.parametrize(
    ("layers", "sample", "words"),
    [
        (f"{CONV}, MaxPool2D(), {CONV}, MaxPool2D(), {CONV}", (6, 40, 1), "(18, 40, 1)"),
        (f"{CONV}, MaxPool2D()", (3, 32, 32), "channels-first: declare it as (32, 32, 3)"),
        ("Conv1D(4, 5)", (3, 8), "at least (5, 8)"),
        ("Cropping1D(3)", (4, 8), "crop less"),
    ],
)
def test_collapse(layers, sample, words):
    assert words in only(stack(layers, sample), "KL301").message


@pytest.mark.parametrize(
    ("shape", "nearest"), [((100, 100, 3), (104, 104, 3)), ((64, 49, 1), (64, 48, 1))]
)
def test_merge_gives_the_nearest_size_that_works(shape, nearest):
    assert f"works is {nearest}" in only(UNET.format(shape=shape), "KL302").message
    assert codes(UNET.format(shape=nearest)) == []


def test_the_search_for_a_size_leaves_the_facts_as_they_were():
    facts = facts_of(UNET.format(shape=(100, 100, 3)))

    def state():
        return [
            (c.layer.built_for, c.layer.params, [len(t.consumers) for t in c.inputs])
            for c in facts.calls
        ]

    before = state()
    assert nearest_working_shape(facts.graphs[0]) == (104, 104, 3)
    assert state() == before


def test_merges_that_no_input_size_mends():
    width, rank = check(
        """
        x = Input((8, 8, 3))
        Model(x, Add()([x, Conv2D(16, 3, padding="same")(x)]))  # expect: KL302
        Model(x, Concatenate()([x, Flatten()(x)]))  # expect: KL302
        """,
        "KL3",
    )
    assert "1x1 convolution" in width.message
    assert "one rank" in rank.message


@pytest.mark.parametrize(
    ("layers", "sample", "words"),
    [
        ("GRU(4), Dropout(0.1), Dense(4, 'relu'), GRU(4)", (9, 2), "return_sequences=True"),
        ("LSTM(4)", (9,), "declare the input as (9, 1)"),
        (CONV, (28, 28), "declare the input as (28, 28, 1)"),
        ("LSTM(4)", (1000, 9, 2), "leaves out the batch axis: declare (9, 2)"),
        ("Flatten(), LSTM(4)", (9, 2), "Flatten has removed"),
        (f"{CONV}, LSTM(4)", (9, 9, 1), "merge axes"),
    ],
)
def test_rank(layers, sample, words):
    assert words in only(stack(layers, sample), "KL303").message


def test_reshape():
    finding = only(stack("Dense(128, 'relu'), Reshape((7, 7, 4)), Flatten(), Dense(1)"), "KL304")
    assert "give Dense(128) 196 units" in finding.message
    assert codes(stack("Dense(128, 'relu'), Reshape((-1, 4))")) == []


def test_failures_that_are_expected_or_depend_on_an_unknown():
    check(
        """
        with pytest.raises(ValueError):
            Sequential([Input((2, 2, 1)), Conv2D(4, 3)])
        try:
            Sequential([Input((9,)), LSTM(4)])
        except ValueError:
            pass
        x = Input((9,))
        if sequences():
            x = LSTM(4)(x)
        Sequential([Input((side(), side(), 1)), Conv2D(4, 3), Reshape((7,))])
        """,
        "KL3",
    )


def test_ops_on_the_defaults_of_a_layer_that_nobody_calls():
    check(
        """
        class Sampler(keras.layers.Layer):
            def call(self, x, sizes=None):
                return x * ops.reshape(ops.flip(sizes), (1, 2)) * ops.reshape(sizes, (2, 1))
        """,
        "KL3",
    )
