"""Unet++, Unet1D++ (Silva 2022, Fig. 4), and the variants that the paper compares them with."""

import keras
import numpy as np
from keras import KerasTensor, layers, ops

from pectus_tf.networks.normalisation import BatchNormalization
from pectus_tf.networks.settings import NetworkSettings


def keypoint_network(
    shape: tuple[int, int, int], points: int, settings: NetworkSettings
) -> keras.Model:
    """From a view in HU to one map a point, a background map and, for `softmax`, offsets."""
    hu = keras.Input(shape, name="hu")
    encode = _encode if settings.encoder == "plain" else _encode_with_backbone
    image = _normalise(hu, settings)
    if settings.column_channel:
        column = np.linspace(-2, 2, shape[1], dtype=np.float32)[:, None]
        image = ops.concatenate([image, ops.zeros_like(image[..., :1]) + column], axis=-1)
    nodes = encode(image, settings)
    if settings.flatten == "levels":
        nodes = [_flatten(node, settings) for node in nodes]
    if settings.dropout:
        nodes = [layers.SpatialDropout2D(settings.dropout)(node) for node in nodes]
    features = _decode(nodes, (3, 1) if settings.flatten == "levels" else (3, 3), settings)
    if settings.flatten == "output":
        features = _flatten(features, settings)
    rows, columns = (size // settings.stride for size in shape[:2])
    if features.shape[1] != rows:
        features = layers.Resizing(rows, columns if settings.flatten == "never" else 1)(features)
    # From random output weights the mean squared error settles on empty maps and stays there.
    start = np.append(np.zeros(points), 1)
    if settings.head == "softmax":
        start = np.append(start, np.zeros(2 * points))
    output = layers.Conv2D(len(start), 1, kernel_initializer="zeros", dtype="float32", name="maps")
    model = keras.Model(hu, output(features))
    output.bias.assign(start)
    return model


def _normalise(hu: KerasTensor, settings: NetworkSettings) -> KerasTensor:
    windows = [
        ops.clip((hu - (low + high) / 2) * (2 / (high - low)), -1, 1)
        for low, high in settings.windows_hu
    ]
    image = ops.concatenate(windows, axis=-1)
    if not settings.standardise:
        return image
    mean, variance = ops.moments(image, axes=[1, 2, 3], keepdims=True)
    return (image - mean) * ops.rsqrt(variance + 1e-6)


def _encode(x: KerasTensor, settings: NetworkSettings) -> list[KerasTensor]:
    levels: list[KerasTensor] = []
    for filters in settings.filters:
        if levels:
            x = _convolve(layers.MaxPool2D()(x), filters, (3, 3), settings)
        else:
            size = settings.stride + 2
            x = _convolve(x, filters, (size, size), settings, settings.stride)
        x = _convolve(x, filters, (3, 3), settings)
        levels.append(x)
    return levels


def _encode_with_backbone(image: KerasTensor, settings: NetworkSettings) -> list[KerasTensor]:
    """The backbone's last features of each size."""
    backbone = getattr(keras.applications, settings.encoder)(
        include_top=False, weights=None, input_shape=image.shape[1:]
    )
    padding = (layers.InputLayer, layers.ZeroPadding2D)
    outputs = [layer.output for layer in backbone.layers if not isinstance(layer, padding)]
    levels = list({output.shape[1]: output for output in outputs}.values())
    return list(keras.Model(backbone.input, levels[: len(settings.filters)])(image))


def _flatten(x: KerasTensor, settings: NetworkSettings) -> KerasTensor:
    """Each row becomes one cell."""
    if settings.reduction == "convolution":
        return layers.Conv2D(x.shape[3], (1, x.shape[2]), kernel_initializer="he_normal")(x)
    return getattr(ops, settings.reduction)(x, axis=2, keepdims=True)


def _decode(
    encoded: list[KerasTensor], kernel: tuple[int, int], settings: NetworkSettings
) -> KerasTensor:
    """Each node joins every earlier node of its level with the latest one of the level below.

    A plain Unet has only the last node of each level.
    """
    rows = [[node] for node in encoded]
    for depth in range(1, len(rows)):
        levels = range(len(rows) - depth)
        for level in levels if settings.nested else levels[-1:]:
            size = rows[level][0].shape[1:3]
            below = layers.Resizing(*size, interpolation="nearest")(rows[level + 1][-1])
            x = layers.Concatenate()([*rows[level], below])
            filters = settings.filters[level]
            x = _convolve(x, filters, (1, 1) if settings.narrow_decoder else kernel, settings)
            rows[level].append(_convolve(x, filters, kernel, settings))
    return rows[0][-1]


def _convolve(
    x: KerasTensor,
    filters: int,
    kernel: tuple[int, int],
    settings: NetworkSettings,
    stride: int = 1,
) -> KerasTensor:
    x = layers.Conv2D(
        filters,
        kernel,
        stride,
        padding="same",
        kernel_initializer="he_normal",
        kernel_regularizer=keras.regularizers.L2(settings.l2) if settings.l2 else None,
    )(x)
    return layers.ReLU()(BatchNormalization()(x))
