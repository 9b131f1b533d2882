"""The points of one slice as a person set them, and the small file that holds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import numpy as np

from pectus_tf.measure.chest import BACK_AXIS, KEYPOINTS, STERNUM_EDGES, Chest
from pectus_tf.measure.repair import misplaced
from pectus_tf.result import RefusedError
from pectus_tf.scans import TISSUE_HU, Scan

FORMAT = 1
KIND = "pectus-tf corrections"
ONE_SLICE_MM = 5.0
"""A viewer snaps a dragged point to a stored slice, which can lie this far from the level."""
EDGES_LEFT_BEHIND_MM = 10.0
"""Edges whose middle lies this far from CA were not moved with it, and mark no sternum."""
WALL_WITHIN_MM = 6.0
OTHER_SCAN = (
    "The corrections belong to another scan. Give the scan whose report they were made in, "
    "with the same --orientation if it had one."
)


def scan_id(scan: Scan) -> str:
    """Follows from voxels and geometry alone: it survives moving, zipping and anonymising."""
    digest = blake2b(digest_size=12)
    geometry = [*scan.origins_lps_mm[[0, -1]], scan.step_i_lps_mm, scan.step_j_lps_mm]
    digest.update(np.rint(np.multiply(geometry, 100)).astype("<i8").tobytes())
    for quarter in (1, 2, 3):
        hu = scan.slice_hu(len(scan.stored) * quarter // 4)
        digest.update(np.fmax(hu, -1000).round().astype("<i4").tobytes())
    return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class Corrections:
    """All eight keypoints of one axial plane, and the sternum's edges or neither of them.

    `scan_id` is None for markups that were made from scratch.
    """

    scan_id: str | None
    points_lps_mm: Mapping[str, np.ndarray]

    @classmethod
    def checked(cls, scan_id: str | None, given: Mapping[str, Any]) -> "Corrections":
        """Raises ValueError, in words for the user, unless the points make one slice."""
        names = KEYPOINTS + (STERNUM_EDGES if given.keys() & STERNUM_EDGES else ())
        if unknown := sorted(given.keys() - names):
            raise ValueError(
                f"it has a point named {unknown[0][:20]!r}. Name them {', '.join(KEYPOINTS)}"
            )
        if missing := [name for name in names if name not in given]:
            raise ValueError(f"it has no position for {', '.join(missing)}")
        for name in names:
            if not _is_point(given[name]):
                raise ValueError(f"{name} is not three numbers in millimetres")
        points = np.array([given[name] for name in names], float)
        z_mm = np.median(points[:, 2])
        if (off_mm := np.abs(points[:, 2] - z_mm)).max() > ONE_SLICE_MM:
            raise ValueError(
                f"{names[off_mm.argmax()]} lies {off_mm.max():.0f} mm off the axial slice of the "
                "other points"
            )
        points[:, 2] = z_mm
        if len(edges := points[len(KEYPOINTS) :]):
            astray_mm = np.linalg.norm(edges.mean(0) - points[names.index("CA")])
            names = KEYPOINTS if astray_mm > EDGES_LEFT_BEHIND_MM else names
        return cls(scan_id, dict(zip(names, points, strict=False)))

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Corrections":
        if fields["format"] != FORMAT:
            raise ValueError(f"its format is not {FORMAT}, so it needs another release")
        return cls.checked(str(fields["scan_id"]), fields["points_lps_mm"])

    def chest_in(self, scan: Scan, axis: tuple[str, str] = BACK_AXIS) -> Chest:
        """Raises RefusedError unless the points are this scan's and form a chest within it."""
        if self.scan_id not in (None, scan_id(scan)):
            raise RefusedError("corrections_other_scan", OTHER_SCAN)
        if self.scan_id is None and (adrift := self._off_the_wall(scan)):
            raise RefusedError(
                "corrections_other_scan",
                f"This scan has no chest wall at {', '.join(adrift)}. Check those points, and "
                "that the markups were made in this scan.",
            )
        chest = Chest(self.points_lps_mm, axis)
        wrong = misplaced(chest, np.ones(len(KEYPOINTS)).tolist())
        wrong |= {
            name
            for name, point in self.points_lps_mm.items()
            if np.isnan(scan.hu_at(point[None], outside=np.nan)[0])
        }
        if abs(chest.roll_deg) > 90:
            wrong |= set(axis)
        if wrong:
            raise RefusedError(
                "corrections_invalid",
                f"The corrected points do not form a chest: check {', '.join(sorted(wrong))}. "
                "R is the patient's right, which is on the left of the picture.",
            )
        return chest

    def _off_the_wall(self, scan: Scan) -> list[str]:
        """The points in open air or lung: all that can tell on markups that name no scan."""
        around = WALL_WITHIN_MM * np.array([[x, y, 0] for x in (-1, 0, 1) for y in (-1, 0, 1)])
        points = self.points_lps_mm.items()
        return [name for name, point in points if scan.hu_at(point + around).max() < TISSUE_HU]


def _is_point(value: object) -> bool:
    return (
        isinstance(value, list)
        and len(value) == 3
        and all(type(number) in (int, float) and abs(number) < 1e5 for number in value)
    )
