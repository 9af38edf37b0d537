"""KL305 and KL306: data against the model's input."""

import pytest

from tests.rules.programs import IMPORTS, codes, only, stack
from tests.support import check

FLAT = stack("Flatten(), Dense(1)", (6, 5, 3)) + "model.compile('adam', 'mse')\n"
SLICES = "tf.data.Dataset.from_tensor_slices((np.zeros((64, 6, 5, 3)), np.zeros(64)))"


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("model.predict(np.zeros((6, 5, 3)))", "no batch axis: add one"),
        ("model(np.zeros((4, 8, 8, 3)))", "declare the input as (8, 8, 3)"),
        ("model.fit(np.zeros((64, 90)), np.zeros(64))", "reshape the data to (-1, 6, 5, 3)"),
        (f"model.fit({SLICES})", "add .batch"),
        (f"model.fit({SLICES}.batch(8).batch(4))", "batched twice"),
        (f"model.fit({SLICES}.batch(8), validation_data={SLICES})", "the validation data"),
    ],
)
def test_data_that_does_not_fit(statement, words):
    assert words in only(FLAT + statement, "KL305").message


def test_one_number_for_a_model_of_numbers():
    source = stack("Flatten(), Dense(1)", ()) + "for x in tf.data.Dataset.range(9):\n"
    assert "add one with x[None]" in only(source + "    model.predict(x)", "KL305").message
    assert codes(source + "    model.predict(x[None])") == []


def test_one_finding_for_all_runs_on_data_of_one_shape():
    runs = "x = np.zeros((64, 7))\nmodel.fit(x, np.zeros(64))\nmodel.predict(x[:5])\n"
    assert only(FLAT + runs, "KL305").line == 10


def test_a_wrong_declaration_is_one_finding_though_the_data_differs_too():
    only(stack("LSTM(4)", (9,)) + "model.predict(np.zeros((64, 9, 2)))", "KL303")


def test_only_a_sequential_of_keras_3_takes_other_sizes():
    source = stack("GRU(4)", (13, 2)) + "model.predict(np.zeros((64, 4, 2)))"
    assert codes(source, keras=3) == []
    assert codes(source, keras=2) == ["KL305"]


def test_several_inputs():
    check(
        """
        a, b = Input((4,), name="a"), Input((2,), name="b")
        model = Model([a, b], Dense(1)(Concatenate()([a, b])))
        four, two = np.zeros((8, 4)), np.zeros((8, 2))
        model.predict([four, two])
        model.predict({"b": two, "a": four, "spare": two})
        model.predict(load())
        model.predict(four)  # expect: KL305
        model.predict([two, four])  # expect: KL305
        model.predict({"a": four, "c": two})  # expect: KL305
        """,
        "KL3",
    )


def test_a_built_layer_on_another_size():
    check(
        """
        a, b, shared = Input((4,)), Input((2,)), Dense(1)
        first = shared(a)
        second = shared(b)  # expect: KL305
        """,
        "KL3",
    )


def test_a_step_of_its_own_may_prepare_the_data():
    check(
        """
        class Patches(keras.Model):
            def train_step(self, data):
                return work(self, data)

        x = Input((4,))
        model = Patches(x, Dense(1)(x))
        model.compile("adam", "mse")
        model.fit(np.zeros((8, 32, 32)))
        """,
        "KL3",
    )


@pytest.mark.parametrize(
    ("rows", "ids", "expected"),
    [
        (99, "np.random.randint(0, 100, (64, 9))", ["KL306"]),
        (100, "np.random.randint(0, 100, (64, 9))", []),
        (100, "np.random.randint(0, 100, (64, 9)) + 1", ["KL306"]),
        (10, "np.random.randint(0, 100, (64, 9)) % 10", []),
        (10, "load()", []),
        ("count()", "np.random.randint(0, 100, (64, 9))", []),
    ],
)
def test_ids_against_the_rows(rows, ids, expected):
    assert codes(stack(f"Embedding({rows}, 4)", (9,)) + f"model.predict({ids})") == expected


def test_one_column_of_a_table_may_have_smaller_ids():
    source = IMPORTS + (
        "x = Input((2,))\n"
        "Model(x, Embedding(5, 4)(x[:, 0])).predict(np.random.randint(0, 100, (64, 2)))\n"
    )
    assert codes(source) == []


def test_a_vocabulary_larger_than_the_table_is_a_warning():
    layers = "TextVectorization(max_tokens=2000), Embedding({}, 4)"
    finding = only(stack(layers.format(1000), (1,)), "KL306")
    assert finding.severity == "warning"
    assert "input_dim=2000" in finding.message
    assert codes(stack(layers.format(2000), (1,))) == []


def test_a_tokenizer_counts_from_one():
    (finding,) = check(
        """
        from keras.preprocessing.text import Tokenizer

        words, texts = Tokenizer(), load()
        words.fit_on_texts(texts)
        x = pad_sequences(words.texts_to_sequences(texts), maxlen=20)
        Sequential([Embedding(len(words.word_index), 8)]).predict(x)  # expect: KL306
        Sequential([Embedding(len(words.word_index) + 1, 8)]).predict(x)
        """,
        "KL3",
        keras=2,
    )
    assert finding.severity == "warning"  # `maxlen` may cut the last word off


def test_a_tokenizer_may_keep_more_words_than_there_are_rows():
    (finding,) = check(
        """
        words = Tokenizer(num_words=900)
        words.fit_on_texts(texts)
        x = pad_sequences(words.texts_to_sequences(others), maxlen=20)
        Sequential([Embedding(500, 8)]).predict(x)  # expect: KL306
        Sequential([Embedding(900, 8)]).predict(x)
        Sequential([Embedding(len(words.word_index) + 1, 8)]).predict(x)
        """,
        "KL3",
        keras=2,
    )
    assert finding.severity == "warning"


def test_a_slice_of_columns_counts_once_the_file_is_known_to_be_that_wide():
    sure, assumed = check(
        """
        table = np.loadtxt("wells.csv", delimiter=",")
        x = table[:, 0:8]
        y = table[:, 8]
        Sequential([Dense(1, input_dim=9)]).fit(x, y)  # expect: KL305
        Sequential([Dense(1, input_dim=8)]).fit(x, y)
        Sequential([Dense(1, input_dim=30)]).fit(table[:, 1:99], y)  # expect: KL305
        """,
        "KL3",
    )
    assert (sure.severity, assumed.severity) == ("error", "warning")
    assert "assumes that the table has at least 99 columns" in assumed.message


def test_an_input_shape_that_counts_the_samples():
    check(
        """
        x = pd.read_csv("wells.csv").drop(columns="depth")
        Sequential([Dense(1, input_shape=x.shape)]).fit(x, y)  # expect: KL305
        Sequential([Dense(1, input_dim=x.shape[0])]).fit(x, y)  # expect: KL305
        Sequential([Dense(1, input_dim=len(x))]).fit(x, y)  # expect: KL305
        Sequential([LSTM(1, input_shape=(1, x.shape[1]))]).fit(x, y)  # expect: KL305
        Sequential([Dense(1, input_dim=x.shape[1])]).fit(x, y)
        Sequential([Dense(1, input_dim=x.shape[0])]).fit(x.values.T, y)
        Sequential([LSTM(1, input_shape=(x.shape[1], 1))]).fit(x, y)

        Sequential([Dense(1, input_shape=rows.shape)]).fit(rows, y)  # expect: KL305
        model = Sequential([Dense(1, input_shape=photo.shape)])
        photo = photo[None]
        model.fit(photo, y)
        """,
        "KL3",
    )


def test_early_keras_takes_a_list_of_samples_in_a_list_of_inputs():
    check("Sequential([Dense(1, input_dim=4)]).predict([[np.ones(4), np.ones(4)]])", keras=2)


def test_inputs_that_were_not_followed_may_be_several():
    check(
        """
        base = load_backbone()
        model = Model(base.input, Dense(1)(base.output))
        model.predict([np.zeros((8, 4)), np.zeros((8, 4))])
        """,
        "KL3",
    )


def test_the_edit_is_one_that_works():
    finding = only(stack("LSTM(4)", (1, 5)) + "model.predict(np.zeros((64, 5)))", "KL305")
    assert finding.message.endswith("fails; reshape the data to (-1, 1, 5)")
