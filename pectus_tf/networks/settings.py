"""The arguments of the builders."""

from dataclasses import dataclass
from typing import Literal

from pectus_tf.settings import Strict


@dataclass(frozen=True)
class NetworkSettings(Strict):
    """One keypoint network. The paper's variants differ only in these.

    filters: one number for each of the encoder's levels.
    windows_hu: every channel of the view is seen through each of these windows.
    standardise: to zero mean and unit variance, image by image.
    head: `heatmaps` regresses Gaussians and a background map. `softmax` spreads each point's
        probability over the cells and "absent" (the background map's mean), and adds each
        cell's offset to the point. `dsnt` regresses each map's centre of mass.
    nested: Unet++; otherwise Unet.
    flatten: where `reduction` makes the maps one column wide: after each encoder level (the
        paper's 1D), before the output (2D1D), or never (2D).
    encoder: other than `plain`, that network, untrained; `filters` then sizes only the decoder.
    column_channel: tells each pixel its column, so that flattening keeps where things lie.
    stride: of the first convolution; the heatmaps are that much coarser than the view.
    narrow_decoder: each decoder node starts with a 1x1 convolution, which quarters its cost.
    """

    filters: tuple[int, ...]
    windows_hu: tuple[tuple[float, float], ...]
    standardise: bool
    head: Literal["heatmaps", "softmax", "dsnt"]
    nested: bool = True
    flatten: Literal["levels", "output", "never"] = "never"
    reduction: Literal["mean", "max", "convolution"] = "mean"
    encoder: Literal["plain", "MobileNet", "MobileNetV2", "VGG16", "VGG19"] = "plain"
    column_channel: bool = False
    stride: int = 1
    narrow_decoder: bool = False
    dropout: float = 0
    l2: float = 0
