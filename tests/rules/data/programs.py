"""The start of a program on `beans.csv`."""

START = """\
import keras, numpy as np, pandas as pd, tensorflow as tf
from keras import layers
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import *
def net(width, units=3, loss="sparse_categorical_crossentropy", head="softmax", first=()):
    model = keras.Sequential([keras.Input((width,)), *first, layers.Dense(units, head)])
    model.compile("adam", loss)
    return model
df = pd.read_csv("beans.csv")
x, y = df[["area", "price"]].values, df["kind"].values
"""
