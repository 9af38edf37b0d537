"""`kerlint run`, end to end. A script that imports TensorFlow costs seconds, so each does a lot."""

import re

import pytest

from kerlint.runner.script import supervisor


def test_sizes_and_batches_that_only_the_run_shows(run, tmp_path):
    (tmp_path / "sizes.json").write_text('{"classes": 1, "slices": 100, "words": 900000000}')
    status, findings, err = run(
        """
        import json, sys
        import keras
        import numpy as np
        from keras import layers

        sizes = json.load(open(sys.argv[2]))
        print("the script's own output")

        def batches(files, batch_size=5):
            while True:
                scans = [np.zeros((sizes["slices"], 400, 400, 1), "uint8")] * batch_size
                x = np.concatenate(scans)  # expect: KL404
                yield x, np.zeros((len(x), 1))

        too_large = keras.Sequential([keras.Input((9,)), layers.Embedding(sizes["words"], 64)])

        inputs = keras.Input((400, 400, 1))
        x = layers.Conv2D(84, 3, padding="same", activation="relu")(inputs)
        pooled = layers.GlobalAveragePooling2D()(x)
        x = layers.Dense(30, activation="relu")(pooled)  # expect: KL201
        x = layers.Dense(sizes["classes"], "softmax")(pooled)  # expect: KL101
        spare = layers.Dense(7)(pooled)
        model = keras.Model(inputs, x)
        model.compile("adam", "mse")
        model.save("initial.keras")
        try:
            model.fit(batches(sys.argv[3:]), steps_per_epoch=36)
        finally:
            open("saved", "w")
        keras.Model(inputs, spare)
        """,
        *("--sizes", "sizes.json"),
        options=["--no-step"],
    )
    assert status == 1
    assert "train.py: no training step was tried: no-step is set" in err
    assert "the script's own output" in err
    assert re.search(r"500, not 5.*25\.0 GiB.*Conv2D", findings[0]["message"])
    assert not (tmp_path / "saved").exists()


def test_tf_keras_with_labels_from_a_file_and_weights_that_do_not_fit(run, tmp_path):
    (tmp_path / "labels.csv").write_text("1\n2\n3\n" * 20)
    _, findings, _ = run(
        """
        import numpy as np
        import tf_keras as keras

        y = np.loadtxt("labels.csv")

        class Tagger(keras.Model):
            def __init__(self, words):
                super().__init__()
                self.embed = keras.layers.Embedding(words, 64)
                self.head = keras.layers.Dense(3, activation="softmax")

            def call(self, x):
                return self.head(self.embed(x)[:, 0])  # expect: KL104

        model = Tagger(len(y) * 10**7)
        model.build((None, 5))
        model.compile("adam", "sparse_categorical_crossentropy")
        stop = keras.callbacks.EarlyStopping(monitor="val_loss")
        x = np.ones((60, 5), int)
        model.fit(x, y, callbacks=[stop], validation_split=0.1)  # expect: KL402
        """
    )
    assert findings[1]["memory_bytes"] > 600_000_000 * 64 * 4


def test_keras_on_jax_raises_while_the_model_is_built(run):
    status, _, err = run(
        """
        import os
        os.environ["KERAS_BACKEND"] = "jax"
        import keras
        from keras import layers

        side = len(os.listdir("."))

        class Block(keras.Model):
            def __init__(self):
                super().__init__()
                self.dense = layers.Dense(4)

            def call(self, x):
                return x + keras.ops.tanh(self.dense(x))

        import kerlint
        nested = keras.Sequential([keras.Input((4,)), Block()])
        summary = kerlint.summarize(nested)
        print(keras.backend.backend(), summary.complete, summary.params)

        head = layers.Dense(side // side, "softmax")  # expect: KL101
        small = keras.Sequential([keras.Input((4,)), head])
        inputs = keras.Input((side, side, 1))
        x = layers.Conv2D(8, 7)(inputs)  # expect: KL301
        keras.optimizers.Adam(lr=0.1)  # expect: KL601
        """
    )
    assert status == 1
    assert "jax True 20" in err
    assert "train.py raised ValueError at train.py:25 before any fit" in err


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        ("print(__name__)", 0, "__main__\nkerlint: train.py ended without calling fit"),
        ("raise SystemExit(3)", 2, "exited with status 3 before any fit"),
        ("{}['key']", 2, "raised KeyError at train.py:1 before any fit: 'key'"),
        ("import os; os.kill(os.getpid(), 9)", 2, "was killed by signal 9"),
    ],
)
def test_a_script_that_reaches_no_fit(run, source, status, message):
    found_status, findings, err = run(source)
    assert (found_status, findings) == (status, [])
    assert message in err


def test_a_timeout_keeps_the_static_findings(run):
    status, _, err = run(
        """
        import time
        time.sleep(600)
        import keras
        keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "softmax")])  # expect: KL101
        """,
        options=("--timeout", "2"),
    )
    assert status == 1
    assert "reached no fit within the timeout of 2 s" in err


def test_without_keras_it_says_what_to_install(run, monkeypatch):
    monkeypatch.setattr(supervisor, "find_spec", lambda name: None)
    status, _, err = run("")
    assert status == 2
    assert "pip install tensorflow" in err
