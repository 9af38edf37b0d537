import json
import subprocess
import sys
from statistics import median

import pytest

from benchmarks.memory import accuracy
from kerlint.layers.cost import GUESS
from kerlint.layers.registry import layer_specs
from kerlint.layers.spec import Spec
from kerlint.memory import Workload
from tests.support import facts_of

MIB = 2**20
START = "import keras\nimport numpy as np\nfrom keras import layers, ops\n"

GONE = {"Highway", "JZS1", "MaxoutDense"}  # no Keras that can be measured has them


def workload(layers, shape=(1024,), compile="'sgd', 'mse'", before="", after="", **options):
    facts = facts_of(
        f"{START}{before}\nmodel = keras.Sequential([keras.Input({shape}), {layers}])\n"
        f"{after}\nmodel.compile({compile})"
    )
    return Workload(facts.compiles[-1].graph, compile=facts.compiles[-1], **options)


@pytest.mark.parametrize(
    ("folder", "usual", "worst"),
    [("models", 0.10, 0.30), ("tuning", 0.15, 0.35), ("held_out", 0.05, 0.25)],
)
def test_estimates_are_near_the_recorded_peaks(folder, usual, worst):
    cases = list(accuracy.cases(folder))
    errors = [abs(case.error("estimate")) for case in cases]
    assert median(errors) <= usual
    assert max(errors) <= worst
    assert all(case.lower_bound < min(case.peak, case.estimate) for case in cases)


@pytest.mark.parametrize("model", sorted(accuracy.HERE.glob("*/*.py")), ids=lambda path: path.stem)
def test_the_quick_ceiling_is_above_the_estimate(model):
    workload = accuracy.profile_of(model, 1, "gpu", "jax").workload
    for batch in (1, 4096):
        assert workload.ceiling(batch) > workload.peak(batch)


@pytest.mark.parametrize(
    ("stack", "loss"),
    [
        ("TD(layers.Dense(2000, 'softmax'))", "sparse_categorical_crossentropy"),
        ("layers.Dense(64), TD(keras.Sequential([layers.Dense(64), layers.Dense(4)]))", "mse"),
    ],
    ids=["hidden logits", "gradients of slices"],
)
def test_time_distributed_costs_what_it_does_in_tensorflow(stack, loss, tmp_path):
    model = tmp_path / "model.py"
    model.write_text(
        f"{START}TD = layers.TimeDistributed\n"
        f"model = keras.Sequential([keras.Input((16, 8)), {stack}])\nmodel.compile('sgd', {loss!r})"
    )
    peak = accuracy.measured("measure_peak.py", model, "128")
    assert accuracy.profile_of(model, 128).estimate.peak == pytest.approx(peak, rel=0.25)


def test_an_estimate_is_near_a_peak_that_is_measured_now():
    model = accuracy.HERE / "models" / "mlp_deep_dropout.py"
    command = [sys.executable, accuracy.HERE / "measure_peak.py", model, "2048", "--json"]
    measured = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    estimate = accuracy.profile_of(model, 2048).estimate
    assert estimate.peak == pytest.approx(measured["peak_bytes"], rel=0.25)
    assert estimate.lower_bound < measured["peak_bytes"]


def test_only_layers_that_cannot_be_followed_lack_a_cost():
    specs = layer_specs().values()
    unpriced = {s.type for s in specs if s.cost is GUESS and type(s).costs is Spec.costs}
    assert {name for name in unpriced if "Cell" not in name} - GONE == {
        *("Lambda", "TFSMLayer", "JaxLayer", "FlaxLayer", "TorchModuleWrapper", "DenseFeatures"),
        *("MelSpectrogram", "STFTSpectrogram"),
    }


OPTIMIZERS = [
    *("SGD()", "SGD(momentum=0.9)", "RMSprop()", "RMSprop(momentum=0.9, centered=True)"),
    *("Adam()", "Adam(amsgrad=True)", "Adam(use_ema=True)", "Adam(gradient_accumulation_steps=2)"),
    *("AdamW()", "Adagrad()", "Adadelta()", "Adamax()", "Nadam()", "Lion()", "Lamb()", "Ftrl()"),
]


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_optimizer_slots_are_those_of_keras(optimizer):
    import keras

    real = eval(f"keras.optimizers.{optimizer}", {"keras": keras})
    real.build([keras.Variable("zeros", (8, 4))])
    slots = sum(tuple(variable.shape) == (8, 4) for variable in real.variables)
    costed = workload("layers.Dense(4, use_bias=False)", (8,), f"keras.optimizers.{optimizer}")
    assert costed.estimate(1).optimizer == slots * 8 * 4 * 4


@pytest.mark.parametrize(("device", "times"), [("cpu", 5), ("gpu", 4)])
def test_a_dominant_weight_is_held_several_times_under_adam(device, times):
    costed = workload("layers.Dense(1024, use_bias=False)", compile="'adam', 'mse'", device=device)
    estimate = costed.estimate(1)
    assert (estimate.weights, estimate.optimizer) == (4 * MIB, 8 * MIB)
    assert estimate.peak == pytest.approx(times * 4 * MIB, rel=0.01)


def test_an_unknown_optimizer_is_taken_for_adam_but_not_in_the_lower_bound():
    costed = workload("layers.Dense(1024, use_bias=False)", compile="load(), 'mse'")
    assert costed.optimizer.assumed
    assert costed.estimate(1).optimizer == 8 * MIB
    assert costed.estimate(1).lower_bound == pytest.approx(4 * MIB, rel=0.01)


DEEP = "*[layers.Dense(64, 'relu') for _ in range(20)]"


def test_frozen_layers_below_the_trained_ones_keep_nothing():
    freeze = "for layer in model.layers[:-1]: layer.trainable = False"
    frozen = workload(DEEP, (64,), "'adam', 'mse'", after=freeze).estimate(4096)
    trained = workload(DEEP, (64,), "'adam', 'mse'").estimate(4096)
    assert trained.activations == 22 * MIB  # the batch, the targets and 20 outputs
    assert frozen.activations == 4 * MIB
    assert frozen.optimizer * 20 == trained.optimizer


def test_inference_holds_one_layer_at_a_time():
    estimate = workload(DEEP, (64,), "'adam', 'mse'", training=False).estimate(4096)
    assert estimate.optimizer == 0
    assert estimate.peak - estimate.weights == 3 * MIB


def test_a_shared_layer_has_its_weights_once_and_its_activations_at_each_call():
    before = "shared = layers.Dense(64, 'relu')"
    once = workload("shared", (64,), before=before).estimate(4096)
    twice = workload("layers.Lambda(lambda x: shared(shared(x)))", (64,), before=before)
    assert twice.estimate(4096).weights == once.weights
    assert twice.estimate(4096).activations == once.activations + MIB


def test_mixed_precision_halves_activations_and_not_weights():
    mixed = "keras.mixed_precision.set_global_policy('mixed_float16')"
    full, half = (workload(DEEP, (64,), before=line).estimate(4096) for line in ("", mixed))
    assert half.weights == full.weights
    assert half.activations / full.activations == pytest.approx(0.55, abs=0.05)


def test_a_model_called_with_training_off_keeps_no_dropout_masks():
    def held(mode):
        inner = "inner = keras.Sequential([layers.Dropout(0.5)])"
        layers = f"layers.Dense(64), layers.Lambda(lambda x: inner(x, training={mode}))"
        return workload(layers, (64,), before=inner).estimate(4096).activations

    assert held(True) - held(False) == MIB // 4


def test_the_largest_tensor_may_be_inside_a_layer():
    attend = "layers.Lambda(lambda x: attention(x, x))"
    costed = workload(attend, (512, 16), before="attention = layers.MultiHeadAttention(4, 4)")
    largest = costed.estimate(2).largest
    assert (largest.shape, largest.bytes) == ((2, 4, 512, 512), 8 * MIB)


def test_a_batch_folded_into_other_axes_keeps_its_size():
    fold = "layers.Lambda(lambda x: ops.reshape(x, (-1, 8))), layers.Dense(1024)"
    assert workload(fold, (32, 8)).estimate(4).largest.shape == (128, 1024)


def test_the_data_gives_open_axes_their_size():
    program = """
model = keras.Sequential([keras.Input((None, None, 3)), layers.Conv2D(8, 3)])
model.compile("sgd", "mse")
model.fit(np.zeros((100, 34, 66, 3)), targets)"""
    [run] = facts_of(START + program).runs
    assert Workload(run.graph).estimate(2).at_least
    estimate = Workload.of(run).estimate(2)
    assert (estimate.largest.shape, estimate.at_least) == ((2, 32, 64, 8), False)


@pytest.mark.parametrize(
    ("layers", "compile", "reason"),
    [
        ("layers.Dense(width())", "'sgd', 'mse'", "some sizes are unknown"),
        ("layers.Dense(8), elsewhere.Layer()", "'sgd', 'mse'", "could not be followed"),
        ("layers.Dense(8, elsewhere.function)", "'sgd', 'mse'", "Dense has no cost rule"),
        ("layers.Dense(8)", "'sgd', elsewhere.loss", "the loss has no cost rule"),
    ],
)
def test_what_is_not_counted_is_named(layers, compile, reason):
    estimate = workload(layers, compile=compile, before="import elsewhere").estimate(8)
    assert estimate.at_least
    assert any(reason in omission for omission in estimate.omissions)


def test_the_cpu_adds_scratch_space():
    layers = "layers.Conv2D(8, 3), layers.MaxPooling2D(), layers.Conv2D(8, 3)"
    gpu, cpu = (workload(layers, (64, 64, 3), device=name).estimate(8) for name in ("gpu", "cpu"))
    assert cpu.activations == gpu.activations
    assert cpu.peak > gpu.peak + 10 * MIB


def test_the_largest_batch_is_the_last_that_fits():
    costed = workload(DEEP, (64,))
    largest = costed.largest_batch(100 * MIB)
    assert costed.estimate(largest).peak <= 100 * MIB < costed.estimate(largest + 1).peak
    assert costed.sample_bytes() == pytest.approx(100 * MIB / largest, rel=0.01)
    assert costed.largest_batch(1024) == 0
    assert workload("layers.ReLU()", "(width(),)").largest_batch(MIB) is None


def test_a_size_past_any_machine_counts_as_unknown():
    assert workload("layers.Dropout(0.1), layers.Dense(9)", "(10**18,) * 30").estimate(8).at_least
