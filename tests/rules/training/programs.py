"""What the programs of these tests begin with."""

from textwrap import dedent

from tests.support import check

START = """
import keras
import numpy as np
import tensorflow as tf
from keras import layers
from keras.callbacks import *
from elsewhere import unknown

x, y = np.random.rand(400, 8), np.random.rand(400, 1)
rows = tf.data.Dataset.from_tensor_slices((x, y))

def build(optimizer="adam", **options):
    model = keras.Sequential([keras.Input((8,)), layers.Dense(4, "relu"), layers.Dense(1)])
    model.compile(optimizer, "mse", **options)
    return model
"""


def said(code, program, keras=3):
    """The messages of one rule, which must stand on exactly the lines marked `# here`."""
    source = START + dedent(program).replace("# here", f"# expect: {code}")
    return "\n".join(finding.message for finding in check(source, code, keras))
