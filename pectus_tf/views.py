"""The sagittal projection and the axial slices, each with its pixel <-> patient mapping."""

from dataclasses import dataclass

import numpy as np

from pectus_tf.measure.chest import Chest, axes_at_roll
from pectus_tf.scans import Volume
from pectus_tf.settings import ViewSettings

ADULT_TCD_MM = 260.0
TETRAHEDRON = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
"""Four samples that spread evenly over a voxel."""
UP = np.array([0.0, 0.0, 1.0])
TRACE_STEPS_MM = (-60, -30, 0, 30, 70)
"""The heights, about a view's middle, at which the sternum is found for the view from the front."""
STERNUM_DEPTHS_MM = (-4, 18)
"""In front of the posterior face: the layer that holds the sternum and the rib cartilages."""


@dataclass(frozen=True, eq=False)
class Frame:
    """Where a chest lies, how it is rolled, and its size as a share of an adult's."""

    centre_lps_mm: np.ndarray
    roll_deg: float
    scale: float

    @classmethod
    def around(cls, chest: Chest) -> "Frame":
        """Centred on the rib cage."""
        u, v = chest.u_mm, chest.v_mm
        front = max(v["CA"], v["RA"], v["LA"])
        centre = chest.to_lps((u["RS"] + u["LS"]) / 2, (front + v["RP"]) / 2)
        return cls(centre, chest.roll_deg, chest.distances.tcd_mm / ADULT_TCD_MM)

    @classmethod
    def through_sternum(cls, chest: Chest) -> "Frame":
        """Centred behind the sternum, halfway to the spine."""
        centre = chest.to_lps(chest.u_mm["CA"], (chest.v_mm["CA"] + chest.v_mm["CP"]) / 2)
        return cls(centre, chest.roll_deg, chest.distances.tcd_mm / ADULT_TCD_MM)


@dataclass(frozen=True, eq=False)
class Plane:
    """A grid of pixels in the patient. A pixel is (column, row), whole at its centre."""

    origin_lps_mm: np.ndarray
    steps_lps_mm: np.ndarray
    rows: int
    columns: int

    @classmethod
    def centred(cls, centre: np.ndarray, steps: np.ndarray, rows: int, columns: int) -> "Plane":
        return cls(centre - np.array([columns - 1, rows - 1]) / 2 @ steps, steps, rows, columns)

    @property
    def pixel_mm(self) -> np.ndarray:
        return np.linalg.norm(self.steps_lps_mm, axis=1)

    def to_lps(self, px: np.ndarray) -> np.ndarray:
        return self.origin_lps_mm + px @ self.steps_lps_mm

    def to_px(self, lps_mm: np.ndarray) -> np.ndarray:
        return (lps_mm - self.origin_lps_mm) @ np.linalg.pinv(self.steps_lps_mm)

    def sample(self, volume: Volume, offsets_lps_mm: np.ndarray) -> np.ndarray:
        """HU on this plane after each shift: (shifts, rows, columns)."""
        along_row, down_column = self.steps_lps_mm.astype(np.float32)[..., None, None, None]
        starts = (self.origin_lps_mm + offsets_lps_mm).T.astype(np.float32)[..., None, None]
        rows = starts + down_column * np.arange(self.rows, dtype=np.float32)[:, None]
        points = rows + along_row * np.arange(self.columns, dtype=np.float32)
        return volume.hu_at(np.moveaxis(points, 0, -1))


def axial_plane(volume: Volume, frame: Frame, z_mm: float, view: ViewSettings) -> Plane:
    """Seen from the feet: the front at the top, the patient's right on the left."""
    frame = _fitted(volume, frame, view)
    left, front = axes_at_roll(frame.roll_deg)
    return _plane(volume, frame, np.append(frame.centre_lps_mm[:2], z_mm), [left, -front], view)


def axial_slice(volume: Volume, plane: Plane) -> np.ndarray:
    """(rows, columns, 1). Where voxels are much finer than pixels, four samples are averaged."""
    fine = volume.spacing_lps_mm < 0.55 * plane.pixel_mm.min()
    if not fine.any():
        return plane.sample(volume, np.zeros((1, 3)))[0, ..., None]
    quarter_mm = np.vstack([plane.steps_lps_mm, UP * plane.pixel_mm.min()]) / 4
    return plane.sample(volume, (TETRAHEDRON * fine) @ quarter_mm).mean(0)[..., None]


def sagittal_slab(
    volume: Volume, frame: Frame, view: ViewSettings, sternum_lps_mm: np.ndarray
) -> tuple[Plane, np.ndarray]:
    """The middle plane, head up and front on the left, and the slab's (planes, rows, columns).

    `sternum_lps_mm` are points of the sternum's posterior face, from below to above.
    """
    frame = _fitted(volume, frame, view)
    left, front = axes_at_roll(frame.roll_deg)
    plane = _plane(volume, frame, frame.centre_lps_mm, [-front, -UP], view)
    slab = plane.sample(volume, np.outer(_slab_offsets_mm(view) * frame.scale, left))
    if view.front_columns:
        slab = np.concatenate([slab, _front_slab(volume, frame, plane, view, sternum_lps_mm)], -1)
    return plane, slab


def _front_slab(
    volume: Volume, frame: Frame, plane: Plane, view: ViewSettings, sternum_lps_mm: np.ndarray
) -> np.ndarray:
    """Layers that follow the sternum, at the heights of the plane's rows.

    Seen from the side the sternal body runs on into the xiphoid. From the front its end is
    plain: it narrows there, and the last rib cartilages join it.
    """
    left, front = axes_at_roll(frame.roll_deg)
    z_mm = plane.origin_lps_mm[2] + plane.steps_lps_mm[1, 2] * np.arange(plane.rows)
    course = [np.interp(z_mm, sternum_lps_mm[:, 2], sternum_lps_mm[:, axis]) for axis in (0, 1)]
    offsets = _slab_offsets_mm(view)
    depths_mm = np.interp(offsets, offsets[[0, -1]], STERNUM_DEPTHS_MM) * frame.scale
    across_mm = (np.arange(view.front_columns) - (view.front_columns - 1) / 2) * plane.pixel_mm[0]
    layers = np.column_stack([*course, z_mm]) + np.outer(depths_mm, front)[:, None]
    return volume.hu_at((layers[:, :, None] + np.outer(across_mm, left)).astype(np.float32))


def project(slab: np.ndarray, view: ViewSettings) -> np.ndarray:
    """Flattens a slab to (rows, columns, projections); `max` is the paper's restricted MIP."""
    offsets = np.abs(_slab_offsets_mm(view))
    channels = [getattr(slab[offsets <= mm / 2], kind)(axis=0) for kind, mm in view.projections]
    return np.stack(channels, axis=-1, dtype=np.float32)


def _slab_offsets_mm(view: ViewSettings) -> np.ndarray:
    across = np.linspace(-1, 1, view.slab_planes)
    half_width_mm = max(width for _, width in view.projections) / 2
    return half_width_mm * np.sign(across) * np.abs(across) ** view.slab_focus


def _fitted(volume: Volume, frame: Frame, view: ViewSettings) -> Frame:
    return frame if view.fit == "chest" else Frame(volume.bounds_lps_mm.mean(0), 0, 1)


def _plane(
    volume: Volume, frame: Frame, centre: np.ndarray, axes: list[np.ndarray], view: ViewSettings
) -> Plane:
    columns = view.columns - view.front_columns
    if view.fit == "chest":
        pixel_mm = np.full(2, frame.scale * view.width_mm / columns)
    else:
        pixel_mm = np.abs(axes) @ np.ptp(volume.bounds_lps_mm, axis=0) / [columns, view.rows]
    return Plane.centred(centre, np.array(axes) * pixel_mm[:, None], view.rows, columns)
