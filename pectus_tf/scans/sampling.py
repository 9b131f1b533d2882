"""Trilinear sampling of a stack of parallel slices at points in the patient."""

from collections.abc import Callable

import numpy as np

AIR_HU = -1000.0
TISSUE_HU = -400
"""Above this lie skin and the chest wall, and below it air and lung."""
Need = Callable[[np.ndarray], None]
"""Is told the indices of slices before they are read, and fills in those that are still due."""

# The eight corners of this many points stay in the processor's cache between passes.
_CHUNK = 16_384
_EXACT_VOXELS = 1e-3


class Grid:
    """Takes patient points to fractional voxel indices, through each slice's true origin."""

    def __init__(
        self, origins_lps_mm: np.ndarray, step_i_lps_mm: np.ndarray, step_j_lps_mm: np.ndarray
    ) -> None:
        count = len(origins_lps_mm)
        mean_step = (origins_lps_mm[-1] - origins_lps_mm[0]) / (count - 1)
        inverse = np.linalg.inv(np.column_stack([step_i_lps_mm, step_j_lps_mm, mean_step]))
        self._matrix = inverse.astype(np.float32)
        self._shift = (inverse @ origins_lps_mm[0]).astype(np.float32)[:, None]
        # Where each slice really lies on that even grid; one more at each end gives it a depth.
        origins = inverse @ (origins_lps_mm - origins_lps_mm[0]).T
        ends = 2 * origins[:, :1] - origins[:, 1:2], 2 * origins[:, -1:] - origins[:, -2:-1]
        *self._offsets_ij, self._heights = np.hstack([ends[0], origins, ends[1]])
        self._indices = np.arange(-1.0, count + 1)
        self._is_uneven = np.abs(self._heights - self._indices).max() > _EXACT_VOXELS
        self._is_crooked = np.abs(self._offsets_ij).max() > _EXACT_VOXELS

    def to_ijk(self, points_lps_mm: np.ndarray) -> np.ndarray:
        """Float32 indices of shape (3, n) for points of shape (n, 3)."""
        ijk = self._matrix @ points_lps_mm.astype(np.float32, copy=False).T
        ijk -= self._shift
        if self._is_crooked:
            for axis, offsets in enumerate(self._offsets_ij):
                ijk[axis] -= np.interp(ijk[2], self._heights, offsets)
        if self._is_uneven:
            ijk[2] = np.interp(ijk[2], self._heights, self._indices)
        return ijk


class Sampler:
    """Reads HU from stored values without ever converting the whole volume."""

    def __init__(
        self,
        grid: Grid,
        stored: np.ndarray,
        slopes: np.ndarray,
        intercepts: np.ndarray,
        need: Need | None,
    ) -> None:
        _, rows, columns = stored.shape
        self._grid, self._need = grid, need
        self._last = np.array(stored.shape[::-1], np.float32)[:, None] - 1
        self._strides = columns, rows * columns
        flat = stored.reshape(-1)
        self._corners = [
            flat[k + j + i :] for k in (0, rows * columns) for j in (0, columns) for i in (0, 1)
        ]
        self._rescale = np.array([slopes, intercepts], np.float32)
        self._has_one_rescale = not np.ptp(self._rescale, axis=1).any()

    def hu_at(self, points_lps_mm: np.ndarray, outside: float) -> np.ndarray:
        points = points_lps_mm.reshape(-1, 3)
        hu = np.full(len(points), outside, np.float32)
        for start in range(0, len(points), _CHUNK):
            part = slice(start, start + _CHUNK)
            ijk = self._grid.to_ijk(points[part])
            inside = ((ijk >= -0.5) & (ijk <= self._last + 0.5)).all(axis=0)
            if inside.all():
                hu[part] = self._interpolate(ijk)
            else:
                hu[part][inside] = self._interpolate(ijk.compress(inside, axis=1))
        return hu.reshape(points_lps_mm.shape[:-1])

    def _interpolate(self, ijk: np.ndarray) -> np.ndarray:
        for index, last in zip(ijk, self._last[:, 0], strict=True):
            index.clip(0, last, out=index)
        low = np.minimum(np.floor(ijk), self._last - 1)
        ijk -= low
        i, j, k = low.astype(np.intp)
        if self._need:
            self._need(np.concatenate([k, k + 1]))
        first = k * self._strides[1] + j * self._strides[0] + i
        values = np.empty((8, len(first)), np.float32)
        for row, corner in zip(values, self._corners, strict=True):
            row[:] = corner.take(first)
        for above, half in enumerate((values[:4], values[4:])):
            slope, intercept = (
                self._rescale[:, 0] if self._has_one_rescale else self._rescale.take(k + above, 1)
            )
            half *= slope
            half += intercept
        np.fmax(values, np.float32(AIR_HU), out=values)
        for weight in ijk[::-1]:
            values, far = values[: len(values) // 2], values[len(values) // 2 :]
            far -= values
            far *= weight
            values += far
        return values[0]
