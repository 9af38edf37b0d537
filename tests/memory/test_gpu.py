import os
import subprocess
import sys
from dataclasses import replace
from statistics import median

import pytest

from benchmarks.memory import accuracy
from kerlint.layers.registry import layer_specs
from kerlint.memory.runtime import OPTS_OUT
from kerlint.model.unknown import UNKNOWN
from tests.layers.calls import COMMON
from tests.memory.test_estimates import MIB, START, workload

NAMES = "from keras.layers import *"
HALF = "keras.config.set_dtype_policy('mixed_bfloat16')"
BLOCKS = """*[layer for _ in range(8) for layer in (
    layers.Conv2D(32, 3, padding="same"), layers.BatchNormalization(), layers.Activation("swish")
)], layers.GlobalAveragePooling2D()"""
IMAGE = (64, 64, 32)  # 1 MiB for two samples


def test_estimates_are_near_the_peaks_recorded_with_jax():
    cases = list(accuracy.gpu_cases("jax"))
    errors = [abs(case.error("estimate")) for case in cases]
    assert median(errors) <= 0.10
    assert max(errors) <= 0.50
    assert [case.model for case in cases if case.lower_bound >= case.peak] == []


def test_the_lower_bound_is_under_the_peaks_recorded_with_pytorch():
    assert max(case.error("lower_bound") for case in accuracy.gpu_cases("torch")) < 0


@pytest.mark.parametrize(("policy", "tensor"), [("", MIB), (HALF, MIB / 2)])
def test_a_compiled_block_keeps_only_what_its_convolution_reads_and_writes(policy, tensor):
    estimate = workload(BLOCKS, IMAGE, before=policy).estimate(200)
    assert estimate.activations == pytest.approx(16 * 100 * tensor, rel=0.15)


@pytest.mark.parametrize(
    ("first", "options", "obstacle"),
    [
        ("layers.RandomRotation(0.1)", "", "RandomRotation"),
        ("layers.Identity()", ", jit_compile=False", "jit_compile"),
        ("layers.Identity()", ", run_eagerly=True", "run_eagerly"),
    ],
)
def test_a_step_that_is_not_compiled_needs_more(first, options, obstacle):
    plain = workload(f"{first}, {BLOCKS}", IMAGE, f"'sgd', 'mse'{options}")
    assert obstacle in plain.runtime.obstacle
    assert plain.peak(64) > 1.5 * workload(BLOCKS, IMAGE).peak(64)


REQUIRED = {
    **dict.fromkeys(("RandomRotation", "RandomZoom", "Hashing", "HashedCrossing"), (1,)),
    **dict.fromkeys(("RandomCrop", "RandomTranslation", "Resizing", "CenterCrop"), (1, 1)),
}


def test_the_layers_that_opt_out_are_those_of_keras():
    import keras

    opting_out = set()
    for name in layer_specs():
        try:
            layer = getattr(keras.layers, name)(*REQUIRED.get(name, ()))
        except (AttributeError, TypeError, ValueError):  # gone, or it needs other arguments
            continue
        if not layer.supports_jit:
            opting_out.add(name)
    assert opting_out == OPTS_OUT


@pytest.mark.parametrize(
    "layer",
    [
        *("LSTM(4)", "GRU(4)", "SimpleRNN(4)", "LSTM(4, recurrent_dropout=0.1)"),
        *("LSTM(4, 'relu')", "LSTM(4, use_cudnn=False)", "GRU(4, reset_after=False)"),
        *("GRU(4, unroll=True)", "Bidirectional(layers.LSTM(4))"),
    ],
)
def test_recurrent_layers_opt_out_as_they_do_beside_a_gpu(layer):
    import keras
    import tensorflow as tf

    with pytest.MonkeyPatch.context() as patch:  # only the question "is there a GPU" is answered
        patch.setattr(tf.config, "list_logical_devices", lambda kind=None: ["GPU"])
        real = eval(f"layers.{layer}", {"layers": keras.layers})
    compiled = all(each.supports_jit for each in real._flatten_layers())
    assert workload(f"layers.{layer}", (5, 3)).runtime.compiled == compiled


def attention(options, policy=HALF, backend="tensorflow"):
    before = f"{policy}\nattend = layers.MultiHeadAttention(8, 32{options})"
    stack = "layers.Lambda(lambda x: attend(x, x))"
    return workload(stack, (1024, 64), before=before, backend=backend).estimate(8)


@pytest.mark.parametrize(
    ("options", "policy", "backend", "flash"),
    [
        (", flash_attention=True", HALF, "tensorflow", True),
        ("", HALF, "tensorflow", False),
        ("", HALF, "jax", True),
        ("", "", "jax", False),
        ("", "", "torch", True),
        (", dropout=0.1", HALF, "jax", False),
    ],
)
def test_flash_attention_has_no_scores(options, policy, backend, flash):
    scores = 8 * 8 * 1024 * 1024 * 2
    estimate = attention(options, policy, backend)
    assert (estimate.peak < scores) == flash
    assert (estimate.lower_bound > scores) == ("dropout" in options)


def shared_by(replicas, costed):
    return replace(costed, compile=replace(costed.compile, replicas=replicas))


def test_data_parallel_training_divides_the_batch():
    one = workload(BLOCKS, IMAGE, "'sgd', 'mse', jit_compile=True")
    four = shared_by(4, one)
    assert four.estimate(64).activations == one.estimate(16).activations
    assert four.largest_batch(2**30) == pytest.approx(4 * one.largest_batch(2**30), abs=4)
    assert shared_by(UNKNOWN, one).estimate(64).lower_bound == one.estimate(1).lower_bound


COUNT_REPLICAS = f"""{START}
from kerlint.frontends.built.reading import read_model

keras.distribution.set_distribution(keras.distribution.DataParallel())
model = keras.Sequential([keras.Input((3,)), layers.Dense(1)])
model.compile("sgd", "mse")
[compile] = read_model(model).compiles
print(compile.backend, compile.replicas)
"""


def test_a_live_model_gives_its_backend_and_its_replicas():
    devices = {"KERAS_BACKEND": "jax", "XLA_FLAGS": "--xla_force_host_platform_device_count=4"}
    command = [sys.executable, "-c", COUNT_REPLICAS]
    done = subprocess.run(command, env=os.environ | devices, capture_output=True, text=True)
    assert done.stdout.split() == ["jax", "4"], done.stderr


@pytest.mark.parametrize("backend", ["tensorflow", "jax", "torch"])
def test_every_layer_is_priced_on_every_backend_and_grows_with_the_batch(backend):
    for layer, shapes, how in COMMON:
        if len(shapes) == 1 and how == {"call": "x", "dtype": "float32"}:
            stack = f"Dense({shapes[0][-1] or 1}), {layer}"
            costed = workload(stack, shapes[0][1:], before=NAMES, backend=backend)
            assert 0 <= costed.peak(1) <= costed.peak(64) <= costed.peak(4096), layer
