import keras
import numpy as np
import pytest
import tensorflow as tf
from pytest import approx

from pectus_tf.networks.normalisation import BatchNormalization


def trained_once(kind, policy):
    """The output, its gradient and the moving statistics after a step, and the output at rest."""
    layer = kind(momentum=0.5, dtype=policy)
    x = tf.constant(np.random.default_rng(0).normal(3, 2, (4, 16, 16, 3)), tf.float32)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.cast(layer(x, training=True), tf.float32)
        loss = tf.reduce_sum(tf.sin(y))
    at_rest = tf.cast(layer(x, training=False), tf.float32)
    return y, tape.gradient(loss, x), layer.moving_mean, layer.moving_variance, at_rest


@pytest.mark.parametrize(
    ("policy", "tolerance"), [("float32", 0.005), ("mixed_float16", 0.01), ("mixed_bfloat16", 0.05)]
)
def test_it_trains_as_keras_layer_does(policy, tolerance):
    wanted = trained_once(keras.layers.BatchNormalization, "float32")
    for ours, theirs in zip(trained_once(BatchNormalization, policy), wanted, strict=True):
        assert np.array(ours) == approx(np.array(theirs), abs=tolerance)
