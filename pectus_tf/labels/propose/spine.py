"""The front of the vertebral bodies, found from the spinal canal."""

import numpy as np
from scipy import ndimage, signal

from pectus_tf.labels.propose.edges import best_path, bone_edge, smooth
from pectus_tf.labels.propose.hints import Hints, guide_xy_mm
from pectus_tf.labels.propose.upright import PIXEL_MM, Upright

VERTEBRA_MM = 25
RIM_MM = 2.5


def propose_spine(chest: Upright, hints: Hints, sternum_xy_mm: np.ndarray) -> np.ndarray:
    """Shape (levels, 2)."""
    levels = round(VERTEBRA_MM / chest.step_mm) | 1
    if len(hints.spine_lps_mm):
        x, near_y = guide_xy_mm(hints.spine_lps_mm, chest.z_mm)
    else:
        bone = ndimage.uniform_filter1d(chest.hu.clip(30, 350), levels, axis=0)
        x, near_y = _rough_front(chest, bone, *_canal(chest, bone, sternum_xy_mm))
    y, peak_hu = bone_edge(chest, x, near_y, -1, slack_mm=3)
    # A disc is darker than the cortex above and below it, and is bridged.
    cortex_hu = ndimage.median_filter(peak_hu, 2 * levels + 1, mode="reflect")
    y = smooth(y, 0.3, np.interp(peak_hu / np.maximum(cortex_hu, 120), [0.55, 0.85], [0.01, 1]))
    # An end plate's rim stands a little before the waist of the body; more is an osteophyte.
    trend = smooth(y, 3000)
    waists = trend + smooth(ndimage.grey_closing(y - trend, levels), 20)
    return np.column_stack([x, smooth(np.maximum(y, waists - RIM_MM), 0.1)])


def _canal(
    chest: Upright, bone: np.ndarray, sternum_xy_mm: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A dark disc, with bone behind it, at its sides and in a body before it."""
    y, x = np.mgrid[-22:23, -22:23] * PIXEL_MM
    radius = np.hypot(x, y)
    ring = (radius > 9) & (radius < 15)
    parts = [(radius < 6, -2), (ring & (y > 0), 1), (ring & (y < 0), 0.7)]
    parts.append((np.hypot(x, y + 20) < 10, 0.4))
    template = np.sum([weight * part / part.sum() for part, weight in parts], axis=0)
    middle_x, front_y = np.median(sternum_xy_mm, axis=0)
    columns, rows = abs(chest.x_mm - middle_x) < 70, chest.y_mm > front_y + 30
    match = signal.fftconvolve(bone[:, rows][..., columns], template[None, ::-1], "same", (1, 2))
    at_x = best_path(match.max(1), 10)
    at_y = best_path(match[np.arange(len(match)), :, at_x], 4)
    return smooth(chest.x_mm[columns][at_x], 300), smooth(chest.y_mm[rows][at_y], 300)


def _rough_front(
    chest: Upright, bone: np.ndarray, canal_x: np.ndarray, canal_y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Go forward from the canal, along the vertebra's axis of symmetry, until the bone ends."""
    ahead, aside = np.mgrid[-20:33:2.0, -21:22:2.0]
    leans = np.arange(-0.4, 0.41, 0.04)
    mismatch = []
    for lean in leans:
        x = canal_x[:, None, None] + aside + lean * ahead
        patch = chest.sample(x, canal_y[:, None, None] - ahead + lean * aside, of=bone)
        mismatch.append(abs(patch - patch[..., ::-1]).mean((1, 2)))
    lean = smooth(leans[best_path(-np.transpose(mismatch), 6)], 2000)

    depths = np.arange(17, 58, 0.5)
    x = (canal_x[:, None] + lean[:, None] * depths)[..., None] + np.arange(-4, 5, 2)
    hu = chest.sample(x, (canal_y[:, None] - depths)[..., None]).mean(2).clip(40, 400)
    fall = -ndimage.gaussian_filter1d(hu, 2, order=1)
    # An edge with soft tissue or fat between it and the canal belongs to something else.
    gaps = np.cumsum(hu < 45, axis=1)
    depth = smooth(depths[best_path(fall - 2 * gaps, 1.5)], 30)
    return canal_x + lean * smooth(depth, 2000), canal_y - depth
