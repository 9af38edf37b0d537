"""The first update of a training loop of the user's own."""

OUTSIDE_THE_TAPE = """
    import keras, tensorflow as tf

    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
    optimizer = keras.optimizers.SGD()
    predictions = eval("model")(tf.ones((2, 4)), training=True)  # so that only the run shows it
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(predictions**2)
    gradients = tape.gradient(loss, model.trainable_weights)
    optimizer.apply_gradients(zip(gradients, model.trainable_weights))  # expect: KL210
"""


def test_a_forward_pass_outside_the_tape(run):
    _, (finding,), _ = run(OUTSIDE_THE_TAPE)
    assert "no weight gets a gradient, so the first step raises" in finding["message"]
