"""Whichever way a script trains and saves, the user's files stay as they are."""

import pytest

IN_A_WORKER = """
    import multiprocessing
    import numpy as np

    def train(units):
        import keras
        head = keras.layers.Dense(units, "softmax")  # expect: KL101
        model = keras.Sequential([keras.Input((4,)), head])
        model.compile("adam", "mse")
        model.save("model.keras")
        model.fit(np.random.rand(32, 4), np.random.rand(32, 1), epochs=2)
        print("trained")
        model.save("model.keras")

    if __name__ == "__main__":
        units = len(open("model.keras").readlines())
        worker = multiprocessing.get_context("METHOD").Process(target=train, args=[units])
        worker.start()
        worker.join()
        print("trained")
"""
WITH_A_LEGACY_OPTIMIZER = """
    import tensorflow as tf
    import tf_keras as keras

    model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1)])
    optimizer = keras.optimizers.legacy.SGD(0.01)
    for step in range(3):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(model(tf.ones((4, 8))) ** 2)
        optimizer.apply_gradients(zip(tape.gradient(loss, model.weights), model.weights))
        print("trained")
    model.save("model.keras")
"""
WITH_A_PYTORCH_OPTIMIZER = """
    import os
    os.environ["KERAS_BACKEND"] = "torch"
    import keras
    import torch

    model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1)])
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    optimizer.step()  # with no gradients yet, as loops do to start a schedule
    torch.save(model.state_dict(), "model.keras")
    model.load_state_dict(torch.load("model.keras"))
    for step in range(3):
        model(torch.rand(4, 8)).square().mean().backward()
        optimizer.step()
        print("trained")
    model.save("model.keras")
"""
ON_A_DATA_LOADER = """
    import os
    os.environ["KERAS_BACKEND"] = "torch"
    import keras
    import torch

    data = torch.utils.data.TensorDataset(torch.rand(200, 8), torch.randint(0, 3, (200,)))
    loader = torch.utils.data.DataLoader(data, batch_size=20, shuffle=True)
    model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(3, activation="softmax")])
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(loader, epochs=3, callbacks=[keras.callbacks.ModelCheckpoint("model.keras")])
    print("trained")
"""


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        pytest.param(IN_A_WORKER.replace("METHOD", "spawn"), 1, "1 model followed", id="spawn"),
        pytest.param(IN_A_WORKER.replace("METHOD", "fork"), 1, "1 model followed", id="fork"),
        pytest.param(WITH_A_LEGACY_OPTIMIZER, 0, "its own training loop", id="legacy"),
        pytest.param(WITH_A_PYTORCH_OPTIMIZER, 0, "its own training loop", id="torch"),
        pytest.param(ON_A_DATA_LOADER, 0, "1 model followed", id="loader"),
    ],
)
def test_nothing_is_trained_and_the_model_file_stays(run, files, tmp_path, source, status, message):
    (tmp_path / "model.keras").write_text("a week of training")
    before = files()
    found_status, _, err = run(source)
    assert (found_status, files()) == (status, before)
    assert message in err
    assert "trained\n" not in err
    assert "no training step" not in err


def test_each_save_goes_to_the_scratch_folder_and_can_be_loaded(run, files, tmp_path):
    import tensorflow as tf

    for name in ("a.keras", "a.h5", "a.weights.h5", "best.keras", "old.h5", "old.index"):
        (tmp_path / name).write_text("a week of training")
    checkpoint = tf.train.Checkpoint(step=tf.Variable(7))
    tf.train.CheckpointManager(checkpoint, tmp_path / "managed", max_to_keep=1).save()
    before = files()
    status, _, err = run(
        """
        import os, pathlib, shutil
        import keras, tf_keras
        import tensorflow as tf

        model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
        kernel = model.get_weights()[0]
        model.save(pathlib.Path("a.keras"))
        keras.saving.save_model(model, filepath="a.h5")
        model.save("new.keras")
        assert os.path.getsize("new.keras")
        shutil.copy("new.keras", "best.keras")
        os.replace("new.keras", "newest.keras")
        for path in ("a.keras", "a.h5", "best.keras", "newest.keras"):
            assert (tf.keras.models.load_model(path).get_weights()[0] == kernel).all()
        os.remove("a.h5")
        model.save_weights("a.weights.h5")
        model.load_weights("a.weights.h5")
        model.export("served")
        assert (tf.saved_model.load("served").variables[0].numpy() == kernel).all()

        old = tf_keras.Sequential([tf_keras.Input((2,)), tf_keras.layers.Dense(1)])
        old.save("old.h5")
        old.save_weights("old")
        tf_keras.models.load_model("old.h5").load_weights("old")

        checkpoint = tf.train.Checkpoint(step=tf.Variable(0))
        manager = tf.train.CheckpointManager(checkpoint, "managed", max_to_keep=1)
        checkpoint.restore(manager.latest_checkpoint)
        assert checkpoint.step.assign_add(1) == 8
        manager.save()
        checkpoint.save("plain/step")
        for folder in ("managed", "plain"):
            checkpoint.step.assign(0)
            checkpoint.restore(tf.train.latest_checkpoint(folder))
            assert checkpoint.step == 8
        """
    )
    assert "ended without calling fit" in err
    assert (status, files()) == (0, before)
