"""Take the grain out of scanned film. Each file holds one shot: 100 frames of 400 x 400.

This is film_grain.py with its faults repaired.
"""

import argparse
from pathlib import Path

import keras
import numpy as np
from keras import layers


def build_model(side=400):
    model = keras.Sequential(
        [
            keras.Input((side, side, 1)),
            layers.Conv2D(84, 3, padding="same", activation="relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(16, 3, padding="same", activation="relu"),
            layers.Conv2DTranspose(1, 3, strides=2, padding="same", activation="sigmoid"),
        ]
    )
    model.compile(optimizer="adam", loss="mse")
    return model


def read_shot(path, options):
    return np.load(path).reshape(options.frames, options.side, options.side, 1)


def with_grain(frames):
    return frames + np.random.normal(0, 0.05, frames.shape).astype("float32")


def batches(paths, options):
    while True:
        chosen = np.random.choice(paths, options.batch_size)
        moment = np.random.randint(options.frames)
        frames = np.stack([read_shot(path, options)[moment] for path in chosen])
        yield with_grain(frames), frames


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default="shots")
    parser.add_argument("--frames", type=int, default=100)
    parser.add_argument("--side", type=int, default=400)
    parser.add_argument("--batch-size", type=int, default=5)
    parser.add_argument("--steps", type=int, default=72)
    parser.add_argument("--epochs", type=int, default=50)
    options = parser.parse_args()

    training = batches(sorted(options.folder.glob("train/*.npy")), options)
    validation = batches(sorted(options.folder.glob("held_out/*.npy")), options)
    model = build_model(options.side)
    return model.fit(
        training,
        steps_per_epoch=options.steps,
        epochs=options.epochs,
        validation_data=validation,
        validation_steps=8,
        shuffle=False,
    )


if __name__ == "__main__":
    main()
