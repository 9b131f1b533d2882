"""A fan of rays at every level, along which the wall is a single distance."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import make_interp_spline

from pectus_tf.labels.propose.edges import smooth
from pectus_tf.labels.propose.upright import Upright

ANGLES = np.radians(np.arange(-180, 181, 4))
RADII_MM = np.arange(0, 190, 1.0)
_AHEAD_OF_SPINE_MM = 15
_GUTTER_MM = 30


@dataclass(frozen=True, eq=False)
class Rays:
    """`origins_mm` is (levels, columns, 2) and `directions` (columns, 2), both in x and y.

    The origins part towards the back, so that the first and the last ray run straight down a
    paravertebral gutter and none crosses the vertebra.
    """

    origins_mm: np.ndarray
    directions: np.ndarray

    @classmethod
    def between(cls, spine_xy_mm: np.ndarray, sternum_xy_mm: np.ndarray) -> "Rays":
        ahead = np.median(sternum_xy_mm - spine_xy_mm, axis=0)
        ahead /= np.linalg.norm(ahead)
        left = np.array([-ahead[1], ahead[0]])
        centres = np.transpose([smooth(axis, 5000) for axis in spine_xy_mm.T])
        origins = _AHEAD_OF_SPINE_MM * ahead + _GUTTER_MM * np.tanh(ANGLES)[:, None] * left
        directions = np.cos(ANGLES)[:, None] * ahead + np.sin(ANGLES)[:, None] * left
        return cls(centres[:, None] + origins, directions)

    def points_mm(self, radii_mm: np.ndarray) -> np.ndarray:
        return self.origins_mm + radii_mm[..., None] * self.directions

    def profiles(self, chest: Upright, of: np.ndarray | None = None) -> np.ndarray:
        """Values at `RADII_MM` along every ray."""
        points = self.origins_mm[..., None] + self.directions[..., None] * RADII_MM
        return chest.sample(points[:, :, 0], points[:, :, 1], of)

    def crossing(self, level: int, xy_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The fractional column and the radius of points of shape (n, 2)."""
        columns = np.arange(0, len(ANGLES) - 0.99, 0.05)
        origins, directions = (
            make_interp_spline(np.arange(len(ANGLES)), values)(columns)
            for values in (self.origins_mm[level], self.directions)
        )
        offsets = xy_mm[:, None] - origins
        radii = np.linalg.norm(offsets, axis=2)
        best = ((offsets * directions).sum(2) / radii).argmax(1)
        return columns[best], radii[np.arange(len(best)), best]
