"""KL201, KL202, KL203, KL206 and KL209: how layers are made and joined."""

import pytest

from tests.support import check


def test_each_unchained_layer_is_priced():
    first, second = check(
        """
        both = Input((1000,))
        z = Dense(300, activation="relu")(both)  # expect: KL201
        z = Dense(100, activation="relu")(both)  # expect: KL201
        z = Dense(1)(both)
        model = Model(both, z)
        """,
        "KL2",
    )
    assert "300,300 weights" in first.message
    assert "100,100 weights" in second.message
    assert (first.memory_bytes, second.memory_bytes) == (4 * 300_300, 4 * 100_100)
    assert [place.line for place in first.related] == [5]


def test_a_dead_chain_is_one_finding_and_its_repeats_add_up():
    (finding,) = check(
        """
        def block(x):
            y = Dense(4)(x)
            y = Activation("relu")(y)  # expect: KL201
            return Dense(4, activation="relu")(x)

        x = Input((4,))
        model = Model(x, block(block(x)))
        """,
        "KL2",
    )
    assert "40 weights" in finding.message


@pytest.mark.parametrize(
    "statement",
    [
        "Dropout(0.5)(h)",
        "y = block(h)",
        "y = Sequential([Input((4,)), Dense(4)])(h)",
        "y = Dense(2)(out)",
    ],
)
def test_what_can_be_dropped(statement):
    check(
        f"""
        def block(x):
            return BatchNormalization()(Dense(4, activation="relu")(x))

        x = Input((4,))
        h = block(x)
        out = Dense(1)(h)
        {statement}  # expect: KL201
        model = Model(x, out)
        """,
        "KL2",
    )


def test_dead_layer_in_call():
    check(
        """
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.hidden = Dense(8, activation="relu")
                self.out = Dense(1)

            def call(self, inputs):
                x = self.hidden(inputs)  # expect: KL201
                return self.out(inputs)

        model = Net()
        model.compile("adam", "mse")
        model.fit(np.zeros((8, 4)), np.zeros(8))
        """,
        "KL2",
    )


@pytest.mark.parametrize(
    "statement",
    [
        "Model(x, Dense(2)(h))",
        "keep(Dense(2)(h))",
        "model.add_loss(ops.sum(Dense(2)(h)))",
        "size = ops.shape(h)",
        "hidden(x)",
        "Dense(2)(np.zeros((3, 4)))",
        "Dense(2)(Input((3,)))",
        "y = Dense(2)(h) if wanted() else h",
    ],
)
def test_results_that_are_used_or_no_part_of_a_model(statement):
    check(
        f"""
        x, hidden = Input((4,)), Dense(4, activation="relu")
        h = hidden(x)
        model = Model(x, Dense(1)(h))
        {statement}
        """,
        "KL2",
    )


def test_spare_results_of_helpers_and_loops():
    check(
        """
        def down(x):
            features = Conv2D(4, 3, padding="same", activation="relu")(x)
            return features, MaxPooling2D()(features)

        image = Input((16, 16, 1))
        top, small = down(image)
        bottom, _ = down(small)
        Model(image, bottom)

        x, levels = image, []
        for width in (4, 8):
            levels.append(Conv2D(width, 1, activation="relu")(x))
            x = Conv2D(width, 2, strides=2, activation="relu")(levels[-1])
        Model(image, levels)
        """,
        "KL2",
    )


def test_inputs_that_are_not_listed():
    check(
        """
        a, b = Input((4,)), Input((2,))
        out = Dense(1)(Concatenate()([a, b]))
        Model(a, out)  # expect: KL202
        Model([a, b], out)
        Model(a, pick(a, b))

        x = Input((4,))
        x = Dense(8, activation="relu")(x)
        model = Model(x, Dense(1)(x))  # expect: KL202
        model.compile("adam", "mse")
        model.fit(np.zeros((8, 4)), np.zeros(8))
        """,
        ("KL2", "KL3"),
    )


def test_a_model_cut_from_another():
    check(
        """
        image = Input((16,))
        code = Dense(2, activation="relu")(image)
        copy = Dense(16)(code)
        decoder = Model(code, copy)
        autoencoder = Model(image, copy)
        """,
        "KL2",
    )


def test_a_sequential_that_is_first_called_on_an_inner_tensor():
    check(
        """
        block = Sequential([Dense(4, activation="relu")])
        block(LayerNormalization()(Input((4,))))
        """,
        "KL2",
    )


def test_layers_that_are_not_called_or_not_made():
    check(
        """
        x = Input((4,))
        h = Dense(4, activation="relu")(x)
        h = Dropout(0.5)  # expect: KL203
        Model(x, Dense(1)(h))

        model = Sequential([Input((4, 4))])
        model.add(Flatten)  # expect: KL203

        steps = Input((3, 4))
        flat = Flatten(steps)  # expect: KL203
        Model(steps, TimeDistributed(Dense(1))(steps))
        """,
        "KL2",
    )


def test_models_where_tensors_belong():
    (finding,) = check(
        """
        left, right = (Sequential([Input((4,)), Dense(2)]) for _ in range(2))
        both = concatenate([left, right])  # expect: KL203
        """,
        "KL2",
    )
    assert "`.output`" in finding.message


def test_two_copies_of_an_application_have_one_name():
    check(
        """
        from keras.applications import VGG16

        a, b = Input((32, 32, 3)), Input((32, 32, 3))
        first = VGG16(include_top=False)
        second = VGG16(include_top=False)  # expect: KL209
        third = VGG16(include_top=False, name="other")
        Model([a, b], [first(a), second(b)])
        Model([a, b], [first(a), first(b), third(b)])
        """,
        "KL2",
    )


def test_the_layers_of_two_copies_of_an_application_clash_until_renamed():
    check(
        """
        first = keras.applications.VGG16(include_top=False)
        second = keras.applications.VGG16(include_top=False)  # expect: KL209
        Model([first.input, second.input], [first.output, second.output])

        third = keras.applications.VGG16(include_top=False)
        for layer in third.layers:
            layer._name += "_3"
        Model([first.input, third.input], [first.output, third.output])

        fourth = keras.applications.VGG16(include_top=False)
        add_suffix(fourth)
        Model([first.input, fourth.input], [first.output, fourth.output])
        """,
        "KL2",
        keras=2,
    )


def test_weights_made_in_call():
    check(
        """
        class Block(keras.layers.Layer):
            once = None

            def build(self, shape):
                self.built_here = Dense(4, activation="relu")

            def call(self, x):
                if self.once is None:
                    self.once = Dense(4, activation="relu")
                x = Flatten()(self.once(self.built_here(x)))
                x = BatchNormalization()(x)  # expect: KL206
                return x * tf.Variable(1.0)  # expect: KL206

        Sequential([Input((4,)), Block()])
        """,
        "KL2",
    )


def test_duplicate_names():
    check(
        """
        def block(x):
            return Dense(4, activation="relu", name="hidden")(x)  # expect: KL209

        x = Input((4,), name="features")
        Model(x, block(block(x)))
        Model(x, Dense(1, name="features")(x))  # expect: KL209
        """,
        "KL2",
    )


def test_names_that_may_repeat():
    check(
        """
        x, shared = Input((4,)), Dense(4, activation="relu", name="shared")
        Model(x, shared(shared(x)))

        def tower():
            return Sequential([Dense(4, activation="relu", name="hidden")])

        Model(x, tower()(tower()(x)))

        y = Dense(1, name="out")(x) if wanted() else Dense(2, name="out")(x)
        Model(x, y)
        last = ReLU(name="last") if wanted() else Softmax(name="last")
        Model(x, last(x))
        Model(x, Dense(1, name=name())(Dense(4, activation="relu", name=name())(x)))
        """,
        "KL2",
    )
