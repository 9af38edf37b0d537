#!/usr/bin/env python3
"""The memory that XLA assigns to TensorFlow's training step on a GPU that only JAX can use.

    python tensorflow_step.py export FOLDER models/unet.py:64 ...   # with TensorFlow, anywhere
    python tensorflow_step.py compile FOLDER/unet_64.mlir.gz ...    # with JAX, on the GPU

TensorFlow traces and differentiates the step, and JAX's copy of XLA compiles the result. The figure
is the step's arguments and temporaries. Nothing is run, so it is not a measured peak.
"""

import gzip
import os
import sys
from pathlib import Path


def export(folder, case):
    from measure_peak import load_model, make_batch

    os.environ["KERAS_BACKEND"] = "tensorflow"
    import keras
    import tensorflow as tf

    keras.backend.clear_session()
    keras.config.set_dtype_policy("float32")
    path, batch = case.rsplit(":", 1)
    model = load_model(path)
    data = make_batch(tf, model, int(batch))
    model.optimizer.build(model.trainable_variables)
    step = tf.function(model.train_step, jit_compile=True)
    module = step.experimental_get_compiler_ir(data)(stage="stablehlo")
    Path(folder, f"{Path(path).stem}_{batch}.mlir.gz").write_bytes(gzip.compress(module.encode()))


def assigned_bytes(path):
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    device = jax.devices()[0]
    module = gzip.decompress(Path(path).read_bytes()).decode()
    stats = device.client.compile_and_load(module, [device]).get_compiled_memory_stats()
    return stats.argument_size_in_bytes + stats.temp_size_in_bytes


if __name__ == "__main__":
    if sys.argv[1:2] == ["export"]:
        for case in sys.argv[3:]:
            export(sys.argv[2], case)
    elif sys.argv[1:2] == ["compile"]:
        for path in sys.argv[2:]:
            print(Path(path).name.partition(".")[0], assigned_bytes(path), sep="\t", flush=True)
    else:
        sys.exit(__doc__)
