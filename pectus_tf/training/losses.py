"""Each head's loss against the Gaussian targets."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from pectus_tf.training.config import Block
from pectus_tf.training.heatmaps import by_channel, cells_px, logits_and_offsets

OFFSET_WEIGHT = 5.0


def axis_weights(block: Block) -> np.ndarray:
    """(points, 2): how much each point's column and row count.

    An extreme of the wall is ill-defined along the wall, and only its other coordinate enters
    an index.
    """
    if block.view.orientation == "sagittal":
        return np.array([[0, 1]] * len(block.points), np.float32)
    sides = {"RS": [1, 0.1], "LS": [1, 0.1], "RE": [0.4, 0.8], "LE": [0.4, 0.8]}
    weights = {"CA": [0.7, 2.5], "CP": [0.3, 2], **sides}
    return np.array([weights.get(name, [0.1, 1]) for name in block.points], np.float32)


def loss_of(block: Block) -> Callable[[tf.Tensor, tf.Tensor], tf.Tensor] | str:
    count, cells = len(block.points), cells_px(block).reshape(-1, 2) / block.network.stride

    def shares(target: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Each point's target as a distribution over the cells, and 1 where it has any."""
        target = by_channel(target)[:, :count]
        mass = tf.reduce_sum(target, -1, keepdims=True)
        present = tf.cast(mass > 0.5, tf.float32)
        return target * (present / tf.maximum(mass, 0.5)), present

    def softmax_loss(target: tf.Tensor, maps: tf.Tensor) -> tf.Tensor:
        target, present = shares(target)
        logits, offsets = logits_and_offsets(maps, count)
        surprise = tf.nn.softmax_cross_entropy_with_logits(
            tf.concat([target, 1 - present], -1), logits
        )
        wanted = tf.matmul(target, cells)[..., None] - cells.T
        misses = tf.abs(tf.reshape(offsets, [-1, count, 2, len(cells)]) - wanted)
        miss = tf.reduce_sum(
            tf.reduce_sum(misses * target[:, :, None], -1) * axis_weights(block), -1
        )
        return tf.reduce_mean(surprise + OFFSET_WEIGHT * miss, -1)

    def dsnt_loss(target: tf.Tensor, maps: tf.Tensor) -> tf.Tensor:
        """The distance between the two centres of mass, as a share of the view's height."""
        (target, present), found = shares(target), tf.nn.softmax(by_channel(maps)[:, :count])
        miss = tf.matmul(found - target, cells) / maps.shape[1]
        return tf.reduce_mean(present[..., 0] * tf.sqrt(tf.reduce_sum(miss**2, -1) + 1e-9), -1)

    if block.network.head == "heatmaps":
        return "mean_squared_error"
    return softmax_loss if block.network.head == "softmax" else dsnt_loss
