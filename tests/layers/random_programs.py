"""Writes a random model line by line, running each line in real Keras as it goes."""

import random
import re
import warnings

# By the rank that they take. N is a small number, K a window, S a stride, P a padding and F a
# data format; B is true or false.
ANY_RANK = [
    "Dense(N)", "Dense(N, 'relu', B)", "Activation('tanh')", "Dropout(0.2)", "LeakyReLU()",
    "BatchNormalization(scale=B)", "LayerNormalization(center=B)", "PReLU()", "Softmax()",
    "Flatten()", "Reshape((-1, N))", "Reshape((-1, 2, 1))", "GaussianNoise(0.1)", "Rescaling(2)",
]  # fmt: skip
BY_RANK = {
    2: ["RepeatVector(N)", "Embedding(N, N)", "Reshape((N, N))", "UnitNormalization()"],
    3: [
        "Conv1D(N, K, S, P, F)", "Conv1D(N, K, padding='causal', dilation_rate=S)",
        "SeparableConv1D(N, K, S, P)", "DepthwiseConv1D(K, depth_multiplier=S)",
        "Conv1DTranspose(N, K, S, P)", "MaxPooling1D(K, S, P)", "AveragePooling1D(K)",
        "GlobalAveragePooling1D(keepdims=B)", "UpSampling1D(S)", "ZeroPadding1D((S, K))",
        "Cropping1D((S, K))", "Permute((2, 1))", "LSTM(N, return_sequences=B)",
        "GRU(N, return_sequences=B, reset_after=B)", "SimpleRNN(N, use_bias=B)",
        "Bidirectional(layers.GRU(N, return_sequences=B))", "TimeDistributed(layers.Dense(N))",
        "SpatialDropout1D(0.1)", "GroupNormalization(S)",
    ],
    4: [
        "Conv2D(N, K, S, P, F)", "Conv2D(N, (K, K), padding=P, dilation_rate=(S, S))",
        "Conv2D(N, 1, groups=S)", "SeparableConv2D(N, K, S, P, depth_multiplier=S)",
        "DepthwiseConv2D(K, S, P)", "Conv2DTranspose(N, (K, K), S, P, None, F)",
        "MaxPooling2D((K, K), None, P, F)", "AveragePooling2D(K, S)", "GlobalMaxPooling2D(F, B)",
        "UpSampling2D((S, S), F)", "ZeroPadding2D(((S, 0), (K, S)))", "Cropping2D((S, S), F)",
        "Permute((3, 1, 2))", "Resizing(N, N)", "TimeDistributed(layers.Flatten())",
        "ConvLSTM1D(N, K, padding=P, return_sequences=B)",
    ],
    5: [
        "Conv3D(N, (K, 1, K), S, P)", "Conv3DTranspose(N, K, S, P)", "MaxPooling3D(K, S, P, F)",
        "GlobalAveragePooling3D()", "Cropping3D(1)", "TimeDistributed(layers.Conv2D(N, K))",
        "TimeDistributed(layers.MaxPooling2D(K))", "ConvLSTM2D(N, K, padding=P)",
    ],
}  # fmt: skip
# Given the wrong rank, these are refused by Keras 2 and 3 alike.
STRICT = ["LSTM(N)", "MaxPooling1D()", "MaxPooling2D()", "UpSampling2D()", "RepeatVector(N)"]
SHAREABLE = ("Dense", "Conv2D(", "Conv1D(", "BatchNormalization")
MERGES = ["Add()", "Multiply()", "Maximum()", "Concatenate()", "Concatenate(1)"]
HEADER = ["import keras", "from keras import layers"]


class Program:
    """`refused_at` is the line at which Keras raised, which is then the last."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.lines, self.names, self.refused_at = [], {}, None
        for line in HEADER:
            self.run(line)
        rank = self.rng.choice([2, 3, 3, 4, 4, 5])
        shape = tuple(self.rng.choices([2, 4, 6, 9, 12], k=rank - 1))
        self.rng.choice([self.sequential, self.functional, self.functional])(shape)

    @property
    def source(self):
        return "\n".join(self.lines) + "\n"

    @property
    def model_line(self):
        return next(n for n, line in enumerate(self.lines, 1) if line.startswith("model = "))

    def run(self, line):
        if self.refused_at is None:
            self.lines.append(line)
            try:
                with warnings.catch_warnings(action="ignore"):
                    exec(line, self.names)
            except (ValueError, IndexError):
                self.refused_at = len(self.lines)
        return self.refused_at is None

    def layer(self, shape):
        rng = self.rng
        choices = ANY_RANK + 2 * BY_RANK.get(len(shape), [])
        template = rng.choice(STRICT if rng.random() < 0.03 else choices)
        if template.startswith(("Dense", "Embedding", "PReLU", "Resh")) and max(shape[1:]) > 5000:
            template = "Dropout(0.1)"
        values = {
            "N": range(1, 7), "K": [1, 2, 2, 3], "S": [1, 1, 2], "B": [True, False],
            "P": ["valid", "same"], "F": [None, None, "channels_last", "channels_first"],
        }  # fmt: skip
        return "layers." + re.sub(
            r"\b[NKSBPF]\b", lambda m: repr(rng.choice(values[m[0]])), template
        )

    def sequential(self, shape):
        self.run(f"model = keras.Sequential([keras.Input({shape})])")
        shape = (None, *shape)
        for _ in range(self.rng.randint(2, 7)):
            if not self.run(f"model.add({self.layer(shape)})"):
                return
            shape = self.names["model"].output_shape

    def functional(self, shape):
        self.run(f"x0 = keras.Input({shape})")
        steps = self.rng.randint(3, 9)
        for step in range(1, steps + 1):
            if not self.run(self.step(step)):
                return
        self.run(f"model = keras.Model(x0, [x{steps}, x{self.rng.randrange(1, steps)}])")

    def step(self, step):
        rng, last = self.rng, f"x{step - 1}"
        shape, kind = self.names[last].shape, rng.random()
        peers = [f"x{n}" for n in range(step) if len(self.names[f"x{n}"].shape) == len(shape)]
        if kind < 0.18:
            return f"x{step} = layers.{rng.choice(MERGES)}([{last}, {rng.choice(peers)}])"
        if kind < 0.24 and len(shape) == 3:
            return f"x{step} = layers.MultiHeadAttention(2, 3)({last}, {rng.choice(peers)})"
        layer = self.layer(shape)
        if kind < 0.4:
            return f"x{step} = keras.Sequential([{layer}, layers.Dense(2)])({last})"
        if kind < 0.5:
            inner = f"i = keras.Input({shape[1:]}); inner = keras.Model(i, {layer}(i))"
            return f"{inner}; x{step} = inner({last})"
        if kind < 0.8 and layer.removeprefix("layers.").startswith(SHAREABLE):
            return f"shared = {layer}; shared({rng.choice(peers)}); x{step} = shared({last})"
        return f"x{step} = {layer}({last})"
