"""What to write in place of the names and keywords that Keras dropped."""

# Keywords that were only renamed. Of several successors, the first that the call takes holds.
RENAMED = {
    old: tuple(new.split("|"))
    for old, _, new in (
        pair.partition(":")
        for pair in """
        lr:learning_rate nb_epoch:epochs samples_per_epoch:steps_per_epoch
        nb_val_samples:validation_steps val_samples:steps output_dim:units nb_filter:filters
        nb_row:kernel_size nb_col:kernel_size filter_length:kernel_size border_mode:padding
        subsample:strides subsample_length:strides stride:strides pool_length:pool_size
        dim_ordering:data_format init:kernel_initializer|embeddings_initializer|alpha_initializer
        inner_init:recurrent_initializer inner_activation:recurrent_activation bias:use_bias
        W_regularizer:kernel_regularizer|embeddings_regularizer U_regularizer:recurrent_regularizer
        b_regularizer:bias_regularizer W_constraint:kernel_constraint|embeddings_constraint
        b_constraint:bias_constraint dropout_W:dropout dropout_U:recurrent_dropout p:rate
        sigma:stddev length:size beta_init:beta_initializer gamma_init:gamma_initializer
        input:inputs output:outputs l:l2|l1 alpha:negative_slope atrous_rate:dilation_rate
        forget_bias_init:unit_forget_bias input_dtype:dtype smart_resize:crop_to_aspect_ratio
        """.split()  # noqa: SIM905
    )
}

# Renamed keywords whose value has to change too.
NEW_MEANING = {
    "nb_row": "as (rows, columns)",
    "nb_col": "as (rows, columns)",
    "dim_ordering": "with 'channels_last' or 'channels_first'",
    "forget_bias_init": "with True or False",
    "samples_per_epoch": "which counts batches",
    "nb_val_samples": "which counts batches",
    "val_samples": "which counts batches",
}
DATA_FORMATS = {"tf": "channels_last", "th": "channels_first"}

# A call works without these, though it may be slower, log less or train otherwise.
DISPENSABLE = frozenset(
    """
    decay schedule_decay workers use_multiprocessing max_queue_size nb_worker pickle_safe max_q_size
    write_grads show_accuracy class_mode experimental_run_tf_function sample_weight_mode options
    fused consume_less implementation mesh save_format
    """.split()  # noqa: SIM905
)

_INPUT = "start the model with keras.Input({})"
_WORKERS = "remove it, or give it to the constructor of a keras.utils.PyDataset"
_SCHEDULE = "pass a schedule such as keras.optimizers.schedules.InverseTimeDecay as learning_rate"

# Keywords with no direct successor; for the rest the edit is to remove them.
KEYWORD_EDITS = {
    "decay": f"remove it, or {_SCHEDULE}",
    "schedule_decay": f"remove it, or {_SCHEDULE}",
    "batch_input_shape": _INPUT.format("batch_shape=..."),
    "batch_size": _INPUT.format("shape=..., batch_size=..."),
    "input_length": "remove it, and give the length in keras.Input(shape=...)",
    "weights": "call set_weights on the layer once it is built",
    "workers": _WORKERS,
    "use_multiprocessing": _WORKERS,
    "max_queue_size": _WORKERS,
    "period": "use save_freq, which counts batches",
    "show_accuracy": "pass metrics=['accuracy'] to compile",
    "time_major": "transpose the input to (batch, steps, features)",
}

# Their edits are for layers: TensorBoard had a `batch_size` too.
INPUT_KEYWORDS = ("batch_input_shape", "batch_size", "input_length", "weights")

METHOD_EDITS = {
    "fit_generator": "call fit, which takes generators",
    "evaluate_generator": "call evaluate, which takes generators",
    "predict_generator": "call predict, which takes generators",
    "predict_classes": "use predict(x).argmax(axis=-1), or predict(x) > 0.5 for one sigmoid unit",
    "predict_proba": "call predict",
    "reset_states": "call reset_state on each stateful layer",
    "to_yaml": "call to_json",
    "get_input_at": "read its input attribute",
    "get_output_at": "read its output attribute",
}

# TensorFlow's copy of the old backend has these too, but there they fail on what Keras 3 makes.
BACKEND_EDITS = {
    "set_value": "call the variable's assign",
    "batch_set_value": "call each variable's assign",
    "dtype": "read its dtype attribute",
    "gradients": "use tf.GradientTape",
}

_OWN_LAYER = "use Conv1D or Conv2D if the weights may be shared, or write a layer of your own"
_CHANNELS = "use keras.config.image_data_format and set_image_data_format"
_NO_SESSIONS = "remove it: there are no sessions any more"
_TRAINING = "pass training=True or False when calling the model"

# By the last part of the name, where it has not simply moved.
NAME_EDITS = {
    name: edit
    for names, edit in {
        "np_utils": "use keras.utils.to_categorical and its neighbours directly",
        "vis_utils visualize_util": "use keras.utils.plot_model",
        "scikit_learn KerasClassifier KerasRegressor": (
            "use keras.wrappers.SKLearnClassifier or SKLearnRegressor, or the scikeras package"
        ),
        "Merge merge": "use Concatenate, Add, Multiply or Dot",
        "Graph": "use keras.Model(inputs, outputs)",
        "initializations": "use keras.initializers",
        "objectives": "use keras.losses",
        "TimeDistributedDense": "use Dense, which works on the last axis",
        "CuDNNLSTM": "use LSTM, which picks cuDNN by itself",
        "CuDNNGRU": "use GRU, which picks cuDNN by itself",
        "Deconvolution2D Deconv2D": "use Conv2DTranspose",
        "AtrousConvolution1D AtrousConvolution2D": "use Conv1D or Conv2D with dilation_rate",
        "LocallyConnected1D LocallyConnected2D": _OWN_LAYER,
        "ThresholdedReLU": "use ReLU(threshold=...)",
        "AbstractRNNCell": "subclass keras.layers.Layer",
        "RandomHeight RandomWidth": "use RandomZoom",
        "activity_l1 activity_l2 WeightRegularizer ActivityRegularizer": (
            "use keras.regularizers.L1 or L2"
        ),
        "maxnorm": "use keras.constraints.MaxNorm",
        "multi_gpu_model": "use tf.distribute.MirroredStrategy or keras.distribution",
        "model_from_yaml": "use keras.models.model_from_json",
        "image_dim_ordering set_image_dim_ordering": _CHANNELS,
        "get_session set_session tensorflow_backend": _NO_SESSIONS,
        "learning_phase set_learning_phase": _TRAINING,
        "function placeholder": "make a keras.Model from the inputs to the outputs, and call it",
        "estimator": "train with fit",
        "mse MSE mean_squared_error": "use keras.losses.mean_squared_error, from keras itself",
        "mae MAE mean_absolute_error": "use keras.losses.mean_absolute_error, from keras itself",
    }.items()
    for name in names.split()
}

# Other names for the very same thing, and for much the same.
SYNONYMS = {
    name: tuple(other for other in names.split() if other != name)
    for names in (
        "mean_squared_error mse MSE",
        "mean_absolute_error mae MAE",
        "mean_absolute_percentage_error mape MAPE",
        "mean_squared_logarithmic_error msle MSLE",
        "kl_divergence kld KLD kullback_leibler_divergence",
        "log_cosh logcosh",
        "MaxNorm maxnorm",
        "NonNeg nonneg",
        "UnitNorm unitnorm",
        "set_global_policy set_policy",
    )
    for name in names.split()
}
NEAR_ENOUGH = {
    "CuDNNLSTM": ("LSTM",),
    "CuDNNGRU": ("GRU",),
    "Deconvolution2D": ("Conv2DTranspose",),
    "Deconv2D": ("Conv2DTranspose",),
    "TimeDistributedDense": ("Dense",),
    "activity_l1": ("L1",),
    "activity_l2": ("L2",),
    "plot": ("plot_model",),
}


def full_name(path: str, package: str) -> str:
    """A name under `keras`, as a program that uses this package imports it."""
    return f"tensorflow.{path}" if package == "tf.keras" and path.startswith("keras") else path
