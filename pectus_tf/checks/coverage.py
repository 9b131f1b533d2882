"""Does the scan hold all that the measurement needs, and what in it could mislead?"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from pectus_tf.lungs import open_lung_ml
from pectus_tf.measure.chest import Chest
from pectus_tf.result import Notice, RefusedError
from pectus_tf.scans import TISSUE_HU, Scan, Volume
from pectus_tf.views import ADULT_TCD_MM, UP

MARGIN_MM = 10.0
LARGEST_GAP_MM = 10.0
THICK_SLICE_MM = 6.0
METAL_HU = 2000
OPEN_LUNG_ML = 15
WALL_CUT_OFF = (
    "The field of view cuts off part of the chest wall. Reconstruct the scan with a field of "
    "view that holds the whole rib cage."
)


def require_scanned(volume: Volume, z_mm: float, given: bool) -> None:
    """A found level needs a margin: the funnel could go on deepening beyond the last slice."""
    low, high = volume.bounds_lps_mm[:, 2]
    scanned = f"the scan runs from z = {low:.1f} to {high:.1f} mm"
    if given and not low - 0.05 <= z_mm <= high + 0.05:
        raise RefusedError(
            "level_outside_scan",
            f"The level z = {z_mm:g} mm was not scanned: {scanned}. Give a height in that range.",
        )
    if not given and not low + MARGIN_MM <= z_mm <= high - MARGIN_MM:
        raise RefusedError(
            "sternum_outside_scan",
            f"The level to measure lies at or beyond the end of the scan ({scanned}). Give a scan "
            "that covers the whole sternum and 2 cm below it, or choose the slice with --level.",
        )


def require_whole_wall(volume: Volume, chest: Chest) -> None:
    if isinstance(volume, Scan):
        around = chest.points_lps_mm["CA"] + np.outer(np.linspace(-25, 25, 26), UP)
        if (gap_mm := volume.gap_mm_at(around).max()) > LARGEST_GAP_MM:
            raise RefusedError(
                "gap_at_sternum",
                f"{gap_mm:.0f} mm of slices are missing at the lower sternum. "
                "Export the series again, whole.",
            )
    u, v = chest.u_mm, chest.v_mm
    scale = chest.distances.tcd_mm / ADULT_TCD_MM
    left, front = chest.axes_lps
    outward = {"RS": -left, "LS": left, "RP": -front, "LP": -front}
    outward |= dict.fromkeys(("CA", "RA", "LA"), front)
    depths_mm = np.linspace(2, 6, 3)[:, None] * scale
    walls = np.array([chest.points_lps_mm[name] + depths_mm * to for name, to in outward.items()])
    # A cut also shows as lung that opens straight into the air, wherever the keypoints went.
    rows_mm = (v["RP"] + max(v["RA"], v["LA"])) / 2 + np.linspace(-40, 40, 17) * scale
    sides = [
        [[chest.to_lps(u[name] + sign * mm, row) for mm in np.arange(-30, 20, 2.0) * scale]]
        for name, sign in (("RS", -1), ("LS", 1))
        for row in rows_mm
    ]
    open_rows = np.sum(volume.hu_at(np.array(sides)).max(-1) < TISSUE_HU)
    # With the left wall gone, the network can settle on the heart, far from the cut.
    open_ml = open_lung_ml(volume, (chest.z_mm - 30, chest.z_mm + 46))
    if open_rows >= 3 or open_ml > OPEN_LUNG_ML or (volume.hu_at(walls).max(-1) < TISSUE_HU).any():
        raise RefusedError("wall_cut_off", WALL_CUT_OFF)


@contextmanager
def naming_a_cut_wall(volume: Volume) -> Iterator[None]:
    """Without a wall the networks fail in any of several ways. The user needs the cause."""
    try:
        yield
    except RefusedError as error:
        if error.reason != "level_outside_scan" and open_lung_ml(volume) > OPEN_LUNG_ML:
            raise RefusedError("wall_cut_off", WALL_CUT_OFF) from None
        raise


def scan_warnings(volume: Volume, chest: Chest) -> list[Notice]:
    warnings = []
    slice_mm = max(*volume.spacing_lps_mm, getattr(volume, "thickness_mm", None) or 0)
    if slice_mm > THICK_SLICE_MM:
        message = (
            f"The slices are {slice_mm:.3g} mm thick or apart. That blurs the bottom of a funnel, "
            "and the error can be larger than the intervals say."
        )
        warnings.append(Notice("thick_slices", message))
    if _has_bar(volume, chest):
        message = (
            "A metal bar crosses the front of the chest. Check that the line ends on the sternum "
            "and not on the bar."
        )
        warnings.append(Notice("metal_bar", message))
    if chest.distances.indices.haller is None:
        message = (
            "The sternum lies beside the spine, so APD is not positive and there is no Haller."
        )
        warnings.append(Notice("no_haller", message))
    return warnings


def _has_bar(volume: Volume, chest: Chest) -> bool:
    """Metal that runs on from one side of the sternum to the other; wires and ports do not."""
    u, v = chest.u_mm, chest.v_mm
    scale = chest.distances.tcd_mm / ADULT_TCD_MM
    across = u["CA"] + np.array([-45, -30, 0, 30, 45]) * scale
    ahead = np.arange(v["CA"] - 25, max(v["RA"], v["LA"], v["CA"]) + 15, 1.5)
    up = np.arange(-45, 90, 5) * scale
    grid = np.stack(np.meshgrid(across, ahead, up, indexing="ij"), -1)
    hu = volume.hu_at(grid @ np.vstack([chest.axes_lps, UP]) + UP * chest.z_mm)
    return bool((hu.max((1, 2)) > METAL_HU).sum() >= 4)
