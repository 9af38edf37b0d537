# The catalogue of rules. `kerlint rule`, docs/rules.md and the SARIF help are made from it.
# After a change, run scripts/generate_indexes.py and scripts/generate_rule_docs.py.
# An explanation of several paragraphs needs `|`: `>` would fold them into one.
rules:
  - code: KL001
    name: unreadable-file
    level: error
    needs: [Unreadable]
    summary: A file or a cell cannot be read, decoded or parsed, or is past a limit
    explanation: |
      Nothing in it was checked, so silence would mislead. The message names the cause: a syntax
      error, Python 2, syntax newer than the Python that runs kerlint, a damaged notebook or saved
      model, or a limit. A broken cell of a notebook loses only itself.

      A script with no trace of Keras is never parsed, so it is never reported. Magics, shell
      lines, no-break spaces and code that is indented as a whole are read as they were meant.
    bad: |
      import keras

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
      print model.count_params()
    good: |
      import keras

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
      print(model.count_params())

  - code: KL002
    name: unused-suppression
    level: advice
    summary: A comment silences a rule that finds nothing there
    explanation: |
      A comment that has outlived its fault will hide the next one. A comment that names a rule
      which does not exist is reported too, with the nearest that does.

      It stays silent on a bare `# noqa` and on other linters' codes, on rules that did not run,
      and in code that could not be parsed. A fault in a builder may show only in the file that
      calls it, so run this rule on the whole project, with `--extend-select`.
    bad: |
      import keras

      model = keras.Sequential([keras.Input((4,))])
      model.add(keras.layers.Dense(8, activation="relu"))  # kerlint: ignore[unused-layers]
      model.add(keras.layers.Dense(1, activation="sigmoid"))  # noqa: KL101
    good: |
      import keras

      model = keras.Sequential([keras.Input((4,))])
      model.add(keras.layers.Dense(8, activation="relu"))
      model.add(keras.layers.Dense(1, activation="sigmoid"))

  - code: KL003
    name: model-not-followed
    level: advice
    summary: The line at which a model could no longer be followed, and why
    explanation: |
      kerlint says nothing of what it does not know, so a model that it followed in part may hold
      faults that go unreported. This is not a fault in the program. `kerlint run` inspects the
      built model instead, and needs no trail.

      It stays silent where every call is known and only sizes are not, and on a builder that was
      followed for at least one of its calls.

      It also marks each `fit` whose inputs have an unknown shape or whose targets have unknown
      values, and names the files that were not read, with the reason.
    bad: |
      import os

      import keras

      inputs = keras.Input((4,))
      x = getattr(keras.layers, os.environ.get("BLOCK") or "Dense")(8)(inputs)
      model = keras.Model(inputs, x)
    good: |
      import keras

      inputs = keras.Input((4,))
      x = keras.layers.Dense(8)(inputs)
      model = keras.Model(inputs, x)

  - code: KL101
    name: softmax-one-unit
    level: error
    summary: Softmax over an axis of size 1 always gives 1.0
    explanation: >-
      A softmax shares a total of 1 among the values of an axis, so a single value gets all of it,
      whatever the input. With binary cross-entropy the loss still falls, because Keras computes
      it from the logits, and the fault shows only in the predictions. The softmax may be an
      argument, a layer or an op. A softmax over the time steps after `Dense(1)` is not reported,
      nor is attention over a sequence of one step.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(1, activation="softmax"),
      ])
      model.compile("adam", "binary_crossentropy")
      model.fit(x, y)
    good: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(1, activation="sigmoid"),
      ])
      model.compile("adam", "binary_crossentropy")
      model.fit(x, y)

  - code: KL102
    name: categorical-loss-one-unit
    level: error
    summary: A cross-entropy over classes is given an output with one unit
    explanation: >-
      The categorical losses compare the units of the output with each other. With one unit there
      is nothing to compare: categorical cross-entropy is always 0, and the sparse one rejects
      every label but 0. Two classes need binary cross-entropy on one sigmoid unit, or two softmax
      units. A loss whose `axis` is not the last is not reported.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(1, activation="sigmoid"),
      ])
      model.compile("adam", "categorical_crossentropy")
      model.fit(x, y)
    good: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(1, activation="sigmoid"),
      ])
      model.compile("adam", "binary_crossentropy")
      model.fit(x, y)

  - code: KL103
    name: label-encoding-mismatch
    level: error
    raises: true
    summary: Class ids go to the one-hot loss, or one-hot labels to the sparse loss
    explanation: >-
      Categorical cross-entropy takes a row of classes for each prediction, and sparse categorical
      cross-entropy takes one id. Given the other kind, `fit` fails in its first step.
      `image_dataset_from_directory` gives ids by default, and `flow_from_directory` one-hot rows.
      Labels of unknown shape and encoding are not reported.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randint(0, 5, 64)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(5, activation="softmax"),
      ])
      model.compile("adam", "categorical_crossentropy")
      model.fit(x, y)
    good: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randint(0, 5, 64)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(5, activation="softmax"),
      ])
      model.compile("adam", "sparse_categorical_crossentropy")
      model.fit(x, y)

  - code: KL104
    name: labels-out-of-range
    level: error
    raises: true
    summary: Labels lie outside the range that the cross-entropy accepts
    explanation: >-
      With the sparse loss, ids must run from 0 to one less than the number of units: on TensorFlow,
      others fail on a CPU, and make the loss NaN on a GPU or under XLA; PyTorch raises; JAX goes
      on without a word, and never learns those classes. Ids that were divided along with the
      pixels are cut to whole numbers. Binary cross-entropy needs targets from 0 to 1, and falls
      below 0 without end on others. A loss with `ignore_class` is not reported, nor are labels
      that noise or smoothing takes just past a limit, or that `sample_weight` may hide from the
      binary loss.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randint(0, 5, 64)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(3, activation="softmax"),
      ])
      model.compile("adam", "sparse_categorical_crossentropy")
      model.fit(x, y)
    good: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randint(0, 5, 64)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(5, activation="softmax"),
      ])
      model.compile("adam", "sparse_categorical_crossentropy")
      model.fit(x, y)

  - code: KL105
    name: loss-needs-probabilities
    level: error
    summary: A cross-entropy without from_logits is given values that are not probabilities
    explanation: >-
      Unless `from_logits=True`, a cross-entropy clips its input to the range from 0 to 1. The
      output of a linear, relu or tanh layer is mostly outside it, so the loss is wrong and the
      clipped values get no gradient. Keras says nothing. An activation applied later, in `call`
      or in an outer model, counts. A last step that kerlint cannot follow is not reported, nor is
      a model in a program that only predicts.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randint(0, 5, 64)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(5),
      ])
      model.compile("adam", "sparse_categorical_crossentropy")
      model.fit(x, y)
    good: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randint(0, 5, 64)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(5, activation="softmax"),
      ])
      model.compile("adam", "sparse_categorical_crossentropy")
      model.fit(x, y)

  - code: KL106
    name: from-logits-on-probabilities
    level: warning
    summary: from_logits=True follows a softmax or a sigmoid
    explanation: >-
      The loss is told to expect logits and gets probabilities. When the activation is the very
      last step, Keras recovers the logits and the loss is right; after a reshape, or in another
      backend, the activation is applied twice. Either way, code that takes the predictions for
      logits misreads them.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randint(0, 5, 64)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(5, activation="softmax"),
      ])
      model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
      model.fit(x, y)
    good: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randint(0, 5, 64)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(5),
      ])
      model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
      model.fit(x, y)

  - code: KL107
    name: activation-loss-mismatch
    level: warning
    summary: The output's activation, the loss and the labels describe different tasks
    explanation: >-
      One class a sample needs a softmax and a categorical loss; several need sigmoids and the
      binary loss. The rule reports a sigmoid with a categorical loss, a softmax wider than 2 with
      the binary loss, sigmoids and the binary loss on one-hot classes, a softmax on multi-label
      targets, and a relu, tanh or sigmoid that clamps or squeezes the logits just before they
      become probabilities. All of these train without a word. True multi-label heads and two-unit
      heads with the binary loss are not reported.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      x = np.random.rand(64, 8)
      y = keras.utils.to_categorical(np.random.randint(0, 5, 64), 5)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(5, activation="softmax"),
      ])
      model.compile("adam", "binary_crossentropy")
      model.fit(x, y)
    good: |
      import keras
      import numpy as np
      from keras import layers

      x = np.random.rand(64, 8)
      y = keras.utils.to_categorical(np.random.randint(0, 5, 64), 5)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(5, activation="softmax"),
      ])
      model.compile("adam", "categorical_crossentropy")
      model.fit(x, y)

  - code: KL108
    name: output-cannot-reach-targets
    level: error
    summary: The range of the output's activation leaves out the targets
    explanation: >-
      A sigmoid stays between 0 and 1, tanh between -1 and 1, and relu at or above 0. Under a
      regression loss, targets outside that range can never be matched: the output saturates and
      the loss stalls. The rule speaks only when the training targets are known to pass a limit by
      more than 0.25, or to be standardized while the output cannot be negative.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.uniform(400, 2500, (64, 1))
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(1, activation="tanh"),
      ])
      model.compile("adam", "mse")
      model.fit(x, y)
    good: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.uniform(400, 2500, (64, 1))
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(1),
      ])
      model.compile("adam", "mse")
      model.fit(x, y)

  - code: KL109
    name: target-shape-mismatch
    level: error
    summary: The shapes of the output and the targets clash, or broadcast silently
    explanation: >-
      Shapes that differ either make `fit` fail or, worse, broadcast, so that each prediction is
      compared with the wrong targets. The usual causes are a wrong number of units, a missing
      Flatten and a last `return_sequences=True`. Outside `compile`, in a tape loop or in
      arithmetic on predictions, `(N,)` against `(N, 1)` makes an N x N matrix. The rule also
      reports the wrong number of target arrays or rows and, as a warning, an output with more
      units than there are classes, or a Dense classifier on a feature map when the targets are
      unknown. In `fit(x, x)`, the targets have the shape of the input. Inside `compile`, Keras
      itself adds or drops a last axis of 1, so that is not reported. A loss, a metric function or a
      `train_step` of your own is followed with the shapes that Keras gives it; Keras 3 adds that
      axis only for a loss function, not for a `Loss` class or a metric.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 12, 3), np.random.rand(64, 1)
      model = keras.Sequential([
          keras.Input((12, 3)),
          layers.SimpleRNN(8, return_sequences=True),
          layers.Dense(1),
      ])
      model.compile("adam", "mse")
      model.fit(x, y)
    good: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 12, 3), np.random.rand(64, 1)
      model = keras.Sequential([
          keras.Input((12, 3)),
          layers.SimpleRNN(8),
          layers.Dense(1),
      ])
      model.compile("adam", "mse")
      model.fit(x, y)

  - code: KL110
    name: unsuitable-metric
    level: warning
    summary: A metric cannot measure this output against these targets
    explanation: >-
      Accuracy means nothing for a regression. `metrics.Accuracy()` tests for equality, which
      probabilities never reach, and MeanIoU expects class ids. AUC, Precision and Recall expect
      probabilities, and one 0 or 1 for each unit: they misjudge logits and fail on class ids. The
      sparse, categorical and binary accuracies each suit one kind of label. With unknown targets,
      a linear or relu output under a regression loss counts as a regression. Accuracy with a
      squared error on labels known to be 0 and 1, or in a GAN, is not reported, nor is one list
      of metrics that suits at least one output of several.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randn(64, 1)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(1),
      ])
      model.compile("adam", "mse", metrics=["accuracy"])
      model.fit(x, y)
    good: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 8), np.random.randn(64, 1)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(1),
      ])
      model.compile("adam", "mse", metrics=["mae"])
      model.fit(x, y)

  - code: KL111
    name: argmax-on-one-unit
    level: error
    needs: [ArgmaxOfOne]
    summary: An argmax is taken over predictions that have one value a sample
    explanation: |
      A model with one output unit gives shape (N, 1). The position of the largest of one value is
      always 0, so every sample gets class 0, and accuracy and confusion matrices computed from it
      are wrong without a word. NumPy's, TensorFlow's and Keras's `argmax` are covered, in metrics
      of your own too.

      Not reported: axis 0, an `argmax` with no axis over several samples, and a width that is not
      known.
    bad: |
      import keras
      import numpy as np

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "sigmoid")])
      classes = model.predict(np.random.rand(8, 4)).argmax(axis=-1)
    good: |
      import keras
      import numpy as np

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "sigmoid")])
      classes = model.predict(np.random.rand(8, 4))[:, 0] > 0.5

  - code: KL201
    name: unused-layer
    level: warning
    summary: The result of a layer reaches no output of any model
    explanation: >-
      A functional model holds only the layers between its inputs and its outputs. When the next
      line reads an earlier tensor by mistake, a layer drops out without a word, and the model is
      smaller than its code. A chain of such layers is one finding, which gives the weights that
      are lost. A layer that is made between the `add` calls of a Sequential and never added is
      reported too. Not reported: branches of a second model, an RNN used for its state, results
      that a layer or a helper offers and only some callers take, and values given to code that
      kerlint cannot follow.
    bad: |
      import keras
      from keras import layers

      inputs = keras.Input((64,))
      x = layers.Dense(32, activation="relu")(inputs)
      x = layers.Dense(16, activation="relu")(inputs)
      model = keras.Model(inputs, layers.Dense(1)(x))
    good: |
      import keras
      from keras import layers

      inputs = keras.Input((64,))
      x = layers.Dense(32, activation="relu")(inputs)
      x = layers.Dense(16, activation="relu")(x)
      model = keras.Model(inputs, layers.Dense(1)(x))

  - code: KL202
    name: disconnected-graph
    level: error
    raises: true
    summary: A model does not list the Input that its outputs come from
    explanation: >-
      Keras refuses a model whose outputs need an `Input` that is not among its `inputs`. When the
      variable that held the `Input` has been overwritten, the model starts at an inner tensor
      instead: it builds, lacks its first layers, and fails in `fit`. A sub-model cut from another
      model at an inner tensor is not reported.
    bad: |
      import keras
      from keras import layers

      photo, price = keras.Input((16,)), keras.Input((1,))
      both = layers.Concatenate()([photo, price])
      model = keras.Model(photo, layers.Dense(1)(both))
    good: |
      import keras
      from keras import layers

      photo, price = keras.Input((16,)), keras.Input((1,))
      both = layers.Concatenate()([photo, price])
      model = keras.Model([photo, price], layers.Dense(1)(both))

  - code: KL203
    name: layer-not-called
    level: error
    needs: [Misplaced]
    raises: true
    summary: A layer stands where a tensor belongs, or a layer class where a layer belongs
    explanation: >-
      `Dense(1)` makes a layer, and `Dense(1)(x)` calls it and gives a tensor. Without the call,
      the next layer or the model gets the layer itself and refuses it. So does a Sequential that
      is given `Flatten` for `Flatten()`.
    bad: |
      import keras
      from keras import layers

      inputs = keras.Input((8,))
      outputs = layers.Dense(1)
      model = keras.Model(inputs, outputs)
    good: |
      import keras
      from keras import layers

      inputs = keras.Input((8,))
      outputs = layers.Dense(1)(inputs)
      model = keras.Model(inputs, outputs)

  - code: KL204
    name: missing-nonlinearity
    level: warning
    summary: Layers in a row with no activation between them are one linear map
    explanation: >-
      Dense and convolution layers have no activation unless given one. Two in a row can express
      no more than one, at the cost of both. A run of such layers is one finding. Not reported: a
      bottleneck, which is narrower than both its input and the next layer's output; the factors
      of a convolution; projections into attention, normalization or a merge; the output of a
      model or a custom layer; a loop that compares activations; and a model that is linear
      throughout and never trained, which only stands in for one.
    bad: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(64),
          layers.Dense(1),
      ])
      model.compile("adam", "mse")
    good: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(64, activation="relu"),
          layers.Dense(1),
      ])
      model.compile("adam", "mse")

  - code: KL205
    name: hidden-softmax
    level: warning
    summary: A softmax feeds a Dense layer, a convolution or another softmax
    explanation: >-
      As a hidden activation, a softmax makes its units compete for a total of 1, so the next
      layer sees tiny values and the gradients fade. A second softmax on probabilities flattens
      them towards uniform. A head added to an application that kept its own top has the first
      fault. Not reported: attention weights and gates, weights for a table of vectors (a Dense
      without bias), an expected value (a frozen Dense), a loop that compares activations, and a
      prediction that a second model takes.
    bad: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(64, activation="softmax"),
          layers.Dense(1),
      ])
    good: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(64, activation="relu"),
          layers.Dense(1),
      ])

  - code: KL206
    name: weights-created-in-call
    level: error
    needs: [MadeInCall]
    raises: true
    summary: A layer with weights, or a variable, is made anew in call
    explanation: >-
      `call` runs for every trace and, in eager mode, for every batch. Weights made there are new
      each time and belong to no model, so `fit` fails or never trains them. Weights made in
      `__init__` or `build`, or under a guard that lets it happen once, are not reported; nor are
      layers without weights.
    bad: |
      import keras
      import numpy as np
      from keras import layers


      class Gate(keras.Layer):
          def call(self, x):
              return x * layers.Dense(8, activation="sigmoid")(x)


      model = keras.Sequential([keras.Input((8,)), Gate(), layers.Dense(1)])
      model.compile("adam", "mse")
      model.fit(np.random.rand(64, 8), np.random.rand(64, 1))
    good: |
      import keras
      import numpy as np
      from keras import layers


      class Gate(keras.Layer):
          def __init__(self):
              super().__init__()
              self.gate = layers.Dense(8, activation="sigmoid")

          def call(self, x):
              return x * self.gate(x)


      model = keras.Sequential([keras.Input((8,)), Gate(), layers.Dense(1)])
      model.compile("adam", "mse")
      model.fit(np.random.rand(64, 8), np.random.rand(64, 1))

  - code: KL207
    name: dropout-on-output
    level: warning
    summary: Dropout follows the last layer with weights
    explanation: >-
      There it drops predictions, not features: in training a share of the outputs is set to 0 and
      the rest are scaled up, and no later layer can make up for it. Only compiled models are
      checked, as a block or a feature extractor may well end in dropout.
    bad: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(64, activation="relu"),
          layers.Dense(1),
          layers.Dropout(0.2),
      ])
      model.compile("adam", "mse")
    good: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(64, activation="relu"),
          layers.Dropout(0.2),
          layers.Dense(1),
      ])
      model.compile("adam", "mse")

  - code: KL208
    name: constant-initializer
    level: warning
    summary: The kernel of a hidden layer starts as one constant
    explanation: >-
      Units that start alike compute the same thing, and only the layers after them can tell them
      apart, slowly if at all. At zero, relu passes no gradient, and the layer never learns. Not
      reported: last layers, the zero-initialised end of a residual branch, frozen layers, biases,
      a loop that compares initializers, and programs that load or set weights.
    bad: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(64, activation="relu", kernel_initializer="zeros"),
          layers.Dense(1),
      ])
    good: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(64, activation="relu", kernel_initializer="he_normal"),
          layers.Dense(1),
      ])

  - code: KL209
    name: duplicate-layer-name
    level: error
    raises: true
    summary: Two layers of one model have the same name
    explanation: >-
      Keras refuses a Sequential or functional model in which two layers, or a layer and an input,
      share a name. A helper that names its layers and is called twice is the usual cause; two
      copies of one application are another. A shared layer, layers of different nested models and
      the layers of a subclassed model are not reported.
    bad: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(64, activation="relu", name="hidden"),
          layers.Dense(1, name="hidden"),
      ])
    good: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(64, activation="relu", name="hidden"),
          layers.Dense(1, name="price"),
      ])

  - code: KL210
    name: no-gradient
    level: error
    needs: [NoGradient, TapeSpent]
    raises: true
    summary: No differentiable path leads from the weights to the loss
    explanation: |
      `round`, `argmax`, a comparison and `.numpy()` have no gradient, and neither has what is
      computed outside the gradient tape. If no weight gets one, TensorFlow raises "No gradients
      provided for any variable" at the first step; JAX runs every epoch and changes nothing.

      No loss at all, a metric in its place, and a second `gradient` from a tape that is not
      persistent are reported too.

      It is a warning if only some of the weights that feed the loss get none, since the others are
      trained. Layers behind `stop_gradient`, a teacher network, an output with no loss,
      straight-through estimators, `custom_gradient` and metrics are not reported.

      `kerlint check` follows tapes, losses and `train_step` in the source, and `kerlint run` finds
      the rest in its trial step.
    bad: |
      import keras
      import numpy as np

      def error_rate(y, p):
          return keras.ops.abs(y - keras.ops.round(p))

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "sigmoid")])
      model.compile("adam", error_rate)
      model.fit(np.random.rand(8, 4), np.ones((8, 1)))
    good: |
      import keras
      import numpy as np

      def error_rate(y, p):
          return keras.ops.abs(y - keras.ops.round(p))

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "sigmoid")])
      model.compile("adam", "binary_crossentropy", metrics=[error_rate])
      model.fit(np.random.rand(8, 4), np.ones((8, 1)))

  - code: KL211
    name: untracked-weights
    level: warning
    needs: [UntrackedVariable]
    summary: A layer of Keras 3 holds a tf.Variable
    explanation: |
      Keras 2 counted any `tf.Variable` on a layer among its weights. Keras 3 counts only its own
      variables, so this one keeps its first value through training, and is left out of saved
      models.

      Not reported: `trainable=False`, integers, a variable that the program assigns or
      differentiates itself or that `call` does not use, a class with its own `trainable_variables`,
      and Keras 2.
    bad: |
      import keras
      import tensorflow as tf

      class Gain(keras.layers.Layer):
          def __init__(self, **kwargs):
              super().__init__(**kwargs)
              self.gain = tf.Variable(1.0)

          def call(self, x):
              return x * self.gain
    good: |
      import keras
      import tensorflow as tf

      class Gain(keras.layers.Layer):
          def __init__(self, **kwargs):
              super().__init__(**kwargs)
              self.gain = self.add_weight(shape=(), initializer="ones")

          def call(self, x):
              return x * self.gain

  - code: KL301
    name: shape-collapses
    level: error
    needs: [faults]
    raises: true
    summary: A convolution, pooling or cropping leaves a size of 0 or less
    explanation: >-
      Each unpadded window takes a margin off its input, and each stride divides it. When less
      than one window is left, Keras refuses the layer. The finding gives the smallest input that
      works, or says that the input looks channels-first.
    bad: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8, 8, 1)),
          layers.Conv2D(8, 5, activation="relu"),
          layers.MaxPooling2D(),
          layers.Conv2D(8, 3, activation="relu"),
      ])
    good: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8, 8, 1)),
          layers.Conv2D(8, 5, activation="relu"),
          layers.MaxPooling2D(),
          layers.Conv2D(8, 3, padding="same", activation="relu"),
      ])

  - code: KL302
    name: merge-shape-mismatch
    level: error
    needs: [faults]
    raises: true
    summary: Add, Concatenate or their kin are given shapes that differ
    explanation: >-
      Merged tensors must agree on every axis, apart from the one that is concatenated and those
      that broadcast. In a U-Net, a side that does not divide by the total stride comes back
      smaller than the skip connection. The finding gives the nearest input size that works.
    bad: |
      import keras
      from keras import layers

      image = keras.Input((25, 25, 3))
      small = layers.MaxPooling2D()(image)
      both = layers.Concatenate()([layers.UpSampling2D()(small), image])
      model = keras.Model(image, both)
    good: |
      import keras
      from keras import layers

      image = keras.Input((26, 26, 3))
      small = layers.MaxPooling2D()(image)
      both = layers.Concatenate()([layers.UpSampling2D()(small), image])
      model = keras.Model(image, both)

  - code: KL303
    name: wrong-input-rank
    level: error
    needs: [faults]
    raises: true
    summary: A layer is given a tensor with the wrong number of axes
    explanation: >-
      Recurrent layers and Conv1D take (batch, steps, features), and Conv2D takes (batch, height,
      width, channels). A recurrent layer drops the steps unless it has `return_sequences=True`,
      Flatten and global pooling drop them too, and an input shape must leave out the batch axis.
    bad: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((20, 4)),
          layers.LSTM(16),
          layers.LSTM(8),
      ])
    good: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((20, 4)),
          layers.LSTM(16, return_sequences=True),
          layers.LSTM(8),
      ])

  - code: KL304
    name: reshape-size-mismatch
    level: error
    needs: [faults]
    raises: true
    summary: A Reshape changes the number of values
    explanation: >-
      A reshape only rearranges: the sizes before and after must have the same product. The target
      shape leaves out the batch axis, and one of its sizes may be -1.
    bad: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(128, activation="relu"),
          layers.Reshape((7, 7, 4)),
      ])
    good: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(7 * 7 * 4, activation="relu"),
          layers.Reshape((7, 7, 4)),
      ])

  - code: KL305
    name: input-shape-mismatch
    level: error
    raises: true
    summary: The data does not fit the model's input
    explanation: >-
      The rule compares the data of `fit`, `evaluate`, `predict` and direct calls with the model's
      inputs: another size, no batch axis, a data set that is batched twice, the wrong number of
      arrays, a missing key, an input shape that counts the samples (`input_shape=x.shape`).
      Validation data that does not fit fails only after a whole epoch. A built layer or model
      that is called on another size is reported too, and so is an `initial_state` of the wrong
      count or rank. Not reported, since Keras accepts them: a last axis of 1 more or less and, in a
      Sequential of Keras 3, any size that its layers can take.
      A scaler's `inverse_transform` on another number of columns than it was fitted on is
      reported too.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 10), np.random.rand(64, 1)
      model = keras.Sequential([
          keras.Input((8,)),
          layers.Dense(1),
      ])
      model.compile("adam", "mse")
      model.fit(x, y)
    good: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.rand(64, 10), np.random.rand(64, 1)
      model = keras.Sequential([
          keras.Input((10,)),
          layers.Dense(1),
      ])
      model.compile("adam", "mse")
      model.fit(x, y)

  - code: KL306
    name: embedding-index-out-of-range
    level: error
    raises: true
    summary: Ids are at or past the input_dim of an Embedding
    explanation: >-
      An Embedding has rows for the ids from 0 to `input_dim - 1`. A larger id fails on a CPU, and
      gives a wrong vector without a word on a GPU or under XLA. A Tokenizer numbers its words
      from 1, so `len(word_index)` is one too few. Where a TextVectorization, lookup or Hashing
      layer, or a Tokenizer on unknown texts, may give more ids than there are rows, the finding
      is a warning. `Embedding(ids.max())` is one row short whatever the ids are; other ids whose
      range is not known are not reported.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.randint(0, 5000, (64, 20)), np.random.rand(64, 1)
      model = keras.Sequential([
          keras.Input((20,)),
          layers.Embedding(1000, 8),
          layers.GlobalAveragePooling1D(),
          layers.Dense(1),
      ])
      model.compile("adam", "mse")
      model.fit(x, y)
    good: |
      import keras
      import numpy as np
      from keras import layers

      x, y = np.random.randint(0, 5000, (64, 20)), np.random.rand(64, 1)
      model = keras.Sequential([
          keras.Input((20,)),
          layers.Embedding(5000, 8),
          layers.GlobalAveragePooling1D(),
          layers.Dense(1),
      ])
      model.compile("adam", "mse")
      model.fit(x, y)

  - code: KL307
    name: dtype-mismatch
    level: error
    needs: [DtypeClash]
    raises: true
    summary: TensorFlow is to combine float16 with float32 under mixed precision
    explanation: |
      Under a mixed policy, layers give float16 or bfloat16. TensorFlow's operators and functions
      cast nothing, so a loss that subtracts such predictions from float32 targets raises. So does a
      `call` that multiplies its input by a float32 tensor.

      Not reported: numbers and NumPy arrays, which take the tensor's dtype, `keras.ops`, Keras's
      own losses, a loss that is given to `compile`, and a last layer with `dtype="float32"`.
    bad: |
      import keras
      import tensorflow as tf

      keras.mixed_precision.set_global_policy("mixed_float16")
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(2)])
      error = tf.ones((8, 2)) - model(tf.ones((8, 4)))
    good: |
      import keras
      import tensorflow as tf

      keras.mixed_precision.set_global_policy("mixed_float16")
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(2, dtype="float32")])
      error = tf.ones((8, 2)) - model(tf.ones((8, 4)))

  - code: KL401
    name: oversized-flatten-dense
    level: warning
    summary: A flattened feature map gives one Dense layer most of the model's weights
    thresholds:
      weights: 5000000
      share: 0.5
      weights_at_any_share: 50000000
    explanation: >-
      After Flatten or Reshape, a Dense layer has a weight for each place, channel and unit. Under
      Adam each weight is held five times while it is updated, and no smaller batch helps. The
      finding gives those bytes and what pooling would leave. A layer is reported when its count of
      weights reaches both `weights` and `share` of the outermost model, or reaches
      `weights_at_any_share`. Not reported: the layers of keras.applications, and a layer that is
      large for its many outputs, such as a vocabulary.
    bad: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((96, 96, 3)),
          layers.Conv2D(32, 3, activation="relu"),
          layers.MaxPooling2D(),
          layers.Flatten(),
          layers.Dense(128, activation="relu"),
          layers.Dense(10, activation="softmax"),
      ])
    good: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((96, 96, 3)),
          layers.Conv2D(32, 3, activation="relu"),
          layers.MaxPooling2D(),
          layers.GlobalAveragePooling2D(),
          layers.Dense(128, activation="relu"),
          layers.Dense(10, activation="softmax"),
      ])

  - code: KL402
    name: exceeds-device-memory
    level: warning
    needs: [runs]
    summary: A step needs more memory than the device has
    thresholds:
      estimate_ratio: 1.5
    explanation: >-
      The weights, the optimizer's slots, the batch and the tensors that layers keep for the
      backward pass all exist at one time. The rule speaks when the part that no compiler can avoid
      passes `device-memory` (16 GiB unless set). It also speaks when the estimate of the whole
      step, as `kerlint summary` gives it, is over one and a half times that; the finding then says
      that it is an estimate, and is never more than a warning. It gives the largest tensor and the
      largest batch that should fit. It also covers `predict`, `evaluate` and `model(x)`, which
      takes a whole array as one batch. Data-parallel training divides the batch. Not reported: a
      step whose failure is caught, a distribution strategy whose devices cannot be counted, a model
      with its own `train_step`, and an excess that KL401, KL403 or KL404 explains.
    bad: |
      import keras
      import numpy as np
      from keras import layers

      model = keras.Sequential([
          keras.Input((512, 512, 1)),
          layers.Conv2D(128, 3, padding="same", activation="relu"),
          layers.GlobalAveragePooling2D(),
          layers.Dense(1),
      ])
      model.compile("adam", "mse")
      model.fit(np.zeros((256, 512, 512, 1), "uint8"), np.zeros(256), batch_size=256)
    good: |
      import keras
      import numpy as np
      from keras import layers

      model = keras.Sequential([
          keras.Input((512, 512, 1)),
          layers.Conv2D(128, 3, padding="same", activation="relu"),
          layers.GlobalAveragePooling2D(),
          layers.Dense(1),
      ])
      model.compile("adam", "mse")
      model.fit(np.zeros((256, 512, 512, 1), "uint8"), np.zeros(256), batch_size=4)

  - code: KL403
    name: batch-implied-by-steps
    level: warning
    needs: [runs]
    summary: With arrays, steps_per_epoch decides the size of the batch
    thresholds:
      modest_batch: 1024
    explanation: |
      Given arrays, `steps_per_epoch` and no `batch_size`, Keras does not take that many batches of
      32. It spreads all the rows over the steps, so the batch is rows / steps: 8,000 for 800,000
      rows and 100 steps. TensorFlow 1 goes further, and feeds every row at every step, whatever
      `batch_size` says. Standalone Keras before 2.4 feeds them all on any TensorFlow. Every
      activation grows with the batch, and the first layer's output is usually where memory runs
      out.

      Remove `steps_per_epoch` and give `batch_size`. Where the rows are unknown, the finding gives
      the bytes that one sample costs. `x` counts as arrays when `y` is passed.

      Silent on datasets and generators, and on a batch that fits the device if it has at most
      `modest_batch` rows or the steps are worked out by a division, as in `rows // 32`.
    bad: |
      import keras
      import numpy as np

      x, y = np.random.rand(20_000, 8), np.random.rand(20_000, 1)
      model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1)])
      model.compile("adam", "mse")
      model.fit(x, y, steps_per_epoch=2)
    good: |
      import keras
      import numpy as np

      x, y = np.random.rand(20_000, 8), np.random.rand(20_000, 1)
      model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1)])
      model.compile("adam", "mse")
      model.fit(x, y, batch_size=256)

  - code: KL404
    name: generator-inflates-batch
    level: warning
    needs: [runs]
    summary: A generator joins its items along axis 0, so the batch is the sum of their rows
    thresholds:
      modest_batch: 64
    explanation: |
      `np.concatenate`, `np.vstack` and `np.append` join along an axis that exists. When each item is
      a file of many slices or frames, a generator that joins 5 of them yields 500 rows, not 5, and
      Keras takes whatever it yields as one batch. `np.stack` is no cure, since it adds an axis that
      the model does not expect. Load an item, and yield slices of it.

      Silent on `np.stack`, on items that are known to have one row or one target, on a fixed list of parts such
      as `[real, fake]`, and where the code holds the total of the rows or shares a number out with
      `//`. A batch of at most `modest_batch` rows is left alone.
    bad: |
      import keras
      import numpy as np

      def load(scan):
          return np.zeros((100, 16), "float32")

      def batches(scans, batch_size):
          while True:
              for start in range(0, len(scans), batch_size):
                  batch = np.concatenate([load(scan) for scan in scans[start : start + batch_size]])
                  yield batch, batch

      model = keras.Sequential([keras.Input((16,)), keras.layers.Dense(16)])
      model.compile("adam", "mse")
      model.fit(batches(range(10), batch_size=5), steps_per_epoch=2)
    good: |
      import keras
      import numpy as np

      def load(scan):
          return np.zeros((100, 16), "float32")

      def batches(scans, batch_size):
          while True:
              for scan in scans:
                  slices = load(scan)
                  for start in range(0, len(slices), batch_size):
                      batch = slices[start : start + batch_size]
                      yield batch, batch

      model = keras.Sequential([keras.Input((16,)), keras.layers.Dense(16)])
      model.compile("adam", "mse")
      model.fit(batches(range(10), batch_size=5), steps_per_epoch=200)

  - code: KL405
    name: data-embedded-in-graph
    level: warning
    needs: [Embedded]
    summary: A whole data set is copied into one tensor
    thresholds:
      argument_bytes: 67108864
      argument_items: 10000
      tensor_bytes: 2147483648
    explanation: |
      Each item of `from_generator(args=...)` is converted to one tensor before the generator sees
      it, which undoes the point of a generator. In graph mode (TensorFlow 1, `tf.Graph`,
      `tf.function`) a list of strings first becomes a fixed-width array of 4 x count x longest
      bytes: three million lines, of which one has 5,000 characters, ask for 55.9 GiB at once. Let
      the generator reach the data through a closure or `functools.partial`.

      `from_tensor_slices`, `from_tensors` and `tf.constant` copy their arrays too. Past
      `tensor_bytes` (2 GiB) that doubles the memory of a large data set, and no graph can hold it.

      Silent on numbers, strings and lists of paths, on values of which nothing is known, and on
      collections known to be within `argument_bytes`, or `argument_items` if only their length is
      known.
    bad: |
      import tensorflow as tf

      def lengths(lines):
          for line in lines:
              yield len(line)

      with open(__file__) as file:
          lines = [line.strip() for line in file]
      dataset = tf.data.Dataset.from_generator(lengths, tf.int32, args=(lines,))
    good: |
      import tensorflow as tf

      def lengths(lines):
          for line in lines:
              yield len(line)

      with open(__file__) as file:
          lines = [line.strip() for line in file]
      dataset = tf.data.Dataset.from_generator(lambda: lengths(lines), tf.int32)

  - code: KL406
    name: exceeds-host-memory
    level: warning
    needs: [Allocated]
    summary: An array, a shuffle buffer or a cache is larger than the host's memory
    explanation: |
      Some lines allocate far more than they seem to. A one-hot matrix takes rows x classes numbers,
      where the ids and a sparse loss take one a row. Dividing `uint8` pixels by 255 gives `float64`,
      eight times their size. A shuffle buffer holds that many whole elements, and `cache()` holds
      them all. The process is then killed, often without a message.

      Set `host-memory` (32 GiB by default) to the machine that trains. Only a single allocation past
      it is reported, and not those that follow from it. Silent where a size is unknown, which for a
      shuffle buffer includes the length of the dataset.
    bad: |
      import keras
      import numpy as np

      next_word = np.random.randint(0, 50_000, size=2_000_000)
      targets = keras.utils.to_categorical(next_word, 50_000)
      loss = keras.losses.CategoricalCrossentropy()
    good: |
      import keras
      import numpy as np

      next_word = np.random.randint(0, 50_000, size=2_000_000)
      targets = next_word
      loss = keras.losses.SparseCategoricalCrossentropy()

  - code: KL407
    name: array-grown-in-loop
    level: advice
    needs: [runs]
    summary: Training data is joined onto itself in a loop
    explanation: |
      An array cannot grow. `a = np.concatenate([a, b])`, `np.append` and `np.vstack` copy all of `a`
      in every round, so the time grows with the square of the rounds, and the last round holds the
      data twice. Append the parts to a list, and join them once.

      This is advice, since for a few small parts the cost does not matter. Silent on arrays that
      are not trained on.
    bad: |
      import keras
      import numpy as np

      x = np.empty((0, 8))
      for day in range(30):
          x = np.concatenate([x, np.random.rand(24, 8)])
      model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(8)])
      model.compile("adam", "mse")
      model.fit(x, x)
    good: |
      import keras
      import numpy as np

      x = np.concatenate([np.random.rand(24, 8) for day in range(30)])
      model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(8)])
      model.compile("adam", "mse")
      model.fit(x, x)

  - code: KL408
    name: models-built-in-loop
    level: advice
    needs: [runs]
    summary: A loop trains many new models and never frees the old ones
    thresholds:
      models: 5
    explanation: >-
      A trained model is held by reference cycles and by Keras's global state, so its weights and
      optimizer state outlive its variable, and a search or a cross-validation grows round by
      round. A loop is reported when it trains at least `models` of them. This is advice, because
      Python's collector may free them in time, and kerlint cannot tell a search from an ensemble,
      whose models are kept on purpose. Not reported: blocks that a loop builds for one larger
      model, and loops whose rounds are unknown.
    bad: |
      import keras
      import numpy as np

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      for _ in range(5):
          model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1, activation="sigmoid")])
          model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
          model.fit(x, y)
    good: |
      import gc

      import keras
      import numpy as np

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      for _ in range(5):
          keras.backend.clear_session()
          gc.collect()
          model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1, activation="sigmoid")])
          model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
          model.fit(x, y)

  - code: KL501
    name: steps-mismatch
    level: warning
    needs: [runs]
    summary: The steps of an epoch do not match the batches that there are
    thresholds:
      share: 0.1
    explanation: >-
      When the steps ask for more batches than there are, Keras 2 stops training and Keras 3 cuts
      the epoch short. Steps that leave a remainder do the same a little later, because the next
      epoch goes on where the last one stopped: with any source on Keras 3, and with a dataset on
      Keras 2. Also reported: steps that count samples (`len(x)`, `generator.samples`), steps that
      cover less than `share` of the data, a Python generator that is used up before the last
      epoch, and an endless source without steps. Not reported: any steps on a source that
      repeats, validation on a sample, short epochs that together get through a dataset, and a few
      passes over a Sequence in the `fit_generator` of Keras 2.3 or earlier, which starts it
      again.
    bad: |
      import keras
      import numpy as np

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
      model.fit(x, y, batch_size=16, epochs=3, steps_per_epoch=len(x))
    good: |
      import keras
      import numpy as np

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
      model.fit(x, y, batch_size=16, epochs=3)

  - code: KL502
    name: bad-monitor
    level: warning
    needs: [runs]
    summary: A callback watches a name that is not logged, or watches it the wrong way
    explanation: >-
      A metric is logged under the name that `compile` was given, after the output's name if there
      are several, and with `val_` only when there is validation data, and then only after an
      epoch, which a `save_freq` in batches misses. A callback that watches another name does
      nothing, or makes `fit` raise; so does such a name in a checkpoint's path. With the wrong
      `mode` it takes the worst epoch for the best. Under `mode="auto"`, Keras 2 minimises nearly
      every name without "acc" in it, and Keras 3 raises for a function of your own or a metric of
      one output among several; before 3.11 only EarlyStopping does, and the others go by the name.
      The loss of each output is logged by Keras 2, and again from 3.5. Not reported: names that a
      metric class, an earlier callback or a `train_step` of your own may log, and "acc" for
      "accuracy" on Keras 2, unless the project pins 2.3 or later or uses layers that only those
      have.
    bad: |
      import keras
      import numpy as np

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
      stop = keras.callbacks.EarlyStopping(monitor="val_acc", mode="max")
      model.fit(x, y, epochs=3, validation_split=0.25, callbacks=[stop])
    good: |
      import keras
      import numpy as np

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
      stop = keras.callbacks.EarlyStopping(monitor="val_accuracy", mode="max")
      model.fit(x, y, epochs=3, validation_split=0.25, callbacks=[stop])

  - code: KL503
    name: not-passed-to-fit
    level: warning
    summary: A callback or a source of validation data is made and never used
    explanation: >-
      A callback does nothing until `fit` is given it, and a checkpoint that was left out is
      missed only when the run is over. The same goes for a generator, Sequence or dataset whose
      `subset` or folder says that it is for validation, or that the same function or class makes
      as the training data. Not reported: one that is given to
      code which kerlint does not follow, or is used under a condition, or has no `fit` after it.
    bad: |
      import keras
      import numpy as np

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
      stop = keras.callbacks.EarlyStopping(patience=2)
      model.fit(x, y, epochs=3, validation_split=0.25)
    good: |
      import keras
      import numpy as np

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
      stop = keras.callbacks.EarlyStopping(patience=2)
      model.fit(x, y, epochs=3, validation_split=0.25, callbacks=[stop])

  - code: KL504
    name: trainable-changed-after-compile
    level: warning
    needs: [TrainableSet]
    summary: A change of trainable does not reach the training that follows it
    explanation: >-
      Keras 2 trains the weights that were trainable at `compile`, and Keras 3 those that were at
      the first step after it. A later change does nothing until the model is compiled again, so
      fine-tuning silently trains only the head. On JAX it raises instead; on PyTorch, unfreezing
      raises and freezing works. A GAN that compiles its discriminator and then
      freezes it for good relies on Keras 2: on Keras 3 the discriminator never learns. Not
      reported: flags that are flipped around each step, a change made for another model that is
      then compiled, and training by a tape, a `train_step` of your own or `run_eagerly`.
    bad: |
      import keras
      import numpy as np

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      base = keras.layers.Dense(16, activation="relu", trainable=False)
      model = keras.Sequential([keras.Input((8,)), base, keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(x, y)
      base.trainable = True
      model.fit(x, y)
    good: |
      import keras
      import numpy as np

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      base = keras.layers.Dense(16, activation="relu", trainable=False)
      model = keras.Sequential([keras.Input((8,)), base, keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(x, y)
      base.trainable = True
      model.compile("adam", "binary_crossentropy")
      model.fit(x, y)

  - code: KL505
    name: dataset-result-discarded
    level: error
    needs: [Discarded]
    summary: A tf.data transformation is called as a statement, and has no effect
    explanation: |
      A dataset never changes. `shuffle`, `batch`, `map` and the rest each return a new one, so a call
      whose result is not kept does nothing: the data stays in its order, unbatched or unscaled, and
      TensorFlow says nothing. Assign the result.

      A lost `prefetch` or `cache` costs only time, and is a warning. Silent on `take`, and on the
      last expression of a notebook's cell: those are ways to look at a dataset.
    bad: |
      import tensorflow as tf

      dataset = tf.data.Dataset.range(100)
      dataset.shuffle(100, seed=0)
      dataset = dataset.batch(10)
    good: |
      import tensorflow as tf

      dataset = tf.data.Dataset.range(100)
      dataset = dataset.shuffle(100, seed=0)
      dataset = dataset.batch(10)

  - code: KL506
    name: cache-freezes-randomness
    level: warning
    needs: [RandomnessCached]
    summary: cache() after a shuffle or a random map repeats the first epoch
    explanation: |
      `cache()` stores what reaches it in the first pass, and replays that ever after. Behind a
      `shuffle`, every epoch gets the same batches in the same order. Behind a `map` that flips,
      crops or otherwise draws random numbers, every epoch gets the same altered samples, and the
      augmentation is worth nothing. Cache first, then shuffle and augment.

      Silent when the data is shuffled again or is split after the cache, when the shuffle has
      `reshuffle_each_iteration=False` or is a loader's own, and when the dataset is only used for
      validation or prediction, or for a single epoch.
    bad: |
      import tensorflow as tf

      dataset = tf.data.Dataset.range(100).shuffle(100).cache().batch(10)
    good: |
      import tensorflow as tf

      dataset = tf.data.Dataset.range(100).cache().shuffle(100).batch(10)

  - code: KL507
    name: validation-leak
    level: warning
    needs: [runs, ReshuffledSplit]
    summary: The model is scored on rows that it has been trained on
    explanation: >-
      `shuffle` draws a new order for each pass, even with a seed, so `take` and `skip` after it
      cut other rows each epoch, and soon every held-out row has been trained on. Likewise, a
      model that is built once and fitted in each fold of a cross-validation has already learnt
      the rows of the later folds; compiling again does not reset it. Both make the scores look
      better than they are. So do a training and a validation `subset` of one folder that are
      shuffled differently, as by two seeds. Not reported: `reshuffle_each_iteration=False`,
      a `cache` before the split, validation data cut into validation and test, and folds that load
      or set the weights or are never scored.
    bad: |
      import keras
      import numpy as np
      import tensorflow as tf

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
      rows = tf.data.Dataset.from_tensor_slices((x, y))
      rows = rows.shuffle(64, seed=1)
      model.fit(rows.skip(16).batch(16), validation_data=rows.take(16).batch(16), epochs=3)
    good: |
      import keras
      import numpy as np
      import tensorflow as tf

      x, y = np.random.rand(64, 8), np.random.randint(0, 2, 64)
      model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
      rows = tf.data.Dataset.from_tensor_slices((x, y))
      rows = rows.shuffle(64, seed=1, reshuffle_each_iteration=False)
      model.fit(rows.skip(16).batch(16), validation_data=rows.take(16).batch(16), epochs=3)

  - code: KL508
    name: input-scaling-mismatch
    level: warning
    summary: Pixels are scaled twice, inconsistently, or not as pretrained weights need
    explanation: |
      `/ 255`, `rescale=1/255`, a `Rescaling` layer and `preprocess_input` each expect pixels from 0
      to 255. After two of them the values lie within 0.004 of each other, and the model sees almost
      one colour. EfficientNet, ConvNeXt and MobileNetV3 hold such a step themselves, so they need
      raw pixels. Training still runs, and learns slowly or not at all.

      The opposite slip is reported too: a model that is trained on scaled pixels, and then
      validated, evaluated or asked to predict on raw ones, or the other way round.

      So are pixels that reach ImageNet weights on another scale than those were trained on: raw,
      after the `preprocess_input` of another application, or divided by 255 for ResNet or VGG.

      Silent where the pixels are multiplied back in between, on 0 to 1 where -1 to 1 is wanted, and
      on applications made with `include_preprocessing=False`.
    bad: |
      import keras
      import numpy as np

      images = np.random.randint(0, 256, (64, 8, 8, 3)) / 255
      layers = [keras.layers.Rescaling(1 / 255), keras.layers.Flatten(), keras.layers.Dense(1)]
      model = keras.Sequential([keras.Input((8, 8, 3)), *layers])
      model.compile("adam", "mse")
      model.fit(images, np.random.rand(64, 1))
    good: |
      import keras
      import numpy as np

      images = np.random.randint(0, 256, (64, 8, 8, 3))
      layers = [keras.layers.Rescaling(1 / 255), keras.layers.Flatten(), keras.layers.Dense(1)]
      model = keras.Sequential([keras.Input((8, 8, 3)), *layers])
      model.compile("adam", "mse")
      model.fit(images, np.random.rand(64, 1))

  - code: KL509
    name: shuffled-predictions
    level: warning
    needs: [Misaligned]
    summary: Predictions over a source that shuffles are compared with labels in another order
    explanation: |
      `flow_from_directory`, `flow` and `image_dataset_from_directory` shuffle by default, and draw a
      new order for each pass, as `Dataset.shuffle` does. `predict` returns its rows in the order of
      its own pass. `generator.classes`, the original labels and labels gathered in another pass are
      each in a different one, so the confusion matrix looks like chance while `evaluate` reports a
      good accuracy. Make the source with `shuffle=False`.

      Silent when predictions and labels are taken from the same batches in one loop, and when the
      program reads the generator's `index_array`.
    bad: |
      import keras
      import numpy as np
      import tensorflow as tf

      x, y = np.random.rand(60, 4), np.random.randint(0, 3, 60)
      test = tf.data.Dataset.from_tensor_slices((x, y)).shuffle(60).batch(20)
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(3, activation="softmax")])
      accuracy = np.mean(model.predict(test).argmax(axis=1) == y)
    good: |
      import keras
      import numpy as np
      import tensorflow as tf

      x, y = np.random.rand(60, 4), np.random.randint(0, 3, 60)
      test = tf.data.Dataset.from_tensor_slices((x, y)).batch(20)
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(3, activation="softmax")])
      accuracy = np.mean(model.predict(test).argmax(axis=1) == y)

  - code: KL510
    name: extreme-learning-rate
    level: warning
    summary: A constant learning rate at which the network does not train
    thresholds:
      tiny: 1000
      large: 50000
      lowest: 1.0e-8
    explanation: >-
      Adam, AdamW, Nadam, RMSprop and Lion move each weight by about the rate, so from 0.1 a few
      steps wipe out a deep network. SGD and Adagrad do that to relu layers from 1, and Adamax
      from 0.5. A network with normalization, or with one hidden layer and fewer than `large`
      weights, stands more, and is reported from five to ten times those rates. At `lowest` and
      below, Adam and its kin hardly move. Not reported: linear models, those with fewer than
      `tiny` trained weights, clipped SGD, a search over rates, schedules, and callbacks that may
      change the rate.
    bad: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((64,)),
          layers.Dense(128, activation="relu"),
          layers.Dense(128, activation="relu"),
          layers.Dense(10, activation="softmax"),
      ])
      model.compile(keras.optimizers.Adam(0.1), "sparse_categorical_crossentropy")
    good: |
      import keras
      from keras import layers

      model = keras.Sequential([
          keras.Input((64,)),
          layers.Dense(128, activation="relu"),
          layers.Dense(128, activation="relu"),
          layers.Dense(10, activation="softmax"),
      ])
      model.compile(keras.optimizers.Adam(0.001), "sparse_categorical_crossentropy")

  - code: KL511
    name: unscaled-pixels
    level: advice
    needs: [runs]
    summary: Pixels from 0 to 255 go into a stack that neither rescales nor normalises
    explanation: |
      Keras's initial weights and learning rates suit inputs of about 1. Pixels a hundred times larger
      give huge activations and gradients at the start: sigmoids saturate, relus die, and training is
      slow or stalls. Divide by 255, or start the model with `Rescaling(1 / 255)`.

      This is advice, since small models with Adam often recover. Silent on models with a
      normalisation layer or an application.
    bad: |
      import keras
      import numpy as np

      images = np.random.randint(0, 256, (64, 8, 8, 3))
      layers = [keras.layers.Flatten(), keras.layers.Dense(1)]
      model = keras.Sequential([keras.Input((8, 8, 3)), *layers])
      model.compile("adam", "mse")
      model.fit(images, np.random.rand(64, 1))
    good: |
      import keras
      import numpy as np

      images = np.random.randint(0, 256, (64, 8, 8, 3))
      layers = [keras.layers.Rescaling(1 / 255), keras.layers.Flatten(), keras.layers.Dense(1)]
      model = keras.Sequential([keras.Input((8, 8, 3)), *layers])
      model.compile("adam", "mse")
      model.fit(images, np.random.rand(64, 1))

  - code: KL512
    name: nothing-is-trained
    level: warning
    needs: [runs]
    summary: A fit has no epoch to run, or no weight to change
    explanation: |
      `epochs` is the number of the last epoch, not a count: with `initial_epoch=10, epochs=5`,
      `fit` returns at once. And if every layer with weights is frozen, as after `model.trainable =
      False` on the whole model and not on its base, each epoch runs and changes nothing.

      Not reported: a model with its own `train_step`, a callback of your own, and flags that
      changed after `compile`, which are KL504's.
    bad: |
      import keras
      import numpy as np

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
      model.compile("adam", "mse")
      model.fit(np.random.rand(8, 4), np.random.rand(8, 1), initial_epoch=10, epochs=5)
    good: |
      import keras
      import numpy as np

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
      model.compile("adam", "mse")
      model.fit(np.random.rand(8, 4), np.random.rand(8, 1), initial_epoch=10, epochs=15)

  - code: KL513
    name: training-flag-missing
    level: warning
    needs: [TrainedInInferenceMode]
    summary: A tape loop trains a model in inference mode
    explanation: |
      `fit` tells a model that it is in training; a loop or a `train_step` of your own has to.
      Without `training=True`, Dropout drops nothing, and BatchNormalization goes on using its first
      mean of 0 and variance of 1.

      Not reported: a call that passes `training` with any value, a `call` whose default is `True`,
      frozen layers, and a model whose gradients no optimizer is given, such as those with respect
      to its input.
    bad: |
      import keras
      import tensorflow as tf

      x, y = tf.random.normal((8, 4)), tf.random.normal((8, 1))
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dropout(0.2), keras.layers.Dense(1)])
      with tf.GradientTape() as tape:
          loss = tf.reduce_mean(tf.square(y - model(x)))
      weights = model.trainable_weights
      keras.optimizers.SGD().apply_gradients(zip(tape.gradient(loss, weights), weights))
    good: |
      import keras
      import tensorflow as tf

      x, y = tf.random.normal((8, 4)), tf.random.normal((8, 1))
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dropout(0.2), keras.layers.Dense(1)])
      with tf.GradientTape() as tape:
          loss = tf.reduce_mean(tf.square(y - model(x, training=True)))
      weights = model.trainable_weights
      keras.optimizers.SGD().apply_gradients(zip(tape.gradient(loss, weights), weights))

  - code: KL514
    name: optimizer-reused
    level: error
    needs: [OptimizerReused]
    raises: true
    summary: One optimizer is applied to a second set of weights
    explanation: |
      An optimizer makes its slots for the weights of its first update, and raises "Unknown
      variable" for any other. That happens when it serves both networks of a GAN, each model of a
      cross-validation, or a model again after more layers are unfrozen.

      Not reported: an optimizer whose `build` was given all the weights first, `optimizers.legacy`,
      and a Keras 2 that may be older than 2.11.
    bad: |
      import keras
      import numpy as np

      adam = keras.optimizers.Adam()
      for units in (2, 4):
          layers = [keras.layers.Dense(units, "relu"), keras.layers.Dense(1)]
          model = keras.Sequential([keras.Input((4,)), *layers])
          model.compile(adam, "mse")
          model.fit(np.random.rand(8, 4), np.random.rand(8, 1))
    good: |
      import keras
      import numpy as np

      for units in (2, 4):
          adam = keras.optimizers.Adam()
          layers = [keras.layers.Dense(units, "relu"), keras.layers.Dense(1)]
          model = keras.Sequential([keras.Input((4,)), *layers])
          model.compile(adam, "mse")
          model.fit(np.random.rand(8, 4), np.random.rand(8, 1))

  - code: KL515
    name: padding-not-masked
    level: warning
    needs: [runs]
    summary: Sequences are padded with another value than the one that is masked
    explanation: |
      `Embedding(mask_zero=True)` masks only 0, and `Masking` only its `mask_value`. Any other
      filler from `pad_sequences`, `padded_batch` or `np.pad` is read as data, so a prediction
      depends on how much padding there is.

      Not reported: a model that masks nothing or is given an explicit mask, and values that are
      changed after the padding.
    bad: |
      import keras

      x = keras.utils.pad_sequences([[3, 1], [2, 4, 1]], maxlen=4, value=9)
      layers = [keras.layers.Embedding(10, 4, mask_zero=True), keras.layers.GRU(1)]
      model = keras.Sequential([keras.Input((4,)), *layers])
      model.predict(x)
    good: |
      import keras

      x = keras.utils.pad_sequences([[3, 1], [2, 4, 1]], maxlen=4)
      layers = [keras.layers.Embedding(10, 4, mask_zero=True), keras.layers.GRU(1)]
      model = keras.Sequential([keras.Input((4,)), *layers])
      model.predict(x)

  - code: KL601
    name: removed-argument
    level: error
    raises: true
    summary: An argument that an earlier Keras took, and the target rejects or ignores
    explanation: |
      Much Keras code on the web was written for an earlier version. Keras 3 raises on `lr=`,
      `nb_epoch=`, `workers=` and `batch_input_shape=`. Worse, it accepts an optimizer's `decay=`
      and does nothing with it, so the learning rate never falls. An argument that is ignored is
      reported as a warning, unless nothing is lost, as with an Embedding's `input_length`. So is
      `Convolution2D(32, 3, 3)` in a file for Keras 1, which now has strides of 3.

      With Keras 2 as the target, only what every 2.x rejects is reported, unless the project pins
      a release that rejects more. A keyword is reported once a file, and its other uses are listed
      as related places.
    bad: |
      import keras

      optimizer = keras.optimizers.Adam(lr=0.001)
    good: |
      import keras

      optimizer = keras.optimizers.Adam(learning_rate=0.001)

  - code: KL602
    name: removed-api
    level: error
    raises: true
    summary: A module, class, function or method that the target Keras lacks
    explanation: |
      Keras 3 dropped inner modules such as `keras.layers.core` and `keras.utils.np_utils`, most of
      `keras.backend`, an optimizer's `lr`, a layer's `output_shape`, and methods such as
      `fit_generator` and `predict_classes`. The program stops at the import, or, for a method, only
      after training is done. The message names the successor, and `--fix` writes it.
      `tensorflow.keras` keeps more of the old names than `keras`, and each is judged by its own.

      A name is reported once a file. Imports inside a `try` that catches the failure stay silent,
      as do private modules. With Keras 2 as the target, only what every 2.x lacks is reported,
      unless the project pins a release; names that are new in Keras 3 need such a pin too.
    bad: |
      from keras.utils import np_utils

      labels = np_utils.to_categorical([0, 1, 2])
    good: |
      from keras.utils import to_categorical

      labels = to_categorical([0, 1, 2])

  - code: KL603
    name: tf-op-on-keras-tensor
    level: error
    raises: true
    summary: A TensorFlow function is given a symbolic tensor of Keras 3
    explanation: |
      While a functional model is put together, its tensors are placeholders that hold no values.
      Keras 2 wrapped a TensorFlow function that was given one in a layer. Keras 3 raises "A
      KerasTensor cannot be used as input to a TensorFlow function". The functions of `keras.ops`
      take both kinds of tensor.

      Inside a layer's `call` or a `Lambda` the tensors are real, and the rule stays silent.
    bad: |
      import keras
      import tensorflow as tf

      steps = keras.Input((20, 8))
      model = keras.Model(steps, tf.reduce_mean(steps, axis=1))
    good: |
      import keras

      steps = keras.Input((20, 8))
      model = keras.Model(steps, keras.ops.mean(steps, axis=1))

  - code: KL604
    name: bad-save-path
    level: error
    raises: true
    summary: A checkpoint or save path whose ending Keras 3 rejects
    explanation: |
      Keras 3 picks the format from the file's name. A whole model needs `.keras` or `.h5`, and
      weights alone need `.weights.h5`; `save` also takes `.hdf5`, which `ModelCheckpoint` does
      not, and before 3.8 a checkpoint takes only `.keras`. A `save` usually stands after `fit`, so
      the error comes when the training is done, and the weights are lost with the process.

      Only the end of the path must be known. Loads of the file, which need the new name too, and
      repeats are listed as related places. The rule is silent on Keras 2.
    bad: |
      import keras

      checkpoint = keras.callbacks.ModelCheckpoint("best.h5", save_weights_only=True)
    good: |
      import keras

      checkpoint = keras.callbacks.ModelCheckpoint("best.weights.h5", save_weights_only=True)

  - code: KL605
    name: invalid-argument
    level: error
    raises: true
    summary: A misspelt name, a keyword given to the wrong call, or a value of the wrong kind
    explanation: |
      Keras looks up a loss or a metric by name only when training starts, after the data has been
      loaded. The rule checks the names of losses, metrics, activations, optimizers, initializers,
      paddings and modes, and suggests the nearest. It also reports keywords that the call does
      not have, missing arguments, and values such as `input_shape=(784)`, a fractional
      `steps_per_epoch`, or `classes=10` with an application's ImageNet classifier. Where Keras
      goes on without what was asked for, as with a misspelt `mode`, it is a warning.

      It also reports what does not suit the model: losses or metrics that do not match the outputs
      in number or name, `class_weight` as an array, `validation_split` on Python lists, `training`
      passed by position on Keras 3, validation on a subclass with neither `call` nor `test_step`,
      and a method or a layer name that the model lacks. A name that Keras numbers, such as
      "dense_7", is a warning, since it depends on which layers were made before.

      And it reports what is taken for something else: a loaded model with no `compile`, the `input` of
      a Sequential of Keras 3, a Python list beside an array, the result of `compile` or `fit` used
      as the model, more or fewer values than `evaluate` gives, and a loss or metric of your own
      that takes other parameters, returns nothing, or needs NumPy values in a traced step.

      Names that the program registers stay silent. A name that resembles none of Keras's is
      reported only in a program that runs its model, since an importer may register it.
    bad: |
      import keras
      import numpy as np

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "sigmoid")])
      model.compile("adam", loss="binary_cross_entropy")
      model.fit(np.zeros((8, 4)), np.zeros((8, 1)))
    good: |
      import keras
      import numpy as np

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "sigmoid")])
      model.compile("adam", loss="binary_crossentropy")
      model.fit(np.zeros((8, 4)), np.zeros((8, 1)))

  - code: KL606
    name: cannot-be-loaded
    level: error
    needs: [WrongFileLoaded, ModelLoaded, WeightsDoNotFit, NotReady]
    raises: true
    summary: Loading a saved model will fail
    explanation: |
      A file holds only the names of your own layers, losses, metrics, activations and schedules.
      `load_model` must be given each in `custom_objects`, or find it registered. It then calls a
      class with its saved config, so `__init__` must take exactly that, `trainable` and `dtype`
      included. Keras 3 also refuses a `Lambda` with a Python lambda. The same rule reports a path
      that differs from the saved one only in its suffix, `load_model` on weights alone or, in
      Keras 3, on a SavedModel, and `load_weights` into a model that is not built or has other
      sizes. These mostly fail once the training is over.

      The file is one that the program saves, by `save` or a checkpoint, or one that is there. Not
      reported: `compile=False` for a loss or metric, a custom object scope, a class with its own
      `from_config`, and a model that is never loaded.
    bad: |
      import keras

      def worst(y, p):
          return keras.ops.max(keras.ops.abs(y - p))

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
      model.compile("adam", worst)
      model.save("model.keras")
      model = keras.models.load_model("model.keras")
    good: |
      import keras

      def worst(y, p):
          return keras.ops.max(keras.ops.abs(y - p))

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
      model.compile("adam", worst)
      model.save("model.keras")
      model = keras.models.load_model("model.keras", custom_objects={"worst": worst})

  - code: KL607
    name: missing-history-key
    level: error
    raises: true
    summary: The history is asked for a key that fit does not log
    explanation: |
      `fit` logs each metric under the name that `compile` was given, with `val_` only if there is
      validation data. The rate is logged only by a callback that sets it: as `lr` on Keras 2, and
      `learning_rate` on Keras 3. Any other key raises KeyError, after the training is over. The
      `logs` of your own `on_epoch_end` are judged in the same way.

      Not reported: names that a metric class, a callback or a `train_step` of your own may log, a
      key that is tested for first, and "acc" for "accuracy" on a Keras 2 that may be older than
      2.3.
    bad: |
      import keras
      import numpy as np

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "sigmoid")])
      model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
      history = model.fit(np.random.rand(8, 4), np.random.randint(0, 2, 8))
      print(history.history["acc"])
    good: |
      import keras
      import numpy as np

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "sigmoid")])
      model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
      history = model.fit(np.random.rand(8, 4), np.random.randint(0, 2, 8))
      print(history.history["accuracy"])

  - code: KL608
    name: backend-mismatch
    level: warning
    summary: The backend that runs is not the one that the code is written for
    explanation: |
      Keras 3 reads `KERAS_BACKEND` once, when it is first imported, and `import tensorflow` imports
      it too. A later value is ignored. And on JAX or PyTorch, a `tf.GradientTape` records nothing
      of a model, and a TensorFlow function in a layer or a loss cannot take its tensors.

      Not reported: a late setting of the backend that runs anyway, TensorFlow in a tf.data
      pipeline, and code under a test of the backend.
    bad: |
      import os
      import keras

      os.environ["KERAS_BACKEND"] = "jax"
    good: |
      import os

      os.environ["KERAS_BACKEND"] = "jax"
      import keras

  - code: KL609
    name: first-step-fails
    level: error
    needs: [StepRaised, StepNotFinite]
    raises: true
    summary: The trial step of `kerlint run` raises, or its loss is not finite
    explanation: |
      `kerlint run` takes one training step and one validation batch on the real data. If that
      raises, the finding stands on the innermost line of your own code and gives Keras's reason. It
      is also reported if the loss is NaN or infinite, or the update makes the weights so.

      It stays silent if another finding explains the failure, or if the failure is the machine's,
      such as a lack of memory. `kerlint check` never reports it.
    bad: |
      import keras
      import numpy as np

      def log_error(y, p):
          return keras.ops.square(keras.ops.log(y) - p)

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
      model.compile("adam", log_error)
      model.fit(np.random.rand(8, 4), np.arange(8.0))
    good: |
      import keras
      import numpy as np

      def log_error(y, p):
          return keras.ops.square(keras.ops.log1p(y) - p)

      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
      model.compile("adam", log_error)
      model.fit(np.random.rand(8, 4), np.arange(8.0))

  - code: KL701
    name: non-finite-data
    level: error
    summary: NaN or infinity is in the data that a model is trained on
    explanation: |
      One NaN among the features or the targets makes the loss NaN, and then every weight. They come
      from empty cells, from a `map` that lacks a key, from a division by 0 or a logarithm of it,
      and pass through scikit-learn's scalers. The message names the column and counts them. Where a
      random split may leave all of them out, the finding is a warning.

      Not reported: cells that are dropped, filled or imputed first, columns that are not used,
      data that an `if` has tested for them, and data that meets a layer, a loss or a `train_step`
      of your own first, which may mask them.
    bad: |
      import keras
      import pandas as pd

      birds = pd.DataFrame({"wing": [1.2, None, 0.8, 1.1], "migrates": [1, 0, 0, 1]})
      model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(birds[["wing"]], birds["migrates"])
    good: |
      import keras
      import pandas as pd

      birds = pd.DataFrame({"wing": [1.2, None, 0.8, 1.1], "migrates": [1, 0, 0, 1]}).dropna()
      model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(birds[["wing"]], birds["migrates"])

  - code: KL702
    name: non-numeric-data
    level: error
    raises: true
    summary: Text or an array of objects is given where numbers are needed
    explanation: |
      A layer with weights and a loss take only numbers. A column of text has to be encoded first.
      `.values` of a frame that has booleans beside numbers, as `get_dummies` makes since pandas 2,
      is an array of objects, which Keras refuses too.

      Not reported: text that goes to a text or lookup layer, and data that is cast, encoded or
      scaled first. Keras 3 casts a frame that it is given whole, so there only text that spells no
      number is reported.
    bad: |
      import keras
      import pandas as pd

      birds = pd.DataFrame({"wing": [1.2, 0.9, 0.8, 1.1], "migrates": ["yes", "no", "no", "yes"]})
      model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(birds[["wing"]], birds["migrates"])
    good: |
      import keras
      import pandas as pd

      birds = pd.DataFrame({"wing": [1.2, 0.9, 0.8, 1.1], "migrates": ["yes", "no", "no", "yes"]})
      model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(birds[["wing"]], birds["migrates"].map({"no": 0, "yes": 1}))

  - code: KL703
    name: inconsistent-preprocessing
    level: warning
    needs: [runs]
    summary: Held-out rows are scaled or encoded differently from the training rows
    explanation: |
      A model expects its inputs in the units that it was trained on. The rule reports training
      features that are scaled while those of `validation_data`, `evaluate` or `predict` are not, or
      the reverse, and a scaler or an encoder that is fitted again on the held-out rows, which gives
      them other units or other codes. KL508 covers pixels.

      Not reported: scaling inside the model, a scaler for each fold, an encoder that finds the same
      classes again, a scaler that is fitted on the same rows again, a factor between 0.5 and 2, and
      data that has passed through code that is not followed.
    bad: |
      import keras
      import numpy as np
      from sklearn.model_selection import train_test_split
      from sklearn.preprocessing import StandardScaler

      x, y = np.random.rand(80, 4) * 200, np.random.randint(0, 2, 80)
      x_train, x_test, y_train, y_test = train_test_split(x, y)
      scaler = StandardScaler()
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(scaler.fit_transform(x_train), y_train)
      model.evaluate(x_test, y_test)
    good: |
      import keras
      import numpy as np
      from sklearn.model_selection import train_test_split
      from sklearn.preprocessing import StandardScaler

      x, y = np.random.rand(80, 4) * 200, np.random.randint(0, 2, 80)
      x_train, x_test, y_train, y_test = train_test_split(x, y)
      scaler = StandardScaler()
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(scaler.fit_transform(x_train), y_train)
      model.evaluate(scaler.transform(x_test), y_test)

  - code: KL704
    name: target-in-features
    level: warning
    needs: [runs]
    summary: The target column, or a copy of it, is among the features
    explanation: |
      The model learns to copy that column, scores almost perfectly, and is of no use on rows whose
      target is not known. An encoded or scaled copy gives the target away just as well.

      Not reported: autoencoders, earlier values of a series, and labels that are passed as an input
      of their own.
    bad: |
      import keras
      import pandas as pd

      birds = pd.DataFrame({"wing": [1.2, 0.9, 0.8, 1.1], "migrates": [1, 0, 0, 1]})
      features = birds
      model = keras.Sequential([keras.Input((features.shape[1],)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(features, birds["migrates"])
    good: |
      import keras
      import pandas as pd

      birds = pd.DataFrame({"wing": [1.2, 0.9, 0.8, 1.1], "migrates": [1, 0, 0, 1]})
      features = birds.drop(columns="migrates")
      model = keras.Sequential([keras.Input((features.shape[1],)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(features, birds["migrates"])

  - code: KL705
    name: lopsided-split
    level: warning
    summary: Rows that are sorted by class are split without shuffling
    explanation: |
      `validation_split` holds out the last rows, and `fit` shuffles only what is left. If the rows
      are sorted by class, a class is then missing on one side, and the validation scores mean
      little. The same goes for `train_test_split(shuffle=False)` and for slices.

      Not reported: rows that are shuffled first, rows whose order is not known, and regression.
    bad: |
      import keras
      import numpy as np

      x, y = np.random.rand(80, 4), np.array([0] * 60 + [1] * 20)
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(x, y, validation_split=0.25)
    good: |
      import keras
      import numpy as np

      x, y = np.random.rand(80, 4), np.array([0] * 60 + [1] * 20)
      order = np.random.permutation(80)
      x, y = x[order], y[order]
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(x, y, validation_split=0.25)

  - code: KL706
    name: wrong-class-folders
    level: warning
    needs: [runs]
    summary: The folders that a loader takes for classes are not the classes
    explanation: |
      A directory loader makes a class of each folder in the one that it is given. Aimed one level
      too high, it trains the model to tell `train` from `val`. It also numbers the folders that it
      finds, so if training and validation have different ones, the same label means different
      classes. The example needs the folders `pets/train/cat`, `pets/val/cat` and so on.

      Not reported: `labels=None`, and a loader that is given `classes` or `class_names`.
    bad: |
      import keras
      from keras import layers

      photos = keras.utils.image_dataset_from_directory("pets", image_size=(32, 32))
      head = layers.Dense(len(photos.class_names), activation="softmax")
      model = keras.Sequential([layers.Rescaling(1 / 255), layers.Flatten(), head])
      model.compile("adam", "sparse_categorical_crossentropy")
      model.fit(photos)
    good: |
      import keras
      from keras import layers

      photos = keras.utils.image_dataset_from_directory("pets/train", image_size=(32, 32))
      head = layers.Dense(len(photos.class_names), activation="softmax")
      model = keras.Sequential([layers.Rescaling(1 / 255), layers.Flatten(), head])
      model.compile("adam", "sparse_categorical_crossentropy")
      model.fit(photos)

  - code: KL707
    name: unscaled-features
    level: advice
    thresholds:
      least_value: 1000
    summary: Features in the thousands go into a stack that does not normalize them
    explanation: |
      Initial weights are made for inputs near 1. A salary or a year makes the first activations
      huge, and training is slow or stalls. This is advice, since such a model may still learn. It
      is silent on a model with any normalization or rescaling layer.
    bad: |
      import keras
      import numpy as np

      x, y = np.random.uniform(20_000, 90_000, (80, 4)), np.random.randint(0, 2, 80)
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(x, y)
    good: |
      import keras
      import numpy as np

      x, y = np.random.uniform(20_000, 90_000, (80, 4)), np.random.randint(0, 2, 80)
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(x / 90_000, y)

  - code: KL708
    name: scaler-fitted-before-split
    level: advice
    needs: [FittedBeforeSplit]
    summary: A scaler is fitted on all rows, which are split afterwards
    explanation: |
      The held-out rows then have a part in the scale of the training data, so the scores are a
      little better than on new data. This is advice, since with many rows the difference is small.
    bad: |
      import keras
      import numpy as np
      from sklearn.model_selection import train_test_split
      from sklearn.preprocessing import StandardScaler

      x, y = np.random.rand(80, 4) * 200, np.random.randint(0, 2, 80)
      x = StandardScaler().fit_transform(x)
      x_train, x_test, y_train, y_test = train_test_split(x, y)
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(x_train, y_train, validation_data=(x_test, y_test))
    good: |
      import keras
      import numpy as np
      from sklearn.model_selection import train_test_split
      from sklearn.preprocessing import StandardScaler

      x, y = np.random.rand(80, 4) * 200, np.random.randint(0, 2, 80)
      x_train, x_test, y_train, y_test = train_test_split(x, y)
      scaler = StandardScaler().fit(x_train)
      x_train, x_test = scaler.transform(x_train), scaler.transform(x_test)
      model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, activation="sigmoid")])
      model.compile("adam", "binary_crossentropy")
      model.fit(x_train, y_train, validation_data=(x_test, y_test))
