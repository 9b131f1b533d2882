"""Turns an adult's tissues into a thin teenager's, without moving the labelled surfaces."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from pectus_tf.labels.surfaces import Surfaces
from pectus_tf.scans import AIR_HU, TISSUE_HU, Scan, Volume
from pectus_tf.simulate.acquisition import voxel_grid


@dataclass(frozen=True, eq=False)
class Tissues:
    """A labelled scan, with the masks from which many builds of the same patient are made."""

    hu: np.ndarray
    ijk_to_lps: np.ndarray
    surfaces: Surfaces

    @classmethod
    def of(cls, volume: Volume, surfaces: Surfaces) -> "Tissues":
        spacing = np.maximum(volume.spacing_lps_mm, [1.5, 1.5, 2])
        planes, ijk_to_lps = voxel_grid(volume.bounds_lps_mm, spacing)
        return cls(np.array([volume.hu_at(plane) for plane in planes]), ijk_to_lps, surfaces)

    def as_scanned(self) -> Scan:
        return Scan.from_affine(self.hu, self.ijk_to_lps)

    def random_build(self, rng: Generator) -> Scan:
        hu = self.hu.copy()
        if rng.random() < 0.65:
            hu += min(rng.uniform(0.4, 1.4), 1) * self._fat * (rng.uniform(15, 50) - hu)
        if rng.random() < 0.55:
            kept = ((rng.uniform(2, 9) - self._beyond_muscle_mm) / 2 + 0.5).clip(0, 1)
            hu = AIR_HU + kept * (hu - AIR_HU)
        # Bone and contrast agent grow paler or denser.
        hu += rng.uniform(-0.35, 0.3) * np.maximum(hu - 80, 0)
        if rng.random() < 0.55:
            self._make_young(hu, rng)
        return Scan.from_affine(hu, self.ijk_to_lps)

    @cached_property
    def _smooth(self) -> np.ndarray:
        return ndimage.uniform_filter(self.hu, (1, 3, 3))

    @cached_property
    def _fat(self) -> np.ndarray:
        """Soft tissue darker than muscle. The blur at the edge of lung or air is not fat."""
        clear_of_air = ndimage.minimum_filter(self.hu, (1, 3, 3)) > -500
        return (((40 - self._smooth) / 40).clip(0, 1) * (self.hu > -200) * clear_of_air).astype("f")

    @cached_property
    def _beyond_muscle_mm(self) -> np.ndarray:
        """The distance outside the envelope of the muscles, which is where fat can be removed."""
        pixel_mm = self.ijk_to_lps[0, 0]
        planes = []
        for plane in self._smooth:
            body = ndimage.binary_fill_holes(
                ndimage.binary_opening(plane > TISSUE_HU, iterations=2)
            )
            under_skin = ndimage.binary_erosion(body, iterations=3)
            lean = under_skin & ((plane > -20) | (plane < TISSUE_HU))
            lean = ndimage.binary_opening(lean, iterations=2)
            near = ndimage.distance_transform_edt(~lean, pixel_mm) < 14
            planes.append(14 - ndimage.distance_transform_edt(ndimage.binary_fill_holes(near), 1.5))
            planes[-1] += ndimage.distance_transform_edt(~near, pixel_mm) * (planes[-1] >= 14)
        # Ribs lie up to a centimetre outside the lung, and must keep their cover.
        lung = ndimage.binary_opening(self._smooth < -500, np.ones((1, 3, 3))) & (
            np.array(planes) < 0
        )
        cover = ndimage.maximum_filter(lung, (1, 13, 13))
        beyond = np.where(cover, np.minimum(planes, -1), planes).astype("f") - 2
        return ndimage.gaussian_filter(beyond, (1.5, 1, 1))

    def _make_young(self, hu: np.ndarray, rng: Generator) -> None:
        """Clears calcified cartilage, and leaves parts of the sternum unossified."""
        x, y, z = (
            self.ijk_to_lps[axis, 3] + self.ijk_to_lps[axis, axis] * np.arange(count)
            for axis, count in enumerate(hu.shape[::-1])
        )
        joint, body_end, _ = self.surfaces.landmarks[:, 2]
        gaps = body_end + (joint - body_end) * rng.normal([0.25, 0.48, 0.73], 0.03)
        gaps = gaps[rng.random(3) < rng.choice([0, 0.7])]
        gap_mm, xiphoid, body = rng.uniform(1.5, 3), rng.choice([0, 0.4, 1]), rng.uniform(0.55, 1)
        cartilage_hu = rng.uniform(70, 120)
        sternum, wall = self.surfaces.sternum, self.surfaces.wall
        for plane, height in zip(hu, z, strict=True):
            level = np.argmin(np.abs(sternum[:, 1, 2] - height))
            if abs(sternum[level, 1, 2] - height) > 20:
                continue
            right, middle, left = sternum[level]
            front = wall[level, np.argmin(wall[level, :, 0]) : np.argmax(wall[level, :, 0])]
            ahead = np.interp(x, np.sort(front[:, 0]), front[:, 1]) - y[:, None]
            in_wall = (ahead > -2.5) & (ahead < 24) & (np.abs(x - middle[0]) < 70)
            bone = body if height > body_end else xiphoid
            bone *= np.abs(gaps - height).min(initial=99) > gap_mm
            kept = np.where((x > right[0] - 3) & (x < left[0] + 3), bone, 0)
            plane -= in_wall * (1 - kept) * np.maximum(plane - cartilage_hu, 0)
