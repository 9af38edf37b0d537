"""One-line programs, each with the rule that must report it on Keras 3 and on the last Keras 2.

"-" is silence, and a lower-case code is a warning. The tests also run them on both libraries.
"""

PREAMBLE = """\
import numpy as np
import tensorflow as tf
import {package} as keras
from {package} import callbacks, layers, optimizers
x, y = np.ones((4, 3), "float32"), np.ones((4, 1), "float32")
vector, image = keras.Input((3,)), keras.Input((8, 8, 3))
model = keras.Sequential([keras.Input((3,)), layers.Dense(1)])
def train(**options):
    model.compile(**{{"optimizer": "sgd", "loss": "mse", "run_eagerly": True, **options}})
    model.fit(x, y, verbose=0)
    return model
"""

TABLE = """
KL601 kl601 optimizers.Adam(lr=0.1)
kl601 KL601 optimizers.SGD(decay=1e-6)
-     -     optimizers.SGD(learning_rate=0.1, momentum=0.9, weight_decay=1e-6, clipnorm=1.0)
KL601 KL601 layers.Conv2D(4, 3, border_mode="same")
KL601 KL601 layers.Dense(4, init="uniform")
KL601 KL601 layers.Dense(output_dim=4)
KL601 KL601 layers.Dropout(p=0.5)
KL601 -     layers.LSTM(4, batch_input_shape=(1, 2, 3))
-     -     layers.Embedding(9, 4, input_length=5)
-     -     layers.Embedding(2, 2, weights=[np.ones((2, 2))])
-     -     layers.Dense(4, input_dim=3, name="a", trainable=False, dtype="float32")
-     -     layers.LeakyReLU(alpha=0.1)
KL601 KL601 keras.Model(inputs=vector, output=layers.Dense(1)(vector))
-     -     keras.Model(inputs=vector, outputs=layers.Dense(1)(vector), name="a", trainable=True)
KL601 KL601 train().fit(x, y, show_accuracy=True)
KL601 -     train().fit(x, y, workers=2)
KL601 -     callbacks.ModelCheckpoint("a.keras", period=2)
KL601 -     layers.Dense(4, kernel_layout=None)
KL601 -     keras.regularizers.l2(l=0.1)
KL602 KL602 from {package}.layers.core import Dense, Flatten
KL602 KL602 from {package}.utils import np_utils
KL602 KL602 import {package}.wrappers.scikit_learn
KL602 KL602 layers.Conv2d(4, 3)
KL602 KL602 layers.Merge()
KL602 -     layers.experimental.preprocessing.Rescaling(2.0)
KL602 -     from {package}.preprocessing.image import ImageDataGenerator
KL602 -     keras.backend.mean(tf.ones(3))
KL602 -     import {package}.protobuf.projector_config_pb2
KL602 -     from {package}.protobuf import projector_config_pb2
KL602 -     optimizers.legacy.Adam(lr=0.1)
-     KL602 from {package} import ops
KL602 KL602 model.predict_classes(x)
KL602 -     model.reset_states()
KL602 -     train().optimizer.lr
KL602 -     optimizers.SGD().lr
-     -     hasattr(optimizers.SGD(), "lr")
-     -     o = optimizers.SGD(); o.lr = o.learning_rate; o.lr
KL602 ?     tf.keras.backend.set_value(tf.keras.optimizers.SGD().learning_rate, 0.1)
KL601 -     model.compile("sgd", "mse", ["mae"]); model.fit(x, y, verbose=0)
KL602 -     keras.metrics.Mean().reset_states()
-     -     keras.backend.clear_session(); keras.__version__; layers.Dense.call
KL602 -     model.layers[0].output_shape
KL602 -     dense = layers.Dense(2); dense(vector); dense.input_shape
-     -     model.output_shape; keras.Model(vector, model(vector)).layers[1].input_shape
-     -     last = model.layers[0]; hasattr(last, "output_shape") and last.output_shape
KL602 -     vector.get_shape()
KL602 -     layers.Dense(2)(vector).shape.as_list()
KL602 ?     vector._keras_shape
-     -     hasattr(vector, "get_shape") and vector.get_shape(); model(x).shape.as_list()
-     -     layers.Lambda(lambda t: t * t.get_shape()[1] * t.shape.as_list()[1])(vector)
KL603 -     tf.reduce_mean(image, axis=1)
-     -     layers.Lambda(lambda t: tf.reduce_mean(t, axis=1))(image); image * 2
KL604 -     callbacks.ModelCheckpoint("best.hdf5")
KL604 -     callbacks.ModelCheckpoint(filepath="best.h5", save_weights_only=True)
KL604 -     model.save_weights("weights.h5")
KL604 -     model.save(str(np.random.rand()) + ".model.h5py", save_format="h5")
-     -     callbacks.ModelCheckpoint("best.h5"); model.save("a.hdf5", include_optimizer=False)
-     -     model.save_weights("a.weights.h5"); keras.models.save_model(model, "a.keras")
KL605 KL605 layers.Dense(4, activation="rleu")
KL605 KL605 layers.Activation("soft_max")
KL605 KL605 layers.Dense(4, kernel_initializer="he-normal")
KL605 -     layers.Dense(4, "LeakyReLU")
KL605 KL605 train(loss="categorical_cross_entropy")
KL605 KL605 train(loss="accuracy")
KL605 KL605 train(metrics=["acuracy"])
KL605 KL605 train(metrics=["rmse"])
KL605 KL605 train(optimizer="adma")
KL605 -     train(optimizer="RMSProp")
-     ?     train(metrics=["Acc"], loss="CrossEntropy")
KL605 -     train(metrics="mae")
-     KL605 train(optimizer=optimizers.Adam)
-     -     train(optimizer="Adam", loss="MeanSquaredError", metrics=["acc", "AUC", "mae"])
KL605 KL605 train(epochs=3)
KL605 KL605 train().fit(x, y, epoch=3)
KL605 KL605 layers.Dense(4, activaton="relu")
KL605 KL605 layers.MaxPooling2D(kernel_size=2)
KL605 KL605 model.add(layers.Dense(4), activation="relu")
KL605 KL605 layers.Conv2D(4, 3, padding="sme")
-     -     layers.Conv2D(4, 3, padding="SAME")(image); layers.Conv1D(4, 3, padding="causal")
KL605 -     layers.MaxPooling2D(padding="Same")(image)
KL605 KL605 layers.Bidirectional(layers.LSTM(2), merge_mode="avg")
KL605 KL605 keras.utils.pad_sequences([[1]], padding="after")
KL605 KL605 keras.utils.image_dataset_from_directory(".", label_mode="sparse")
KL605 -     keras.losses.MeanSquaredError(reduction="auto")
kl605 kl605 callbacks.EarlyStopping(mode="maximum")
KL605 -     layers.Dense(8 / 2)
KL605 KL605 layers.Dense(3, 4)
KL605 KL605 keras.Sequential([layers.Dense(4, input_shape=(3))])
KL605 KL605 keras.Sequential([layers.Dense(4, input_dim=(3,))])
KL605 -     keras.Input(shape=3)
KL605 -     keras.Sequential([layers.InputLayer(input_shape=3)])
KL605 -     keras.Sequential(layers.Dense(4))
KL605 -     optimizers.Adam(1)
KL605 KL605 callbacks.ReduceLROnPlateau(factor=2)
KL605 -     train().fit(x, y, steps_per_epoch=4 / 2)
KL605 -     train().fit(x, y, steps_per_epoch=np.ceil(eval("4") / 3))
KL605 -     train().fit(x, y, validation_data=(x, y), validation_steps=eval("4") / 4)
-     -     train().fit(x, y, steps_per_epoch=eval("4") // 4, validation_steps=0.5)
KL605 ?     train(optimizer=optimizers.Adam(epsilon=None))
KL605 -     layers.Dense(4, name="block/dense")
KL605 -     layers.add([vector, vector], name="block/sum")
KL605 KL605 train().fit(x, y, callbacks=[callbacks.EarlyStopping])
KL605 KL605 train().fit(tf.data.Dataset.from_tensor_slices((x, y)).batch(2), validation_split=0.2)
KL605 KL605 layers.Conv2D(4, (3, 3, 3))(image)
KL605 ?     layers.Dropout(20)
KL605 ?     layers.Conv2D(4)
KL605 ?     layers.Reshape(3, 1)
KL605 ?     layers.Conv2D(4, 3, 3, strides=2)
KL605 ?     layers.Conv2D(4, 3, "same")
KL605 ?     train().fit(x, y, class_weight="balanced")
kl605 ?     model.add(layers.Dense(4), layers.Dropout(0.5))
"""


def cases():
    """The package, the statement and the code. "?" leaves Keras 2 out."""
    for line in TABLE.strip().splitlines():
        *codes, statement = line.split(maxsplit=2)
        for package, code in zip(("keras", "tf_keras"), codes, strict=True):
            if code != "?":
                yield package, statement.replace("{package}", package), code
