"""Callbacks left out, flags changed too late, leaks, rates and models that pile up."""

# ruff: noqa: E501 - each line of a table is one program

import pytest

from tests.rules.training.programs import said

OWN_CALLBACK = "class Mine(Callback):\n    def on_epoch_end(self, epoch, logs): print(logs)\n"
FOLDS = "from sklearn.model_selection import KFold\n"
LOOP = "for learn, check in KFold(4).split(x):\n"
FIT = "model.fit(x[learn], y[learn], validation_data=(x[check], y[check]))"
CUT = "check, learn = rows.take(80).batch(8), rows.skip(80).batch(8)\n"
USE = "build().fit(learn, validation_data=check)"

PROGRAMS = {
    "KL503": [
        "stop = EarlyStopping()  # here\nbuild().fit(x, y)",
        "both = [\nCSVLogger('a'),  # here\nTensorBoard(),  # here\n]\nbuild().fit(x, y)",
        "a = EarlyStopping()\nb = TensorBoard()  # here\nbuild().fit(x, y, callbacks=[a])",
        "def train(): build().fit(x, y)\nEarlyStopping()  # here\ntrain()",
        "def make():\n    return [EarlyStopping()]  # here\nall_ = make()\nbuild().fit(x, y)",
        "def train():\n    stop = EarlyStopping()  # here\n    build().fit(x, y)",
        OWN_CALLBACK + "mine = Mine()  # here\nbuild().fit(x, y)",
        "photos = keras.utils.image_dataset_from_directory('val')\nbuild().fit(x, y)  # here",
        OWN_CALLBACK + "mine = Mine()\nbuild().fit(x, y, callbacks=[mine])",
        OWN_CALLBACK + "mine = Mine()\nbuild().fit(x, y)\nmine.on_epoch_end(0, {})",
        "stop = EarlyStopping()",
        "menu = {1: EarlyStopping(), 2: TensorBoard()}\nbuild().fit(x, y, callbacks=[menu[1]])",
        "stop = EarlyStopping()\nbuild().fit(x, y)\nunknown(stop)",
        "stop = EarlyStopping()\nbuild().fit(x, y)\nunknown.fit(x, y, callbacks=[stop])",
        "stop = EarlyStopping()\nbuild().fit(x, y)\nbuild().fit(x, y, callbacks=stop)",
        "stop = EarlyStopping()\nbuild().fit(x, y, **dict(callbacks=[stop]))",
        "stop = EarlyStopping()\nbuild().fit(x, y, callbacks=unknown + [stop])",
        "stop = EarlyStopping()\nbuild().fit(x, y, callbacks=[stop] if unknown else None)",
        "stop = EarlyStopping()\nEARLY = False\nbuild().fit(x, y, callbacks=[stop] if EARLY else [])",
        "stop, all_ = EarlyStopping(), []\nif 0: all_.append(stop)\nbuild().fit(x, y, callbacks=all_)",
        "stop = EarlyStopping()\nbuild().fit(x, y)\ndef more(): build().fit(x, y, callbacks=[stop])",
        "board = TensorBoard()\nboard.set_model(build())\nbuild().fit(x, y)",
        "test_rows = rows.batch(4)\nbuild().fit(x, y)",
        "val_rows = keras.utils.image_dataset_from_directory('val')\nmodel = build()\nmodel.fit(x, y)\nmodel.evaluate(val_rows)",
    ],
    "KL507": [
        "rows = rows.shuffle(400, seed=1)  # here\n" + CUT + USE,
        "rows = rows.shuffle(400).map(unknown)  # here\n" + CUT + "m = build()\nm.fit(learn)\nm.evaluate(check)",
        "def cut(rows):\n    rows = rows.shuffle(9)  # here\n    return rows.skip(8), rows.take(8)\n"
        "learn, check = cut(rows.batch(4))\n" + USE,
        "rows = rows.shuffle(400, reshuffle_each_iteration=False)\n" + CUT + USE,
        "rows = rows.shuffle(400).cache()\n" + CUT + USE,
        CUT + "learn = learn.shuffle(9)\n" + USE,
        "rows = rows.shuffle(400)\n" + CUT + "for a in check: print(a)\nfor a in learn: print(a)",
        FOLDS + "model = build()\n" + LOOP + f"    {FIT}  # here",
        FOLDS + "model = build()\n" + LOOP + f"    model.compile('sgd', 'mse')\n    {FIT}  # here",
        FOLDS + "model = build()\nfor n, (learn, check) in enumerate(KFold().split(unknown)):\n"
        f"    {FIT}  # here",
        FOLDS + "base = build()\n" + LOOP + "    model = keras.Sequential([base, layers.Dense(1)])\n"
        f"    {FIT}  # here",
        FOLDS + "model = build()\n" + LOOP + "    model.fit(x[check], y[check])",
        FOLDS + "base = build()\nbase.trainable = False\n" + LOOP
        + f"    model = keras.Sequential([base, layers.Dense(1)])\n    {FIT}",
        FOLDS + "model = build()\n" + LOOP + f"    {FIT}\n    break",
        FOLDS + "model = build()\n" + LOOP + f"    if unknown: continue\n    {FIT}",
        FOLDS + "model = build()\n" + LOOP + f"    for each in model.weights: each.assign(unknown)\n    {FIT}",
        FOLDS + LOOP + f"    model = build()\n    {FIT}",
        FOLDS + "first = build()\n" + LOOP + f"    model = keras.models.clone_model(first)\n    {FIT}",
        FOLDS + "model = build()\n" + LOOP + f"    model.load_weights('a')\n    {FIT}",
        FOLDS + "model = build()\nstart = model.get_weights()\n" + LOOP
        + f"    {FIT}\n    model.set_weights(start)",
        FOLDS + "model = build()\n" + LOOP + f"    unknown(model)\n    {FIT}",
        FOLDS + "model = build()\n" + LOOP + "    for layer in model.layers:\n"
        f"        layer.kernel.assign(layer.kernel_initializer(layer.kernel.shape))\n    {FIT}",
    ],
    "KL408": [
        "for seed in range(20):  # here\n    build().fit(x, y)",
        "for a in (1, 2, 3):  # here\n    for b in (1, 2):\n        build().fit(x, y)",
        "for seed in range(20):\n    keras.backend.clear_session()\n    build().fit(x, y)",
        "for seed in range(2):\n    build().fit(x, y)",
        "model = build()\nfor seed in range(20):\n    model.fit(x, y)",
        "keras.Sequential([build() for _ in range(20)]).fit(x, y)",
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("code", "program"), [(code, each) for code, programs in PROGRAMS.items() for each in programs]
)
def test_the_marked_lines_are_reported(code, program):
    assert bool(said(code, program)) == ("# here" in program)


def test_models_that_pile_up_are_priced():
    message = said("KL408", "for seed in range(20):  # here\n    build().fit(x, y)")
    assert f"{20 * 41 * 4 * 3 / 1024:.1f} KiB" in message


FINE_TUNING = """
base = keras.Sequential([keras.Input((8,)), layers.Dense(4), layers.Dropout(0.1)])
base.trainable = False
model = keras.Sequential([base, layers.Dense(1)])
model.compile("adam", "mse")
"""


@pytest.mark.parametrize(
    ("ending", "versions"),
    [
        ("model.fit(x, y)\nbase.trainable = True  # here\nmodel.fit(x, y)", (2, 3)),
        ("model.fit(x, y)\nfor each in base.layers:\n each.trainable = True  # here\nmodel.fit(x, y)", (3,)),
        ("model.fit(x, y)\nmodel.layers[1].trainable = False  # here\nmodel.fit(x, y)", (2, 3)),
        ("base.trainable = True  # here\nmodel.fit(x, y)", (2,)),
        ("model.fit(x, y)\nbase.trainable = True\nmodel.compile('sgd', 'mse')\nmodel.fit(x, y)", ()),
        ("model.fit(x, y)\nbase.trainable = True\nmodel.evaluate(x, y)", ()),
        ("model.fit(x, y)\nbase.trainable = unknown\nmodel.fit(x, y)", ()),
        ("model.fit(x, y)\nbase.trainable = True\nunknown(model)\nmodel.fit(x, y)", ()),
        ("model.fit(x, y)\nbase.layers[1].trainable = True\nmodel.fit(x, y)", ()),
        ("model.fit(x, y)\nbase.trainable = True\nwith tf.GradientTape(): model(x)", ()),
        ("if unknown:\n base.trainable = True\n model.compile('sgd', 'mse')\nmodel.fit(x, y)", ()),
    ],
)  # fmt: skip
def test_fine_tuning(ending, versions):
    for version in versions:
        assert "call compile" in said("KL504", FINE_TUNING + ending, version)
    for version in (2, 3) if not versions else (3,) if versions == (2,) else ():
        said("KL504", FINE_TUNING + ending.replace("# here", ""), version)


def test_a_fit_in_the_other_arm_is_not_the_first():
    ending = "if unknown:\n model.fit(x, y)\nelse:\n base.trainable = True\n model.fit(x, y)"
    said("KL504", FINE_TUNING + ending)


GAN = """
critic = build()
critic.trainable = False  {mark}
pair = keras.Sequential([keras.Input((8,)), layers.Dense(8), critic])
pair.compile("adam", "mse")
for step in range(1000):
    {thaw}
    critic.train_on_batch(x, y)
    {freeze}
    pair.train_on_batch(x, y)
"""


def test_the_gan_that_freezes_once_needs_keras_2():
    said("KL504", GAN.format(mark="", thaw="", freeze=""), 2)
    assert "41 weights never" in said("KL504", GAN.format(mark="# here", thaw="", freeze=""))


@pytest.mark.parametrize("version", [2, 3])
def test_the_gan_that_flips_is_right(version):
    flips = {"thaw": "critic.trainable = True", "freeze": "critic.trainable = False"}
    said("KL504", GAN.format(mark="", **flips), version)


DEEP = "layers.Dense(64, 'relu'), layers.Dense(64, 'relu')"
NORMALIZED = "layers.Dense(64, 'relu'), layers.BatchNormalization(), layers.Dense(64, 'relu')"


@pytest.mark.parametrize(
    ("hidden", "optimizer", "callbacks", "found"),
    [
        (DEEP, "Adam(0.1)", "", True),
        (DEEP, "AdamW(learning_rate=1)", "EarlyStopping()", True),
        (DEEP, "RMSprop(0.3)", "", True),
        (DEEP, "SGD(2.0, momentum=0.9)", "", True),
        (DEEP, "Adam(1e-10)", "", True),
        (NORMALIZED, "Adam(1.0)", "", True),
        ("layers.Dense(8000, 'relu')", "Adam(0.1)", "", True),
        (DEEP, "Adam(0.01)", "", False),
        (DEEP, "Adam(lr=0.1)", "", False),
        (DEEP, "SGD(0.1)", "", False),
        (DEEP, "SGD(1.0, clipnorm=1)", "", False),
        (DEEP, "Adadelta(1.0)", "", False),
        (DEEP, "Adam(keras.optimizers.schedules.CosineDecay(0.1, 9))", "", False),
        (DEEP, "Adam(1e-8)", "LearningRateScheduler(unknown)", False),
        (DEEP, "Adam(1.0)", "unknown()", False),
        (NORMALIZED, "Adam(0.1)", "", False),
        ("layers.Dense(4, 'tanh'), layers.Dense(4, 'tanh')", "Adam(0.5)", "", False),
        ("layers.Dense(640)", "Adam(0.5)", "", False),
    ],
)
def test_rates(hidden, optimizer, callbacks, found):
    program = f"""
    model = keras.Sequential([keras.Input((8,)), {hidden}, layers.Dense(1)])
    model.compile(keras.optimizers.{optimizer}, "mse")  {"# here" * found}
    model.fit(x, y, callbacks=[{callbacks}])
    """
    said("KL510", program)


def test_a_rate_that_is_set_later_is_not_constant():
    program = f"""
    model = keras.Sequential([keras.Input((8,)), {DEEP}, layers.Dense(1)])
    model.compile(keras.optimizers.Adam(1.0), "mse")
    model.optimizer.learning_rate = 0.001
    """
    said("KL510", program)


def test_a_search_over_rates_may_go_too_far():
    program = f"""
    for rate in (1, 0.1, 0.01):
        model = keras.Sequential([keras.Input((8,)), {DEEP}, layers.Dense(1)])
        model.compile(keras.optimizers.Adam(rate), "mse")
    """
    said("KL510", program)
