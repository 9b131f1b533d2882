"""The inner chest wall: the lung's edge, continued along ribs, cartilage and muscle."""

import numpy as np
from scipy import ndimage

from pectus_tf.labels.propose.hints import Hints
from pectus_tf.labels.propose.rays import RADII_MM, Rays
from pectus_tf.labels.propose.thin_plate import thin_plate
from pectus_tf.labels.propose.upright import Upright
from pectus_tf.lungs import LUNG_EDGE_HU

PLEURA_TO_RIB_MM = 1.8
_HINT_WEIGHT = 5

Evidence = tuple[np.ndarray, np.ndarray]  # radii and their weights, each (levels, columns)


def propose_wall(
    chest: Upright, hints: Hints, sternum: np.ndarray, spine: np.ndarray
) -> np.ndarray:
    """Shape (levels, columns, 2)."""
    rays = Rays.between(spine, sternum[:, 1])
    hu = rays.profiles(chest)
    lung, has_lung = _lung_edge(hu, rays.profiles(chest, chest.lungs) > 0.5)
    pins = _pins(chest, rays, sternum, hints.wall_lps_mm)
    # Near a hint the lung's edge is not the wall, or the hint would not be there.
    has_lung &= (pins[1] == 0) & ~ndimage.maximum_filter(pins[1] == _HINT_WEIGHT, (15, 7))

    def touching(wall: np.ndarray, gap_mm: float) -> Evidence:
        return lung, has_lung * np.interp(wall - lung, [gap_mm / 2, gap_mm], [1, 0])

    # A stiff envelope first: lung that borders heart or diaphragm falls away inside it.
    wall = _fit(30, (lung, has_lung * 1.0), pins)
    for gap_mm in (30, 20, 14, 10, 8, 6, 6, 6):
        outside = np.where(lung > wall, 1, 0.1)
        wall = _fit(10, (lung, touching(wall, gap_mm)[1] * outside), pins)

    # Ribs count only near what is known, so the plate creeps down the cage and misses no rib.
    ribs = _rib_faces(hu)
    known = (touching(wall, 5)[1] > 0.5) | (pins[1] > 0)
    for _ in range(16):
        known = ndimage.maximum_filter(known, (7, 3))
        radii, strength = _strongest(ribs, wall, 7)
        weights = known * strength * (1 - touching(wall, 5)[1]) / (1 + ((radii - wall) / 5) ** 2)
        wall = _fit(6, touching(wall, 5), pins, (radii - PLEURA_TO_RIB_MM, weights))

    # Between the ribs, the wall begins where fat gives way to muscle or cartilage.
    rise = (ndimage.gaussian_filter1d(hu.clip(-100, 200), 1, order=1) / 35).clip(0, 1.5)
    pins = pins[0], np.where(pins[1] == _HINT_WEIGHT, 0, pins[1])  # hints only lead the way
    for stiffness in (3, 2, 1, 1):
        radii, strength = _strongest(rise, wall, 3)
        weights = 0.3 * strength**2 * (1 - touching(wall, 5)[1])
        rib_radii, rib_strength = _strongest(ribs, wall, 3)
        rib = rib_radii - PLEURA_TO_RIB_MM, 0.3 * rib_strength * (1 - touching(wall, 5)[1])
        wall = _fit(stiffness, touching(wall, 5), pins, (radii, weights), rib)

    # What the plate smoothed away of the lung's edge and the sternum is put back.
    contact = touching(wall, 4)[1] ** 2
    exact = (lung - wall, 30 * contact), (pins[0] - wall, 10 * pins[1])
    return rays.points_mm(wall + _fit(0.02, *exact, (0 * wall, np.full_like(wall, 0.1))))


def _fit(stiffness: float, *evidence: Evidence) -> np.ndarray:
    total = np.sum([weights for _, weights in evidence], axis=0)
    mean = np.sum([radii * weights for radii, weights in evidence], axis=0) / (total + 1e-12)
    return thin_plate(mean, total, stiffness)


def _lung_edge(hu: np.ndarray, in_lung: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each ray last leaves the lung, and whether it does."""
    near_lung = ndimage.maximum_filter1d(in_lung, 5)[..., :-1]
    leaves = near_lung & (hu[..., :-1] < LUNG_EDGE_HU) & (hu[..., 1:] >= LUNG_EDGE_HU)
    last = (leaves * np.arange(leaves.shape[2])).argmax(2)
    before, after = (np.take_along_axis(hu, last[..., None] + i, 2)[..., 0] for i in (0, 1))
    fraction = ((LUNG_EDGE_HU - before) / np.maximum(after - before, 1)).clip(0, 1)
    return RADII_MM[last] + fraction, leaves.any(2)


def _rib_faces(hu: np.ndarray) -> np.ndarray:
    """Up to 1 on the inner face of what is bright and thin, as an enhanced organ is not."""
    bright = ndimage.gaussian_filter1d(hu.clip(50, 300), 1)
    thin = bright - ndimage.grey_opening(bright, (1, 1, 21))
    rise = (ndimage.gaussian_filter1d(thin, 1, order=1) / 30).clip(0)
    # The outer cortex rises too, but has the inner one behind it.
    behind = np.roll(ndimage.maximum_filter1d(thin, 9), 8, axis=2)
    return np.tanh(rise) * np.exp(-behind / 60)


def _strongest(score: np.ndarray, wall: np.ndarray, reach_mm: float) -> Evidence:
    """The best radius near the wall along each ray, and its score."""
    near = (wall[..., None].round() + np.arange(-2 * reach_mm, 2 * reach_mm + 1)).astype(int)
    near = near.clip(0, len(RADII_MM) - 1)
    scores = np.take_along_axis(score, near, 2)
    votes = (scores * np.exp(-0.5 * ((near - wall[..., None]) / reach_mm) ** 2)) ** 4
    best = np.take_along_axis(near, votes.argmax(2)[..., None], 2)
    votes = votes * (abs(near - best) <= 2) + 1e-12
    return np.average(near, 2, votes), np.average(scores, 2, votes)


def _pins(chest: Upright, rays: Rays, sternum: np.ndarray, hinted_lps_mm: np.ndarray) -> Evidence:
    """The sternum's face, and the points that the hints put on the wall."""
    radii, weights = np.zeros((2, *rays.origins_mm.shape[:2]))
    for level, face in enumerate(sternum):
        at, radius = rays.crossing(level, face)
        columns = np.arange(round(at[0]), round(at[2]) + 1)
        radii[level, columns], weights[level, columns] = np.interp(columns, at, radius), 3
    for point in hinted_lps_mm:
        level = int(abs(chest.z_mm - point[2]).argmin())
        (at,), (radius,) = rays.crossing(level, point[None, :2])
        radii[level, round(at)], weights[level, round(at)] = radius, _HINT_WEIGHT
    return radii, weights
