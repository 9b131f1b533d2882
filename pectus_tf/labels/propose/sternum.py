"""The posterior face of the sternum, and of the wall's midline below it."""

import numpy as np
from scipy import ndimage

from pectus_tf.labels.propose.edges import best_path, bone_edge, smooth
from pectus_tf.labels.propose.hints import Hints, guide_xy_mm
from pectus_tf.labels.propose.upright import Upright

XIPHOID_HALF_WIDTH_MM = 6
_ROUNDED_MM = 3


def propose_sternum(chest: Upright, hints: Hints) -> np.ndarray:
    """Right edge, middle and left edge, shape (levels, 3, 2)."""
    guide_x, guide_y = guide_xy_mm(hints.sternum_lps_mm, chest.z_mm)
    end_z = hints.heights_z_mm[1]
    body = np.interp(chest.z_mm, [end_z - 8, end_z + 8], [0, 1])
    right, left = (_half_width(chest, guide_x, guide_y, side) for side in (-1, 1))
    x = guide_x + body * smooth((left - right) / 2, 200, body).clip(-3, 3)
    half = body * (left + right) / 2 + (1 - body) * XIPHOID_HALF_WIDTH_MM

    y, peak_hu = bone_edge(chest, x, guide_y, 1, slack_mm=3)
    # The face of a forked or pierced xiphoid runs from prong to prong.
    prongs_y, prongs_hu = np.mean(
        [bone_edge(chest, x + side * 7, guide_y, 1, slack_mm=3) for side in (-1, 1)], axis=0
    )
    xiphoid = (chest.z_mm < end_z - 8) & (chest.z_mm > hints.heights_z_mm[2])
    forked = xiphoid & (prongs_hu > peak_hu + 40)
    y, peak_hu = np.where(forked, [prongs_y, prongs_hu], [y, peak_hu])
    # At a faint linea alba the guide knows better than the picture.
    trust = np.interp(peak_hu, [-40, 150], [0.02, 1])
    y = guide_y + smooth((y - guide_y) * np.minimum(1, 4 * trust), 0.4, trust)

    # The corners are rounded, so the face's tilt is read a little inside them.
    inner = np.maximum(half - _ROUNDED_MM, 4)
    right_y, left_y = (bone_edge(chest, x + side * inner, y, 1, slack_mm=4)[0] for side in (-1, 1))
    tilt = (left_y - right_y) / (2 * inner)
    # A xiphoid is too narrow to show a tilt, and takes that of the body's lower part.
    lower_tilt = np.average(tilt, weights=body * np.exp(-abs(chest.z_mm - end_z) / 25))
    tilt = smooth(body * tilt + (1 - body) * lower_tilt, 150)
    cup = smooth(((left_y + right_y) / 2 - y) * body, 20, body + 0.1)
    sides = np.array([[-1], [0], [1]])
    return np.array([x + sides * half, y + sides * half * tilt + abs(sides) * cup]).T


def _half_width(chest: Upright, x_mm: np.ndarray, y_mm: np.ndarray, side: int) -> np.ndarray:
    offsets = np.arange(5, 28, 0.5)
    depths = np.arange(-8, -1, 1.5)
    hu = chest.sample(
        x_mm[:, None, None] + side * offsets[:, None], y_mm[:, None, None] + depths
    ).clip(0, 300)
    fall = -ndimage.gaussian_filter1d(hu.mean(2), 2, order=1)
    return smooth(offsets[best_path(fall - 0.003 * (offsets - 14) ** 2, 0.4)], 10)
