"""The planes along the whole sternum, and the further indices. Only reports pay for them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pectus_tf import checks
from pectus_tf.labels.surfaces import HEIGHTS
from pectus_tf.lungs import find_lungs
from pectus_tf.measure.chest import Chest
from pectus_tf.measure.further import chest_of, deepest_offset_mm, further_indices
from pectus_tf.pipeline import Pipeline
from pectus_tf.result import Assessment
from pectus_tf.scans import TISSUE_HU, Volume
from pectus_tf.views import ADULT_TCD_MM, UP, Frame

STEP_MM = 7.5
NEAR_LEVEL_MM = (-11, -5, -2.5, 2.5, 5, 11)
"""Further planes beside the level, which is where a reader looks for a better one."""
BEYOND_ENDS_MM = (-30, 10)
"""Below the xiphoid and above the manubriosternal joint: as far as the axial network is trained."""
USUAL_ENDS_MM = (-30, 100)
FARTHEST_MM = (-170, 190)
UNREAD_STEPS_MM = np.arange(-120, 81, 5.0)
OVERVIEW_PLANES = 21
THINNEST_WALL_MM = 5
"""More than a sheet, a cable or an electrode."""


@dataclass(frozen=True, eq=False)
class Sweep:
    """Rising planes, of which number `at` is shown first. A chest is None where none was read."""

    frame: Frame
    z_mm: np.ndarray
    chests: tuple[Chest | None, ...]
    at: int
    has_lungs: bool = True


def sweep_sternum(
    pipeline: Pipeline, volume: Volume, found: Assessment
) -> tuple[Assessment, Sweep]:
    """The same result with its further indices, and the planes from which they come."""
    chest = chest_of(found)
    frame = Frame.around(chest)
    offsets_mm = _offsets_mm(found, frame.scale)
    z_mm = chest.z_mm + offsets_mm
    z_mm = z_mm[_is_scanned(volume, z_mm) | (offsets_mm == 0)]
    chests = [checks.sure_chest([reading]) for reading in pipeline.axial.read(volume, frame, z_mm)]
    at = int(np.argmin(np.abs(z_mm - chest.z_mm)))
    chests[at] = chest
    landmarks = {
        name: landmark
        for name, z in found.heights_z_mm.items()
        if name in HEIGHTS and _is_scanned(volume, np.array(z))
        if (landmark := checks.sure_chest(pipeline.read_level(volume, frame, z)))
    }
    offset_mm = deepest_offset_mm(chest, *_skin(volume, chest))
    further = further_indices(chest, chests, landmarks, offset_mm)
    return replace(found, further=further), Sweep(frame, z_mm, tuple(chests), at)


def unread_sweep(volume: Volume) -> Sweep:
    """Planes of a refused scan: about the lower sternum, or without lungs from end to end."""
    bounds = volume.bounds_lps_mm
    if lungs := find_lungs(volume):
        frame = lungs
        z_mm = lungs.centre_lps_mm[2] + UNREAD_STEPS_MM
        z_mm = np.unique(z_mm.clip(*bounds[:, 2]))
    else:
        frame = Frame(bounds.mean(0), 0, float(np.ptp(bounds[:, :2], axis=0).max()) / ADULT_TCD_MM)
        z_mm = np.linspace(bounds[0, 2], bounds[1, 2], OVERVIEW_PLANES)
    at = int(np.argmin(np.abs(z_mm - frame.centre_lps_mm[2])))
    return Sweep(frame, z_mm, (None,) * len(z_mm), at, lungs is not None)


def _offsets_mm(found: Assessment, scale: float) -> np.ndarray:
    ends_mm = [
        found.heights_z_mm[name] - found.level.z_mm if name in found.heights_z_mm else usual * scale
        for name, usual in zip((HEIGHTS[-1], HEIGHTS[0]), USUAL_ENDS_MM, strict=True)
    ]
    reach_mm = np.array(ends_mm) + np.array(BEYOND_ENDS_MM) * min(scale, 1)
    lowest, highest = np.trunc(reach_mm.clip(*FARTHEST_MM) / STEP_MM)
    return np.union1d(STEP_MM * np.arange(min(lowest, -2), max(highest, 2) + 1), NEAR_LEVEL_MM)


def _skin(volume: Volume, chest: Chest) -> tuple[np.ndarray, np.ndarray]:
    """u and v of the skin in front of the chest, from RA to LA."""
    u, v = chest.u_mm, chest.v_mm
    across = np.arange(u["RA"], u["LA"], 1.0)
    inward = np.arange(max(v["RA"], v["LA"], v["CA"]) + 70, v["CA"] - 20, -1.0)
    grid = np.stack(np.meshgrid(across, inward), -1) @ chest.axes_lps + UP * chest.z_mm
    is_tissue = volume.hu_at(grid) > TISSUE_HU
    is_body = sliding_window_view(is_tissue, THINNEST_WALL_MM, axis=0).all(-1)
    return across, inward[is_body.argmax(0)]


def _is_scanned(volume: Volume, z_mm: np.ndarray) -> np.ndarray:
    low, high = volume.bounds_lps_mm[:, 2]
    return (low <= z_mm) & (z_mm <= high)
