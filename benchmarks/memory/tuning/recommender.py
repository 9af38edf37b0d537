"""Two large embedding tables, a product and a tower, with two outputs."""

import keras
from keras import layers


def build():
    user, history = keras.Input((1,), dtype="int32"), keras.Input((50,), dtype="int32")
    person = layers.Embedding(120000, 96)(user)
    items = layers.Embedding(60000, 96)(history)
    taste = layers.Flatten()(layers.Attention(use_scale=True)([person, items]))
    person = layers.Flatten()(person)
    x = layers.Concatenate()([layers.Multiply()([person, taste]), person, taste])
    x = layers.AlphaDropout(0.1)(layers.Dense(512, activation="selu")(x))
    outputs = [layers.Dense(1, activation="sigmoid")(x), layers.Dense(1)(x)]
    model = keras.Model([user, history], outputs)
    model.compile("adagrad", ["binary_crossentropy", "huber"])
    return model


model = build()
