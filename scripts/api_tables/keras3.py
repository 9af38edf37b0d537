"""Describes the Keras 3 that can be imported. As a program, it reads and writes JSON."""

import contextlib
import json
import sys

import keras
import numpy as np
from api_tables import live
from keras._tf_keras import keras as tensorflow_keras


def table(candidates):
    own, through_tensorflow = map(live.members_of, (keras, tensorflow_keras))
    return {
        "modules": live.by_module(own),
        "tensorflow_modules": live.by_module(through_tensorflow),
        "model": {name: True for name in dir(keras.Sequential()) if name[0] != "_"},
        "calls": live.signatures(keras, through_tensorflow | own),
        "names": {k: sorted(v) for k, v in live.accepted_names(keras, candidates).items()},
    }


if __name__ == "__main__":
    np.Inf = np.inf  # callbacks up to Keras 3.4 need this of NumPy 1
    with contextlib.redirect_stdout(sys.stderr):
        described = table(json.load(sys.stdin))
    json.dump(described, sys.stdout)
