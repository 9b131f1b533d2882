"""First hints for a scan that has none, to be corrected from its review sheet."""

import numpy as np
from scipy import ndimage

from pectus_tf.labels.propose.edges import best_path, smooth
from pectus_tf.labels.propose.hints import Hints
from pectus_tf.labels.propose.upright import PIXEL_MM, Upright

_USUAL_BELOW_APEX_MM = np.array([60, 150, 195])
_LEAST_LUNG_MM2 = 350
_HALF_THICKNESS_MM = 5


def draft_hints(chest: Upright) -> Hints:
    """The sternum is tracked as bone just under the skin; the heights are only an adult's."""
    apex_z = chest.z_mm[chest.lungs.sum((1, 2)) * PIXEL_MM**2 > _LEAST_LUNG_MM2].max(
        initial=chest.z_mm[0]
    )
    heights = apex_z - _USUAL_BELOW_APEX_MM
    chest = chest.between(heights[2] - 35, heights[0] + 20)

    _, middle_column = np.median(np.nonzero((chest.hu > -200).mean(0) > 0.8), axis=1)
    columns = abs(np.arange(len(chest.x_mm)) - middle_column) * PIXEL_MM < 40
    hu, x_mm = chest.hu[..., columns], chest.x_mm[columns]
    skin = (ndimage.minimum_filter(hu, (1, 5, 5)) > -300).argmax(1)
    depth_mm = chest.y_mm[:, None] - chest.y_mm[skin][:, None]
    bone = ndimage.uniform_filter(hu.clip(0, 300), (1, 5, 15))
    # An enhanced heart is as bright as bone, but deeper and as bright further back.
    score = bone - 0.6 * np.roll(bone, -8, axis=1) - 3 * np.maximum(depth_mm - 15, 0)
    score -= 100 * (depth_mm < 0)
    at_x = best_path(score.max(1) - 0.03 * (x_mm - x_mm.mean()) ** 2, 40)
    at_y = best_path(score[np.arange(len(score)), :, at_x], 6)

    x, y = smooth(x_mm[at_x], 1000), smooth(chest.y_mm[at_y], 10) + _HALF_THICKNESS_MM
    points = np.column_stack([x, y, chest.z_mm])[::-8].round()
    return Hints(heights.round(), points, np.empty((0, 3)), np.empty((0, 3)))
