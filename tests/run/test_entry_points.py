"""Modules, notebooks, and the libraries through which scripts train."""

import json
from textwrap import dedent

import pytest


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(dedent(text))


def test_a_module_that_trains_through_scikeras(command, tmp_path):
    write(
        tmp_path,
        {
            "shop/__init__.py": "",
            "shop/nets.py": """\
                import keras

                def build(units):
                    head = keras.layers.Dense(units, "softmax")
                    model = keras.Sequential([keras.Input((4,)), head])
                    model.compile("adam", "mse")
                    return model
                """,
            "shop/__main__.py": """\
                import sys
                import keras
                import numpy as np
                from scikeras.wrappers import KerasRegressor
                from .nets import build

                regressor = KerasRegressor(build, units=int(sys.argv[2]))
                regressor.fit(np.random.rand(20, 4), np.random.rand(20))
                keras.optimizers.Adam(lr=0.1)
                """,
        },
    )
    status, findings, err = command("-m", "shop", "--units", "1")
    found = [(each["path"], each["line"], each["code"]) for each in findings]
    assert found == [("shop/__main__.py", 9, "KL601"), ("shop/nets.py", 4, "KL101")], err
    assert status == 1 and "findings so far" not in err


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ("shop.missing", "no module named 'shop.missing'"),
        ("shop", "shop is a package with no __main__.py"),
        ("shop/train.py", "shop/train.py is a file; run it without -m"),
    ],
)
def test_a_module_that_cannot_be_run(command, tmp_path, module, message):
    write(tmp_path, {"shop/__init__.py": "raise SystemExit('imported')", "shop/train.py": ""})
    status, _, err = command("-m", module)
    assert status == 2 and message in err


def test_a_notebook_with_a_compiled_loop(command, files, tmp_path):
    cells = [
        "!touch shell-line\n%matplotlib inline\n%env UNITS=3\n%cd data",
        "%%bash\ntouch shell-cell",
        """\
        import os, keras, tensorflow as tf
        model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(int(os.environ["UNITS"]))])
        labels = [int(word) for word in open("labels.txt").read().split()]
        optimizer = keras.optimizers.SGD()
        """,
        """\
        @tf.function
        def step(x, y):
            with tf.GradientTape() as tape:
                loss = tf.nn.sparse_softmax_cross_entropy_with_logits(y, model(x))
            optimizer.apply(tape.gradient(loss, model.weights), model.weights)
            tf.print("trained")

        %time step(tf.ones((2, 4)), tf.constant(labels))
        """,
        "keras.optimizers.Adam(lr=0.1)",
    ]
    code = [{"cell_type": "code", "source": dedent(cell)} for cell in cells]
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": "# Title"}, *code]})
    write(tmp_path, {"work/n.ipynb": notebook, "work/data/labels.txt": "0 3"})
    before = files()
    _, findings, err = command("work/n.ipynb")
    found = [(each["path"], each["cell"], each["line"], each["code"]) for each in findings]
    assert found == [("work/n.ipynb", 5, 4, "KL609"), ("work/n.ipynb", 6, 1, "KL601")], err
    assert "raises InvalidArgumentError: Received a label value of 3" in findings[0]["message"]
    assert files() == before and "trained\n" not in err


def test_keras_tuner_on_a_keras_hub_model(run, files, tmp_path):
    write(tmp_path, {"search/oracle.json": "a week of trials"})
    before = files()
    _, _, err = run(
        """
        import keras, keras_hub, keras_tuner
        import numpy as np

        sizes = dict(num_layers=1, num_heads=1, hidden_dim=4, intermediate_dim=4)
        keras_hub.models.BertBackbone(9, max_sequence_length=3, **sizes).save_to_preset("bert")

        def build(hp):
            backbone = keras_hub.models.Backbone.from_preset("bert")
            return keras_hub.models.BertTextClassifier(  # expect: KL104
                backbone, num_classes=2, dropout=hp.Float("dropout", 0.1, 0.2)
            )

        x = {key: np.ones((60, 3), int) for key in ("token_ids", "segment_ids", "padding_mask")}
        tuner = keras_tuner.RandomSearch(build, "loss", project_name="search", overwrite=True)
        tuner.search(x, np.arange(60) % 3, batch_size=20)
        """
    )
    assert files() == before
    assert "findings so far" not in err and "no training step" not in err
