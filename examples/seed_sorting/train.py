"""Tells grains apart by their seeds. The measurements in seeds.csv are made up."""

from pathlib import Path

import keras
import pandas as pd
from keras import layers
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import LabelEncoder, StandardScaler

seeds = pd.read_csv(Path(__file__).parent / "seeds.csv")
features = seeds.drop(columns="grain")
grains = LabelEncoder().fit_transform(seeds["grain"])
x_train, x_test, y_train, y_test = train_test_split(features, grains, test_size=0.2, random_state=0)
scaler = StandardScaler().fit(x_train)

model = keras.Sequential(
    [keras.Input((4,)), layers.Dense(16, activation="relu"), layers.Dense(4, activation="softmax")]
)
model.compile(keras.optimizers.Adam(0.03), "sparse_categorical_crossentropy", metrics=["accuracy"])
model.fit(scaler.transform(x_train), y_train, epochs=20)
loss, accuracy = model.evaluate(x_test, y_test)
