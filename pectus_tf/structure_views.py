"""What is cut from a scan to find structures: one coarse volume, or slices in the three planes."""

from dataclasses import dataclass

import numpy as np

from pectus_tf.scans import Volume
from pectus_tf.structure_settings import BlockSettings
from pectus_tf.structures import Structure
from pectus_tf.views import TETRAHEDRON, Frame, Plane


@dataclass(frozen=True, eq=False)
class Block:
    """Cubic voxels along the patient's axes, indexed [z, y, x]. A voxel's position is (x, y, z)."""

    origin_lps_mm: np.ndarray
    voxel_mm: float
    shape: tuple[int, ...]

    @classmethod
    def around(cls, frame: Frame, view: BlockSettings) -> "Block":
        voxel_mm, shape = view.voxel_mm * frame.scale, view.shape[:3]
        half_mm = voxel_mm * np.subtract(shape[::-1], 1) / 2
        return cls(frame.centre_lps_mm - half_mm, voxel_mm, shape)

    def to_lps(self, px: np.ndarray) -> np.ndarray:
        return self.origin_lps_mm + px * self.voxel_mm

    def to_px(self, lps_mm: np.ndarray) -> np.ndarray:
        return (lps_mm - self.origin_lps_mm) / self.voxel_mm

    def sample(self, volume: Volume, smooth: bool = True) -> np.ndarray:
        """HU. `smooth` averages four samples a voxel, so that noise and thin ribs do not alias."""
        steps = np.eye(3) * self.voxel_mm
        plane = Plane(self.origin_lps_mm, steps[:2], *self.shape[1:])
        levels = np.outer(np.arange(self.shape[0]), steps[2])
        offsets = TETRAHEDRON * self.voxel_mm / 4 if smooth else np.zeros((1, 3))
        return np.mean([plane.sample(volume, levels + offset) for offset in offsets], axis=0)


def slice_plane(structure: Structure, corners: np.ndarray, rows: int, columns: int) -> Plane:
    """Fills a box's middle plane, as radiologists see it: front or head up, right or front left."""
    size = np.ptp(corners, axis=0)
    steps = (np.diag(size) * [1, 1, -1])[structure.in_plane] / [[columns], [rows]]
    return Plane.centred(corners.mean(0), steps, rows, columns)


def slice_positions(volume: Volume, axis: int) -> np.ndarray:
    """Where the scan's slices, or its rows or columns of voxels, lie along an LPS axis."""
    low, high = volume.bounds_lps_mm[:, axis]
    return np.linspace(low, high, round((high - low) / volume.spacing_lps_mm[axis]) + 1)
