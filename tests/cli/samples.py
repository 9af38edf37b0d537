"""Programs with known findings."""

import json
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
KERLINT = [sys.executable, "-m", "kerlint"]

# KL101, an error, on line 5.
FAULTY = """\
import keras

model = keras.Sequential([
    keras.Input((4,)),
    keras.layers.Dense(1, activation="softmax"),
])
"""
CLEAN = FAULTY.replace("softmax", "sigmoid")

# KL401, a warning with a cost, on line 4.
HEAVY = """\
from keras import Input, Sequential, layers

model = Sequential([Input((100, 100, 3)), layers.Flatten()])
model.add(layers.Dense(500, activation="relu"))
"""

# A fault that shows only when the builder is called with 1.
BUILDER = """\
import keras

def build(units):
    return keras.Sequential([keras.Input((4,)), keras.layers.Dense(units, "softmax")])
"""
CALLER = "from builder import build\n\nmodel = build(1)\n"


def notebook(*sources, **metadata):
    """A Markdown cell, then a code cell for each source."""
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["# Title"]}]
    cells += [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": source.splitlines(True)}
        for source in sources
    ]
    document = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, indent=1)
