"""Programs that run out of memory. A layer's line is found by the comment on it."""

CLASSIFIER = """\
import numpy as np
from keras import Input, Sequential, layers

net = Sequential([
    Input((64, 64, 3)),
    layers.Conv2D(16, 3, activation="relu"),  # first
    layers.MaxPooling2D(),  # pool
    layers.Conv2D(24, 3, padding="same"),  # second
    layers.Conv2D(24, 3, padding="same"),  # third
    layers.UpSampling2D(3),  # up
    layers.Conv2D(2, 1, name="thin"),  # thin
    layers.Flatten(),
    layers.Dense(900, activation="relu"),  # wide
    layers.Dense(1),
])
net.compile("adam", "mse")
x, y = np.zeros((90000, 64, 64, 3), "float32"), np.zeros(90000)
net.fit(x, y, batch_size=30000)  # fit
"""

SEQUENCES = """\
import keras
from keras import layers

ids = keras.Input((700,), dtype="int32")
x = layers.Embedding(50000, 48)(ids)  # table
x = layers.Conv1D(40, 3, padding="same")(x)  # conv
x = layers.MultiHeadAttention(6, 10)(x, x)  # attention
x = layers.LSTM(33, return_sequences=True)(x)  # lstm
x = layers.Dense(50001)(x)  # words
net = keras.Model(ids, x)
"""

SLICES = """\
import numpy as np

def batches(paths, size=4):
    while True:
        for start in range(0, len(paths), size):
            scans = np.concatenate([read_scan(path) for path in paths[start : start + size]])
            yield scans, scans

net.fit(batches(list_scans()), steps_per_epoch=10, epochs=2)
"""


def line_of(source, mark):
    lines = source.split("\n")
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"# {mark}"))
