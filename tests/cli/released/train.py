"""Tell worn bearings from sound ones, by a spectrogram and 32 raw bursts of vibration.

This program has faults on purpose. bearing_wear_repaired.py is the same without them.
"""

import argparse
from pathlib import Path

import keras
import numpy as np
from keras import layers

SPECTROGRAM = (32, 64, 1)
BURSTS = (32, 1024)


def spectrogram_features(spectrogram):
    maps = layers.Rescaling(1 / 128)(spectrogram)
    for _ in range(2):
        maps = layers.Conv2D(32, 3, activation="relu")(maps)
    maps = layers.MaxPooling2D()(maps)
    features = layers.Flatten()(maps)
    features = layers.Dense(500, activation="relu")(features)
    return layers.Dense(500, activation="relu")(features)


def burst_features(bursts):
    features = layers.Flatten()(layers.Rescaling(1 / 128)(bursts))
    for width in (64, 250, 500):
        features = layers.Dense(width, activation="relu")(features)
    return features


def build_model():
    spectrogram, bursts = keras.Input(SPECTROGRAM), keras.Input(BURSTS)
    both = layers.Concatenate()([spectrogram_features(spectrogram), burst_features(bursts)])
    hidden = layers.Dense(300, activation="relu")(both)
    hidden = layers.Dense(100, activation="relu")(both)  # noqa: F841
    worn = layers.Dense(1, activation="softmax")(both)
    model = keras.Model([spectrogram, bursts], worn)
    model.compile(
        optimizer=keras.optimizers.Adam(lr=5e-4, decay=1e-6),
        loss="sparse_categorical_crossentropy",
        metrics=["accuracy"],
    )
    return model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default="recordings")
    parser.add_argument("--rows", type=int, default=800_000)
    parser.add_argument("--epochs", type=int, default=20)
    options = parser.parse_args()

    def recorded(name, *shape):
        return np.load(options.folder / f"{name}.npy").reshape(options.rows, *shape)

    signals = [recorded("spectrograms", *SPECTROGRAM), recorded("bursts", *BURSTS)]
    return build_model().fit(signals, recorded("worn"), epochs=options.epochs, steps_per_epoch=100)


if __name__ == "__main__":
    main()
