"""Following a bone's edge from level to level."""

import numpy as np
from scipy import ndimage

from pectus_tf.labels.propose.upright import Upright

STEP_MM = 0.5
FAT_HU = -100


def best_path(score: np.ndarray, stiffness: float, reach: int = 4) -> np.ndarray:
    """One column of each row, maximising the score less `stiffness` times each squared step."""
    steps = np.arange(-reach, reach + 1)
    columns = np.arange(score.shape[1])
    sources = (columns + steps[:, None]).clip(0, columns[-1])
    total, came_from = score[0], []
    for row in score[1:]:
        options = total[sources] - stiffness * steps[:, None] ** 2
        came_from.append(sources[options.argmax(0), columns])
        total = options.max(0) + row
    path = [total.argmax()]
    for source in reversed(came_from):
        path.append(source[path[-1]])
    return np.array(path[::-1])


def smooth(values: np.ndarray, stiffness: float, weights: np.ndarray | float = 1) -> np.ndarray:
    """The curve nearest to the values that pays `stiffness` for each squared second difference."""
    weights = np.broadcast_to(weights, len(values)) + 1e-6
    bend = np.diff(np.eye(len(values)), 2, axis=0)
    return np.linalg.solve(np.diag(weights) + stiffness * bend.T @ bend, weights * values)


def bone_edge(
    chest: Upright, x_mm: np.ndarray, near_y_mm: np.ndarray, outward: int, slack_mm: float
) -> tuple[np.ndarray, np.ndarray]:
    """The y where HU falls half-way from the cortex to the tissue beyond, and the cortex's HU.

    `outward` is the sign of y on leaving the bone. The edge lies about `slack_mm` from `near_y_mm`
    at most.
    """
    offsets = np.arange(-slack_mm - 7, slack_mm + 7.1, STEP_MM)
    y_mm = near_y_mm[:, None] + outward * offsets
    across = np.array([-1.5, 0, 1.5])
    # Lung counts as fat, or its far stronger edge would stand in for the bone's.
    hu = chest.sample(x_mm[:, None, None] + across, y_mm[..., None]).clip(FAT_HU, 900).mean(2)
    fall = -ndimage.gaussian_filter1d(hu.clip(None, 500), 1.5, order=1)
    fall /= np.maximum(fall.max(1, keepdims=True), 15)
    score = np.where(abs(offsets) <= slack_mm + 2, fall - 0.3 * (offsets / slack_mm) ** 2, -9)
    edges, peaks = [], []
    for profile, at in zip(hu, best_path(score, 0.02, reach=8), strict=True):
        top = at - 5 + profile[at - 5 : at + 1].argmax()
        bottom = at + 1 + profile[at + 1 : at + 7].argmin()
        slope = np.minimum.accumulate(profile[top : bottom + 1])
        half = (slope[0] + slope[-1]) / 2
        edges.append(np.interp(-half, -slope, offsets[top : bottom + 1]))
        peaks.append(slope[0])
    return near_y_mm + outward * np.array(edges), np.array(peaks)
