#!/usr/bin/env python3
"""Measure the peak memory of `fit` on an NVIDIA GPU, or the largest batch that fits.

    python measure_gpu.py models/unet.py:64 models/gru.py:512     # the peak at each batch
    python measure_gpu.py --largest --memory 6 models/unet.py:64  # searching from 64

It needs only Keras, and JAX or PyTorch. Each file is executed, and must bind `model` to a
compiled model whose inputs are known apart from the batch axis.

A peak is the most that the backend's allocator had handed out during a second `fit` of three
steps: weights, optimizer slots, the batches on the device, activations, gradients and cuDNN's
workspace. The first `fit` is left out, since XLA then tries kernels that it does not keep.
The CUDA context is outside the allocator, and is not counted.
"""

import argparse
import gc
import os
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

STEPS = 3
OUT_OF_MEMORY = ("RESOURCE_EXHAUSTED", "out of memory")


def zeros_for(model, rows):
    """Inputs and targets."""
    import numpy as np

    losses = model.loss if isinstance(model.loss, list) else [model.loss] * len(model.outputs)

    def inputs(tensor):
        dtype = "float32" if "float" in tensor.dtype else tensor.dtype
        return np.zeros((rows, *tensor.shape[1:]), dtype)

    def targets(tensor, loss):
        if "sparse" in getattr(loss, "name", str(loss)):
            return np.zeros((rows, *tensor.shape[1:-1]), "int32")
        return np.zeros((rows, *tensor.shape[1:]), "float32")

    x, y = list(map(inputs, model.inputs)), list(map(targets, model.outputs, losses))
    return tuple(arrays[0] if len(arrays) == 1 else arrays for arrays in (x, y))


def training(path, batch):
    """A function that fits the file's model to zeros."""
    model = runpy.run_path(path)["model"]
    x, y = zeros_for(model, STEPS * batch)

    def fit():
        model.fit(x, y, batch_size=batch, shuffle=False, verbose=0)
        model.get_weights()  # JAX reports a step that ran out of memory only when it is read

    return fit


def jax_peak(fit):
    import jax

    stats = jax.devices("gpu")[0].memory_stats
    # JAX cannot reset its peak, so fill the memory up to the old one and subtract the filling.
    before = stats()
    filling = jax.numpy.zeros((before["peak_bytes_in_use"] - before["bytes_in_use"]) // 4)
    filled = filling.block_until_ready().nbytes
    fit()
    return stats()["peak_bytes_in_use"] - filled


def torch_peak(fit):
    import torch

    torch.cuda.reset_peak_memory_stats()
    fit()
    return torch.cuda.max_memory_allocated()


def card_bytes():
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query)) * 2**20


def measure_here(path, batch, options):
    share = options.memory * 2**30 / card_bytes() if options.memory else 0.95
    os.environ.update(KERAS_BACKEND=options.backend, XLA_PYTHON_CLIENT_MEM_FRACTION=str(share))
    if not options.largest:  # cases that run at once then share the card
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    if options.backend == "torch":
        import torch

        torch.cuda.set_per_process_memory_fraction(share)
    fit = training(path, batch)
    fit()
    gc.collect()
    return 0 if options.largest else {"jax": jax_peak, "torch": torch_peak}[options.backend](fit)


def measure(path, batch, options):
    """In a process of its own. `None` if the memory ran out."""
    flags = [f"--backend={options.backend}", f"--memory={options.memory}"]
    flags += ["--largest"] * options.largest
    command = [sys.executable, __file__, "--here", *flags, f"{path}:{batch}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return int(done.stdout.split()[-1])
    if any(words in done.stderr for words in OUT_OF_MEMORY):
        return None
    raise RuntimeError(done.stderr[-600:])


def largest_batch(path, batch, options):
    """To within 4%."""
    fits, fails = 0, None
    while fails is None or fails - fits > max(1, fits // 25):
        if measure(path, batch, options) is None:
            fails = batch
        else:
            fits = batch
        batch = batch + batch // 4 + 1 if fails is None else (max(fits, fails * 0.6) + fails) // 2
        batch = max(int(batch), fits + 1)
    return fits


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="+", metavar="MODEL.py:BATCH")
    parser.add_argument("--backend", choices=("jax", "torch"), default="jax")
    parser.add_argument("--largest", action="store_true", help="search for the largest batch")
    parser.add_argument("--memory", type=float, default=0, help="GiB that one case may use")
    parser.add_argument("--jobs", type=int, default=1, help="cases at once")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    cases = [(path, int(batch)) for path, batch in (c.rsplit(":", 1) for c in options.cases)]
    if options.here:
        print(measure_here(*cases[0], options))
        return

    def report(case):
        try:
            figure = (largest_batch if options.largest else measure)(*case, options)
        except RuntimeError as error:
            print(f"{case[0]} failed: {error}", file=sys.stderr)
        else:
            result = "out of memory" if figure is None else figure
            print(*case, options.backend, result, sep="\t", flush=True)

    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(report, cases))


if __name__ == "__main__":
    main()
