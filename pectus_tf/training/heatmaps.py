"""Points to Gaussian targets, and a network's maps back to peaks."""

import numpy as np
import tensorflow as tf

from pectus_tf.training.config import Block

PEAKS = 4


def targets(points_px: tf.Tensor, pixel_mm: tf.Tensor, block: Block) -> tf.Tensor:
    """A Gaussian for each point (eq. 4 and 5), and the background: one minus their sum."""
    offsets_mm = (cells_px(block)[:, :, None] - points_px) * pixel_mm
    if block.network.flatten != "never":
        offsets_mm = offsets_mm[..., 1:]
    exponents = tf.reduce_sum(offsets_mm**2, -1) / (2 * block.sigma_mm**2)
    # Absent points are NaN, and so fail the comparison.
    maps = tf.where(exponents < 30, tf.exp(-tf.minimum(exponents, 30)), 0.0)
    return tf.concat([maps, 1 - tf.reduce_sum(maps, -1, keepdims=True)], -1)


def confidence_maps(maps: tf.Tensor, block: Block) -> tf.Tensor:
    """(views, rows, columns, points), between 0 and 1."""
    count = len(block.points)
    if block.network.head == "heatmaps":
        return tf.clip_by_value(maps[..., :count], 0, 1)
    if block.network.head == "dsnt":
        shares = tf.nn.softmax(by_channel(maps)[:, :count])
    else:
        shares = tf.nn.softmax(logits_and_offsets(maps, count)[0])[..., :-1]
    return tf.reshape(tf.transpose(shares, [0, 2, 1]), [-1, *maps.shape[1:3], count])


def find_peaks(maps: tf.Tensor, block: Block) -> dict[str, tf.Tensor]:
    """The strongest local maxima of each map, placed between pixels by the cells around them."""
    count, (rows, columns) = len(block.points), maps.shape[1:3]
    softmax = block.network.head == "softmax"
    reach = 3 if softmax else 6
    confidence = confidence_maps(maps, block)
    if block.network.head == "dsnt":
        # It has one answer, and no measure of its own doubt.
        centres = tf.matmul(by_channel(confidence), cells_px(block).reshape(-1, 2))[:, :, None]
        return {"peaks_px": centres, "scores": tf.ones_like(centres[..., 0])}
    highest = tf.nn.max_pool2d(confidence, 2 * reach + 1, 1, "SAME")
    only_peaks = confidence * tf.cast(confidence >= highest, tf.float32)
    heights, at = tf.math.top_k(by_channel(only_peaks), PEAKS)
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).astype(np.int32)
    row, column = at[..., None] // columns + down, at[..., None] % columns + across
    inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
    window = tf.reshape(
        tf.clip_by_value(row * columns + column, 0, rows * columns - 1),
        [-1, count, PEAKS * len(down)],
    )

    def around_peaks(channels: tf.Tensor) -> tf.Tensor:
        picked = tf.gather(by_channel(channels), window, batch_dims=2)
        return tf.reshape(picked, [-1, count, PEAKS, len(down)])

    weights = around_peaks(confidence) * tf.cast(inside, tf.float32)
    mass = tf.reduce_sum(weights, -1)
    places = [tf.cast(column, tf.float32), tf.cast(row, tf.float32)]
    if softmax:
        offsets = [around_peaks(maps[..., count + 1 + axis :: 2]) for axis in (0, 1)]
        places = [place + offset for place, offset in zip(places, offsets, strict=True)]
    else:
        weights = tf.nn.relu(weights - heights[..., None] / 2)
    total = tf.reduce_sum(weights, -1) + 1e-20
    cells = tf.stack([tf.reduce_sum(weights * place, -1) / total for place in places], -1)
    scores = mass * tf.cast(heights > 0, tf.float32) if softmax else heights
    return {"peaks_px": cells * block.network.stride + cells_px(block)[0, 0], "scores": scores}


def cells_px(block: Block) -> np.ndarray:
    """(rows, columns, 2): the centre of each cell of the maps, in pixels of the view."""
    stride = block.network.stride
    x, y = (np.arange(n).reshape(-1, stride).mean(1) for n in (block.view.columns, block.view.rows))
    if block.network.flatten != "never":
        x = x.mean(keepdims=True)
    return np.stack(np.meshgrid(x, y), -1).astype(np.float32)


def by_channel(maps: tf.Tensor) -> tf.Tensor:
    _, rows, columns, channels = maps.shape
    return tf.transpose(tf.reshape(maps, [-1, rows * columns, channels]), [0, 2, 1])


def logits_and_offsets(maps: tf.Tensor, count: int) -> tuple[tf.Tensor, tf.Tensor]:
    """A softmax head's maps by channel. Each point's logits end with one for "absent"."""
    # The gradient of a split is far cheaper than that of three slices.
    logits, background, offsets = tf.split(by_channel(maps), [count, 1, 2 * count], 1)
    absent = tf.reduce_mean(background, -1, keepdims=True)
    return tf.concat([logits, absent * tf.ones([count, 1])], -1), offsets
