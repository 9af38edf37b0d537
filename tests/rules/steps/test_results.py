"""KL605, KL607 and their kin on what a model's methods need and give."""

import runpy

import pytest

import kerlint
from tests.rules.steps.oracle import codes, fails, failure, run, whole, works
from tests.support import lint

both = pytest.mark.parametrize("version", [2, 3])
MAE = "model = stack(); model.compile('sgd', 'mse', metrics=['mae'], run_eagerly=True)\n"
BARE = "model = stack(); model.compile('sgd', 'mse', run_eagerly=True)\n"


@both
@pytest.mark.parametrize(
    ("program", "raised", "saying"),
    [
        ("fit(stack())['loss']", "not subscriptable", "its logs are in .history"),
        ("fit(stack()).history.history", "no attribute", "leave out .history"),
        ("model = fit(stack()); model.predict(x)", "no attribute", "call predict on the model"),
        ("model = stack().compile('sgd', 'mse'); model.fit(x, y)", "NoneType", "gives None"),
        (BARE + "loss, mae = model.evaluate(x, y, verbose=0)", "unpack", "the loss alone"),
        (BARE + "scores = model.test_on_batch(x, y); scores[1]", "Error", "the loss alone"),
        (MAE + "a, b, c = model.train_on_batch(x, y)", "unpack", "2 values (loss, mae)"),
        ("fit(stack(), targets=[0.5] * 8)", "ValueError", "y is a Python list"),
        ("fit(stack(), targets=np.arange(8) % 2, class_weight='auto')", "Error", "needs a dict"),
        ("fit(stack(), lambda t, p, k: k * p)", "positional", "(y_true, y_pred) alone"),
        ("def own(t, p):\n    t - p\nfit(stack(), own)", "None", "own returns nothing"),
    ],
)
def test_what_is_taken_for_something_else(program, raised, saying, version):
    assert saying in fails(program, "KL605", raised, version).message


@pytest.mark.parametrize(
    "program",
    [
        "log = fit(stack()).history\n(log if isinstance(log, dict) else log.history)['loss']",
        "log = fit(stack())\ntry:\n    log['loss']\nexcept TypeError:\n    log.model.summary",
        "model = stack(); done = model.compile('sgd', 'mse'); (done or model).layers",
        BARE + "s = model.test_on_batch(x, y); s[0] if isinstance(s, list) else s",
        MAE + "s = model.test_on_batch(x, y); a, b = s; s[-2]; s.append(0); s[2]",
        MAE + "(one,) = [model.test_on_batch(x, y, return_dict=True)]; one['mae']",
        "model = stack(); keras.Model.compile(model, 'sgd', 'mse', run_eagerly=True)\n"
        "model.test_on_batch(x, y)",
        "model = stack(); model(keras.Input((3,))); model.input",
        "model = stack(); hasattr(model, 'input') and model.input",
        "import functools; fit(stack(), functools.partial(lambda t, p, k: k * p, k=2.0))",
        "fit(stack(), compile={'metrics': [lambda t, p: np.mean(p.numpy())]})",
        "fit(stack(layers.Dense(2, 'tanh'), layers.ActivityRegularization(l1=0.1)), None)",
        "a, b = layers.Bidirectional(layers.GRU(2), merge_mode=None)(keras.Input((3, 2)))",
    ],
)
def test_uses_that_work(program):
    works(program)


@both
@pytest.mark.parametrize(
    ("program", "code"),
    [
        ("stack().input", "KL605"),
        ("fit(stack(), validation_data=(x,))", "KL109"),
        ("fit(stack(), validation_data=tf.data.Dataset.from_tensors(x))", "KL109"),
    ],
)
def test_what_only_keras_3_refuses(program, code, version):
    assert bool(failure(program, version)) == (version == 3)
    assert codes(program, version) == [code] * (version == 3)


TRACED = "model = stack(); model.compile('sgd', 'mse', metrics=[{}]); model.test_on_batch(x, y)"


def test_numpy_in_a_traced_step():
    fails(TRACED.format("lambda t, p: np.mean(p)"), "KL605", "symbolic")
    fails("from sklearn.metrics import r2_score\n" + TRACED.format("r2_score"), "KL605", "symbolic")
    works(TRACED.format("lambda t, p: p * np.ndim(p)"))
    works(
        "@tf.py_function(Tout=tf.float32)\ndef mean(p):\n    return p.numpy().mean()\n"
        + TRACED.format("lambda t, p: tf.reshape(mean(p), ())")
    )


@both
def test_a_loaded_model_needs_a_compile(version, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loads = (
        "fit(stack()); stack().save('m.h5')\n"
        "models = [keras.models.load_model('m.h5', compile=False) for _ in range(2)]\n"
    )
    fails(loads + "models[0].test_on_batch(x, y)", "KL605", "compile", version)
    works(
        loads + "for n in np.random.permutation(2):\n"
        "    models[n].compile('sgd', 'mse', run_eagerly=True)\nmodels[0].test_on_batch(x, y)",
        version,
    )


def test_autograph_makes_a_cast_of_float(tmp_path):
    program = """
    model, sgd = stack(), keras.optimizers.SGD()
    @tf.function
    def step():
        with tf.GradientTape() as tape:
            loss = float(tf.reduce_sum(model(x)))
        update(tape, loss, model.trainable_weights, sgd)
    step()
    """
    (path := tmp_path / "step.py").write_text(whole(program))  # AutoGraph reads the source
    runpy.run_path(str(path))
    assert codes(program) == []


@pytest.mark.parametrize(
    "loss", ["None", "keras.metrics.binary_accuracy", "keras.metrics.RootMeanSquaredError()"]
)
def test_no_loss_to_train_on(loss):
    fails(f"fit(stack(), {loss})", "KL210", "ValueError: No ")


def test_a_second_gradient():
    program = (
        "model = stack()\nwith tf.GradientTape({}) as tape:\n    loss = model(x)\n"
        + "tape.gradient(loss, model.trainable_weights)\n" * 2
    )
    fails(program.format(""), "KL210", "non-persistent")
    works(program.format("persistent=True"))


@pytest.mark.parametrize("layer", ["GRU(2, return_state=True)", "LSTM(2)"])
def test_states_that_a_layer_does_not_give(layer):
    fails(f"out, h, c = layers.{layer}(keras.Input((3, 2)))", "KL305", "Error")


CALLBACK = """
class Own(keras.callbacks.Callback):
    seen = 0
    def on_epoch_end(self, epoch, logs=None):
        self.seen += 1
        {}
fit(stack(), epochs=2, callbacks=[Own()]).history[{!r}]
"""


@pytest.mark.parametrize(
    ("hook", "key", "raised"),
    [
        ("logs['val_loss']", "loss", "KeyError"),
        ("logs.get('acc') > 0.9", "loss", "TypeError"),
        ("logs.get('loss') > 0.9", "acc", "KeyError"),
        ("logs.get('acc') is not None and logs.get('acc') > 0.9", "loss", None),
        ("if self.params.get('validates'): logs['val_loss']", "loss", None),
        ("logs = logs or {}; logs['f1'] = 1.0", "f1", None),
        ("if self.seen == 2: logs.update(f1=1.0)", "f1", None),
    ],
)
def test_the_logs_of_a_callback(hook, key, raised):
    program = CALLBACK.format(hook, key)
    if raised:
        assert raised in fails(program, "KL607", raised).message
    else:
        works(program)


def test_labels_out_of_range_on_each_backend():
    program = (
        "import os; os.environ['KERAS_BACKEND'] = {!r}; import keras, numpy as np\n"
        "model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(3, 'softmax')])\n"
        "model.compile('sgd', 'sparse_categorical_crossentropy')\n"
        "model.fit(np.ones((8, 3)), np.arange(8))"
    )
    for backend, effect in (("tensorflow", "fails on a CPU"), ("jax", "JAX takes silently")):
        assert effect in lint(program.format(backend), "KL104")[0].message


def live(program, version=3):
    names = run(program, version)
    return [each.code for each in kerlint.check_model(names["model"], names["x"], names["y"])]


@both
def test_a_live_optimizer_that_is_reused(version):
    trained = "adam = keras.optimizers.Adam(); model = stack(); fit(model, optimizer=adam)\n"
    assert live(trained, version) == []
    reused = trained + "model = stack(); model.compile(adam, 'mse', run_eagerly=True)\n"
    assert live(reused, version) == ["KL514"]
    assert "variable" in failure(reused + "model.train_on_batch(x, y)", version)


@both
@pytest.mark.parametrize("variable", ["tf.Variable(1.0)", "self.add_weight(shape=())"])
def test_a_live_variable(variable, version):
    program = (
        f"class Gain(layers.Layer):\n    def build(self, shape):\n        self.gain = {variable}\n"
        "    def call(self, x):\n        return x * self.gain\nmodel = stack(Gain())"
    )
    untracked = len(run(program, version)["model"].weights) == 2
    assert live(program, version) == ["KL211"] * untracked


@pytest.mark.parametrize(
    ("options", "code"),
    [("epochs=1, initial_epoch=1", "KL512"), ("epochs=0", "KL512"), ("epochs=1", None)],
)
def test_a_live_fit(options, code):
    names = run(
        f"import kerlint; lint = kerlint.LintCallback(); fit(stack(), callbacks=[lint], {options})"
    )
    assert [each.code for each in names["lint"].findings] == [code] * bool(code)
