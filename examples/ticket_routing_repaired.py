"""Send each support ticket to the team that should answer it. A line is `team<TAB>text`.

This is ticket_routing.py with its fault repaired.
"""

import argparse

import keras
import numpy as np
import tensorflow as tf
from keras import layers

TEAMS = 12
LENGTH = 256


def build_model():
    model = keras.Sequential(
        [
            keras.Input((LENGTH,), dtype="int32"),
            layers.Embedding(256, 32),
            layers.Conv1D(64, 5, activation="relu"),
            layers.GlobalMaxPooling1D(),
            layers.Dense(TEAMS, activation="softmax"),
        ]
    )
    model.compile(optimizer="adam", loss="sparse_categorical_crossentropy")
    return model


def encode(tickets):
    for ticket in tickets:
        team, text = ticket.encode().split(b"\t", 1)
        yield np.frombuffer(text[:LENGTH].ljust(LENGTH), "uint8"), int(team)


def read_tickets(path):
    with open(path, encoding="utf-8") as file:
        tickets = file.read().splitlines()
    signature = (tf.TensorSpec((LENGTH,), tf.int32), tf.TensorSpec((), tf.int32))
    return tf.data.Dataset.from_generator(lambda: encode(tickets), output_signature=signature)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", default="tickets.tsv")
    parser.add_argument("--epochs", type=int, default=5)
    options = parser.parse_args()

    dataset = read_tickets(options.tickets).shuffle(10_000).batch(64)
    return build_model().fit(dataset, epochs=options.epochs, shuffle=False)


if __name__ == "__main__":
    main()
