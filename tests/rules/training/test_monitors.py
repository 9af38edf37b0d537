# ruff: noqa: E501 - each line of a table is one program

import pytest

from kerlint.model.target import Target
from tests.rules.training.programs import said

OWN = """
def dice_coef(truth, guess): return unknown(truth, guess)
def closeness(truth, guess): return unknown(truth, guess)
def top(k):
    def metric(truth, guess): return unknown(truth, guess)
    metric.__name__ = f"top_{k}"
    return metric
class Overlap(keras.metrics.Metric):
    def __init__(self): super().__init__(name="accuracy")
class overlap(Overlap): pass
class Scorer(Callback):
    def on_epoch_end(self, epoch, logs): logs["val_score"] = 1
"""
BEST = "ModelCheckpoint('a.keras', save_best_only=True, "


def watch(metrics, callbacks, version, mark=""):
    program = f"""{OWN}
model = build(metrics=[{metrics}])
watchers = [{callbacks}]  {mark}
model.fit(x, y, validation_split=0.2, callbacks=watchers)
"""
    return said("KL502", program, version)


@pytest.mark.parametrize(
    ("metrics", "callbacks", "version", "words"),
    [
        ("'accuracy'", "EarlyStopping('val_acc')", 3, "raises after the first epoch; write 'val_accuracy'"),
        ("'accuracy'", "EarlyStopping('val_acc')", Target(2, (2, 4)), "never stops"),
        ("'acc'", "ReduceLROnPlateau('val_accuracy')", 2, "write 'val_acc'"),
        ("", BEST + "monitor='val_accuracy')", 2, "never saves"),
        ("", BEST + "monitor='val_accuracy', mode='max')", 3, "saves every epoch"),
        ("", "ModelCheckpoint('a.keras', 'val_acc')", 3, "raises"),
        ("", "EarlyStopping('val-loss')", 2, "write 'val_loss'"),
        ("'AUC'", "EarlyStopping('val_auc', mode='max')", 3, "write 'val_AUC'"),
        ("keras.metrics.SparseCategoricalAccuracy()", "EarlyStopping('val_accuracy')", 2, "write 'val_sparse_"),
        ("keras.metrics.MeanAbsoluteError()", "EarlyStopping('mae')", 3, "write 'mean_absolute_error'"),
        ("closeness", "EarlyStopping('val_accuracy'), Scorer()", 2, "'val_closeness'"),
        ("'acc'", "ModelCheckpoint('{epoch}-{val_accuracy:.2f}.keras')", 2, "in its path"),
        ("'acc'", "EarlyStopping('val_acc', mode='min')", 3, "use mode='max'"),
        ("", BEST + "mode='max')", 3, "keeps the worst model"),
        ("'mae'", "ReduceLROnPlateau('val_mae', mode='max')", 2, "lower is better"),
        ("'AUC'", BEST + "monitor='val_auc')", 2, "Keras 2 takes for 'min'"),
        ("dice_coef", "EarlyStopping('val_dice_coef')", 2, "use mode='max'"),
        ("closeness", "EarlyStopping('val_closeness')", 3, "cannot tell which way"),
    ],
)  # fmt: skip
def test_found(metrics, callbacks, version, words):
    assert words in watch(metrics, callbacks, version, "# here")


@pytest.mark.parametrize(
    ("metrics", "callbacks", "version"),
    [
        ("'accuracy'", "EarlyStopping('val_acc')", 2),
        ("'mae'", "EarlyStopping('val_mean_absolute_error')", 2),
        ("'AUC'", "EarlyStopping('val_auc')", 2),
        ("keras.metrics.AUC()", "EarlyStopping('val_auc_1')", 3),
        ("keras.metrics.AUC(name='prc')", "EarlyStopping('val_prc')", 3),
        ("keras.metrics.AUC(name=unknown)", "EarlyStopping('val_prc')", 3),
        ("keras.metrics.Precision(name='error')", "EarlyStopping('error', mode='max')", 3),
        ("unknown", "EarlyStopping('val_accuracy')", 3),
        ("Overlap()", "EarlyStopping('val_accuracy', mode='max')", 3),
        ("overlap()", "EarlyStopping('val_accuracy', mode='max')", 3),
        ("top(3)", "EarlyStopping('val_top_3', mode='max')", 3),
        ("closeness", "EarlyStopping('val_closeness', mode='min')", 3),
        ("closeness", "EarlyStopping('val_closeness')", 2),
        ("", "Scorer(), EarlyStopping('val_score', mode='max')", 3),
        ("", "unknown(), EarlyStopping('val_score', mode='max')", 3),
        ("", "LambdaCallback(on_epoch_end=unknown), EarlyStopping('score', mode='max')", 3),
        ("", "EarlyStopping(unknown), EarlyStopping(mode=unknown)", 3),
        ("", "EarlyStopping(**unknown)", 3),
        ("", "ModelCheckpoint('a.h5', 'val_acc', mode='min')", 2),
        ("", "ModelCheckpoint('{epoch:02d}-{val_loss:.2f}.keras')", 3),
        ("", "ReduceLROnPlateau(), EarlyStopping('learning_rate', mode='min')", 3),
    ],
)
def test_silent(metrics, callbacks, version):
    watch(metrics, callbacks, version)


@pytest.mark.parametrize("newer", ["layers.Rescaling(2)", "keras.optimizers.SGD(learning_rate=1)"])
def test_newer_names_show_that_accuracy_is_not_logged_as_acc(newer):
    program = f"""
    {newer}
    build(metrics=["accuracy"]).fit(x, y, callbacks=[EarlyStopping("acc")])  # here
    """
    assert "write 'accuracy'" in said("KL502", program, 2)


def test_missing_validation_is_one_finding_on_the_fit():
    program = """
    watchers = [EarlyStopping(), ReduceLROnPlateau()]
    build().fit(x, y, callbacks=watchers)  # here
    unknown().fit(x, y, epochs=2, callbacks=watchers)  # here
    build().fit(x, y, callbacks=watchers, validation_data=unknown)
    build().fit(x, y, callbacks=watchers, **unknown)
    build().fit(x, y, callbacks=[ModelCheckpoint("a.keras"), EarlyStopping("loss")])
    """
    assert "no validation data, so it never stops training" in said("KL502", program)


def test_a_forgotten_validation_source_is_the_one_cause():
    held_out = "photos = keras.utils.image_dataset_from_directory('photos/val')\n"
    said("KL502", held_out + "build().fit(x, y, callbacks=[EarlyStopping()])")


def test_what_a_condition_chooses_together_belongs_together():
    program = """
    held_out, watchers, name = None, [], "loss"
    if unknown:
        held_out, name = (x, y), "val_loss"
        watchers.append(EarlyStopping())
    build().fit(x, y, validation_data=held_out, callbacks=[*watchers, ReduceLROnPlateau(name)])
    """
    said("KL502", program)


def test_several_outputs_put_their_names_in_front():
    program = """
    start = keras.Input((8,))
    model = keras.Model(start, [layers.Dense(1, name=name)(start) for name in ("age", "size")])
    model.compile("adam", "mse", metrics={"age": "mae"})
    model.fit(x, [y, y], validation_split=0.2, callbacks=[
        EarlyStopping("val_mae", mode="min"),  # here
        EarlyStopping("val_age_mae", mode="min"),
        EarlyStopping("val_loss"),
        EarlyStopping("val_size_mae", mode="min"),  # here
        EarlyStopping("val_years_loss", mode="min"),  # here
        EarlyStopping("val_size_loss", mode="min"),
        EarlyStopping("val_size_loss"),  # here
    ])
    """
    assert "write 'val_age_mae'" in said("KL502", program)


@pytest.mark.parametrize(
    "making",
    [
        """
        class Own(keras.Sequential):
            def train_step(self, data): return {"spread": 1}
        model = Own([keras.Input((8,)), layers.Dense(1)])
        """,
        """
        class Tracked(layers.Layer):
            def __init__(self):
                super().__init__()
                self.spread = keras.metrics.Mean(name="spread")
            def call(self, values): return values
        model = keras.Sequential([keras.Input((8,)), Tracked()])
        """,
        """
        start = keras.Input((8,))
        model = keras.Model(start, layers.Dense(1)(start))
        model.add_metric(start, name="spread")
        """,
    ],
)
def test_a_model_may_log_names_of_its_own(making):
    ending = """
        model.compile("adam", "mse", metrics=["mae"])
        model.fit(x, y, callbacks=[EarlyStopping("spread", mode="min")])
    """
    said("KL502", making + ending, 2)
