#!/usr/bin/env python3
"""Print the bytes that XLA assigns to a training step on JAX, with or without a GPU.

    python measure_xla.py MODEL.py BATCH

That is the step's arguments and temporaries, and the next batch, which `fit` holds meanwhile.
Nothing is run. XLA's CPU kernels need scratch space that a GPU's do not, so on a CPU the figure is
higher than a GPU's peak: by a quarter or more, even without convolutions.
"""

import os
import runpy
import sys


def assigned_bytes(path, batch):
    os.environ["KERAS_BACKEND"] = "jax"
    import jax
    from measure_gpu import zeros_for

    model = runpy.run_path(path)["model"]
    data = zeros_for(model, batch)
    model.optimizer.build(model.trainable_variables)
    model.test_on_batch(*zeros_for(model, 1))  # makes the metrics' variables
    kinds = ("trainable", "non_trainable", "optimizer", "metrics")
    state = model._get_jax_state(**{f"{kind}_variables": True for kind in kinds})
    step = jax.jit(model.train_step, donate_argnums=0).lower(state, data).compile()
    stats, next_batch = step.memory_analysis(), sum(each.nbytes for each in jax.tree.leaves(data))
    return stats.argument_size_in_bytes + stats.temp_size_in_bytes + next_batch


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(assigned_bytes(sys.argv[1], int(sys.argv[2])))
