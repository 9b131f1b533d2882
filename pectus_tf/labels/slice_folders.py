"""A folder of corrections files or Slicer markups, paired with the scans that they label."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from pectus_tf.labels.corrections import KIND, Corrections, scan_id
from pectus_tf.labels.edits import was_edited
from pectus_tf.labels.naming import ScanNames, patient_of
from pectus_tf.labels.slices import MAX_BYTES, read_corrections
from pectus_tf.measure.chest import KEYPOINTS, Chest
from pectus_tf.result import InputError, RefusedError
from pectus_tf.scans import Scan, Source, find_scans

SAME_PLANE_MM = 1.0
Label = tuple[Path, Corrections]


@dataclass(frozen=True, eq=False)
class SlicedScan:
    """`source` offers only the labelled series. `id` follows from its voxels, and names nobody."""

    id: str
    source: Source
    chests: tuple[Chest, ...]

    @property
    def patient(self) -> str:
        return patient_of(self.source)

    @property
    def level(self) -> Chest:
        """Of several labelled slices, the one with the deepest depression."""
        return max(self.chests, key=lambda chest: chest.distances.indices.correction)


@dataclass(frozen=True)
class SliceFolder:
    """`unreviewed` counts markups that are still as `infer` wrote them, and so are no labels."""

    scans: list[SlicedScan]
    faults: dict[Path, str]
    unreviewed: int


def slice_files(folder: Path) -> list[Path]:
    """Results, sidecars and surface labels are passed over; a broken label is not."""

    def is_label(path: Path) -> bool:
        if path.name.lower().endswith(".mrk.json"):
            return True
        with path.open("rb") as file:
            content = file.read(MAX_BYTES)
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            fields = json.loads(content)
            return "markups" in fields or fields.get("kind") == KIND
        return b"levels_z_mm" not in content

    paths = sorted(folder.rglob("*.[jJ][sS][oO][nN]"))
    shown = (p for p in paths if not any(part[0] == "." for part in p.relative_to(folder).parts))
    return [path for path in shown if path.is_file() and is_label(path)]


def read_slice_folder(scans: Path, sources: Sequence[Source], labels: Path) -> SliceFolder:
    """A label that names its scan finds it by content; any other, by the scan's file name."""
    files, names = slice_files(labels), ScanNames(scans, sources)
    edited = [path for path in files if was_edited(path)]
    faults: dict[Path, str] = {}
    by_id: dict[str, list[Label]] = defaultdict(list)
    by_name: dict[int, list[Label]] = defaultdict(list)
    for path in edited:
        try:
            corrections = read_corrections(path)
        except InputError as error:
            faults[path] = str(error).replace(str(path), "It").replace(" as corrections", "")
            continue
        if corrections.scan_id:
            by_id[corrections.scan_id].append((path, corrections))
        elif len(found := _named(names, path.relative_to(labels))) == 1:
            by_name[min(found)].append((path, corrections))
        else:
            faults[path] = f"{'Several scans have' if found else 'No scan has'} this file's name."
    paired = []
    for number, source in enumerate(tqdm(sources, "Pairing labels", unit="scan", disable=None)):
        for only, scan in _series(source) if by_id or number in by_name else ():
            key = scan_id(scan)
            if chests := _chests(scan, by_id.pop(key, []) + by_name.pop(number, []), faults):
                paired.append(SlicedScan(key, only, chests))
            if not by_id:
                break
    for own in by_id.values():
        reason = "The scan in which it was made is not in the folder, or cannot be read."
        faults |= {path: reason for path, _ in own}
    for own in by_name.values():
        faults |= {path: "The scan of this name cannot be read." for path, _ in own}
    return SliceFolder(paired, dict(sorted(faults.items())), len(files) - len(edited))


def sliced_scans(scans: Path, labels: Path) -> list[SlicedScan]:
    """Every labelled scan, or an InputError that names every label that is wrong."""
    folder = read_slice_folder(scans, find_scans(scans), labels)
    lines = [f"{path}: {reason}" for path, reason in folder.faults.items()]
    if folder.unreviewed:
        unreviewed = (
            f"{folder.unreviewed} markups are still as `infer` wrote them, and are no labels "
            "until they have been checked and saved in Slicer."
        )
        print(unreviewed, file=sys.stderr)
    if lines:
        raise InputError("\n".join(["Mend or remove these labels:", *lines]))
    if not folder.scans:
        raise InputError(f"{labels} holds no corrections, Slicer markups or surface labels.")
    return folder.scans


def _named(names: ScanNames, label: Path) -> set[int]:
    """`NAME.mrk.json`, or any file in a folder `NAME`."""
    own = names.find(label.as_posix())
    return own or (names.find(label.parent.as_posix()) if label.parent.name else own)


def _series(source: Source) -> Iterator[tuple[Source, Scan]]:
    for candidate in source.candidates:
        with suppress(RefusedError):
            scan = candidate.read()
            yield replace(source, candidates=(candidate,)), scan


def _chests(scan: Scan, labels: list[Label], faults: dict[Path, str]) -> tuple[Chest, ...]:
    """The labels that hold in this scan. A copy counts once; rivals for a plane both fail."""
    chests: dict[Path, Chest] = {}
    for path, corrections in labels:
        try:
            chests[path] = corrections.chest_in(scan)
        except RefusedError as error:
            faults[path] = str(error).replace("corrected ", "")
    kept: dict[Path, Chest] = {}
    for path, chest in chests.items():
        rivals = [p for p, other in kept.items() if abs(other.z_mm - chest.z_mm) < SAME_PLANE_MM]
        if not rivals:
            kept[path] = chest
        elif not all(
            np.allclose(chest.points_lps_mm[name], kept[rivals[0]].points_lps_mm[name], atol=0.05)
            for name in KEYPOINTS
        ):
            reason = "Another file has other points for the same slice. Keep one of them."
            faults |= dict.fromkeys([path, rivals[0]], reason)
    return tuple(chest for path, chest in kept.items() if path not in faults)
