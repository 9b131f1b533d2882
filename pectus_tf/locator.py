"""From a scan to the slices and boxes of the 57 structures of Onieva 2018."""

from dataclasses import dataclass, replace
from functools import partial
from os import PathLike

import numpy as np

from pectus_tf.checks import require_lungs
from pectus_tf.located import Finding, Located
from pectus_tf.lungs import LEAST_AREA_MM2, enclosed_air, find_lungs
from pectus_tf.result import Refusal, RefusedError
from pectus_tf.runtimes import LoadedNetwork, whole_hu
from pectus_tf.runtimes.choice import chosen_networks
from pectus_tf.scans import Scan, Source, Volume, find_scan
from pectus_tf.series import first_found, or_raised
from pectus_tf.structure_settings import CHEST_STRUCTURES
from pectus_tf.structure_views import Block
from pectus_tf.structures import STRUCTURES, within
from pectus_tf.views import Frame

PRESENT_SCORE = 0.5
LEAST_STRUCTURES = 3
MM_OF_LUNG_A_STRUCTURE = 6
WHOLE_CHEST = 50
"""With this many structures in view, no other view is tried."""
WIDER_VIEWS = (1.25, 1.6, 2.0)
LARGEST_SCALE = 1.3


@dataclass(frozen=True, eq=False)
class _Reading:
    corners_lps_mm: np.ndarray
    scores: np.ndarray
    lung_mm: float
    """The height of the lung in view, as if it were an adult's."""


def locate_structures(volume: Volume, network: LoadedNetwork) -> Located:
    frame = require_lungs(find_lungs(volume) or _around_heart(volume))
    reading = first = _read(volume, frame, network)
    # Where only the lungs' tips or one lung show, they make the chest seem smaller than it is.
    for scale in np.multiply(WIDER_VIEWS, frame.scale):
        if reading.scores.sum() < WHOLE_CHEST and scale < LARGEST_SCALE:
            wider = _read(volume, replace(frame, scale=float(scale)), network)
            reading = max(reading, wider, key=lambda each: each.scores.sum())
    # A few finds in a long stretch of lung are chance, as when the header is wrong.
    least = max(LEAST_STRUCTURES, (min(first.lung_mm, 240) - 60) / MM_OF_LUNG_A_STRUCTURE)
    if np.sum(reading.scores >= PRESENT_SCORE) < least:
        raise RefusedError(
            "no_chest",
            "The structures of a chest were not found. Give a CT of the chest, whose header says "
            "rightly how the patient lay.",
        )
    findings = {label: _finding(label, reading, volume, network) for label in STRUCTURES}
    return Located(findings, {CHEST_STRUCTURES: network.version})


def _around_heart(volume: Volume) -> Frame | None:
    """A cardiac scan's field is too small to enclose the lungs, but lung fills much of it."""
    low, high = volume.bounds_lps_mm
    shares = (np.indices((16, 16, 16)).T + 2) / 19
    hu = volume.hu_at(low + shares * (high - low))
    is_cardiac = (high - low)[0] < 280 and np.mean((hu > -950) & (hu < -600)) > 0.15
    return Frame((low + high) / 2, 0, 1) if is_cardiac else None


def _read(volume: Volume, frame: Frame, network: LoadedNetwork) -> _Reading:
    view = network.settings.view
    block = Block.around(frame, view)
    hu = whole_hu(block.sample(volume))
    outputs = network.run(hu[None, ..., None])
    has_lung = enclosed_air(hu).sum((1, 2)) * view.voxel_mm**2 > 2 * LEAST_AREA_MM2
    corners_lps_mm = block.to_lps(outputs["boxes_px"][0])
    return _Reading(corners_lps_mm, outputs["scores"][0], has_lung.sum() * view.voxel_mm)


def _finding(label: str, reading: _Reading, volume: Volume, network: LoadedNetwork) -> Finding:
    structure, index = STRUCTURES[label], network.settings.labels.index(label)
    if label in network.settings.unsupported:
        return Finding(label, structure.plane, None, None, None)
    score = round(float(reading.scores[index]), 3)
    corners = within(reading.corners_lps_mm[index], volume.bounds_lps_mm)
    if corners is None or np.diff(corners[:, structure.in_plane], axis=0).min() < 1:
        return Finding(label, structure.plane, False, 0.0, None)
    if score < PRESENT_SCORE:
        return Finding(label, structure.plane, False, score, None)
    low, high = map(tuple, corners.round(1).tolist())
    return Finding(label, structure.plane, True, score, (low, high))


class Locator:
    """Locates structures, with the model loaded once. One locator serves one thread at a time."""

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        runtime: str = "litert",
        *,
        server: str | None = None,
    ) -> None:
        """Loads the model in the folder `model`, by default the shipped one, or a server's."""
        self._with_network = chosen_networks([CHEST_STRUCTURES], model, runtime, server)

    def locate(
        self,
        path: str | PathLike[str],
        *,
        series_uid: str | None = None,
        orientation: str | None = None,
    ) -> Located:
        """The structures of the one scan at `path`, or RefusedError."""
        source = find_scan(path, series_uid=series_uid, orientation=orientation)
        return or_raised(self.locate_source(source)[0])

    def locate_source(self, source: Source) -> tuple[Located | Refusal, Scan | None]:
        """The first series that shows a chest, with its scan; else the best one's refusal."""
        return first_found(source, self.locate_volume)

    def locate_volume(self, volume: Volume) -> Located:
        return self._with_network(partial(locate_structures, volume))
