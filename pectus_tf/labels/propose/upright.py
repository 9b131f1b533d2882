"""A scan on an upright grid, with its lungs."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from pectus_tf.lungs import LUNG_EDGE_HU
from pectus_tf.result import RefusedError
from pectus_tf.scans import AIR_HU, Volume

PIXEL_MM = 1.5
_LEVEL_MM = 2.6
_LEAST_LEVELS = 20


@dataclass(frozen=True, eq=False)
class Upright:
    """`hu` and `lungs` are indexed [level, y, x]; the three axes rise, in LPS millimetres."""

    hu: np.ndarray
    lungs: np.ndarray
    x_mm: np.ndarray
    y_mm: np.ndarray
    z_mm: np.ndarray

    @classmethod
    def of(cls, scan: Volume) -> "Upright":
        low, high = scan.bounds_lps_mm
        slice_mm = float(scan.spacing_lps_mm[2])
        # Levels fall on the scan's own slices, or evenly between them.
        steps = PIXEL_MM, PIXEL_MM, slice_mm * 2.0 ** round(np.log2(_LEVEL_MM / slice_mm))
        x, y, z = (np.arange(a, b + 0.01, s) for a, b, s in zip(low, high, steps, strict=True))
        hu = np.array(
            [scan.hu_at(np.stack(np.broadcast_arrays(x, y[:, None], at), -1)) for at in z]
        )
        return cls(hu, _lungs(hu), x, y, z)

    @property
    def step_mm(self) -> float:
        return float(self.z_mm[1] - self.z_mm[0])

    def between(self, low_z_mm: float, high_z_mm: float) -> "Upright":
        keep = (self.z_mm >= low_z_mm) & (self.z_mm <= high_z_mm)
        if self.lungs[keep].any(axis=(1, 2)).sum() < _LEAST_LEVELS:
            raise RefusedError(
                "no_chest",
                f"The scan shows too little lung between z = {low_z_mm:.0f} and {high_z_mm:.0f} "
                "mm. Check that it is a chest CT, and the heights in its hints.",
            )
        return Upright(self.hu[keep], self.lungs[keep], self.x_mm, self.y_mm, self.z_mm[keep])

    def sample(
        self, x_mm: np.ndarray, y_mm: np.ndarray, of: np.ndarray | None = None
    ) -> np.ndarray:
        """HU, or the values `of` another volume, at points whose axis 0 runs over the levels."""
        rows, columns = np.broadcast_arrays(y_mm - self.y_mm[0], x_mm - self.x_mm[0])
        volume, outside = (self.hu, AIR_HU) if of is None else (of.astype(np.float32), 0)
        return np.array(
            [
                ndimage.map_coordinates(image, np.array(at) / PIXEL_MM, order=1, cval=outside)
                for image, *at in zip(volume, rows, columns, strict=True)
            ]
        )


def _lungs(hu: np.ndarray) -> np.ndarray:
    air = ndimage.uniform_filter(hu, (1, 3, 3)) < LUNG_EDGE_HU
    for level in air:
        tissue, _ = ndimage.label(~level)
        trunk = tissue == 1 + np.argmax(np.bincount(tissue.ravel(), minlength=2)[1:])
        around, _ = ndimage.label(np.pad(~trunk, 1, constant_values=True))
        level &= around[1:-1, 1:-1] != 1
    # Opening parts the lungs from bowel gas, which a thick slice can join to them.
    cores, _ = ndimage.label(ndimage.minimum_filter(air, 3))
    sizes = np.bincount(cores.ravel(), minlength=2)
    sizes[0] = 0
    large = (sizes > 0.2 * sizes.max())[cores]
    return air & ndimage.maximum_filter(large, (5, 7, 7))
