"""A folder of scans with their surface labels, and splits by patient."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar

from pectus_tf.labels.naming import patient_of
from pectus_tf.labels.surface_files import read_surfaces
from pectus_tf.labels.surfaces import Surfaces
from pectus_tf.result import InputError
from pectus_tf.runtimes import extras
from pectus_tf.scans import Scan, Source, find_scans, read_scan
from pectus_tf.settings import AXIAL, SAGITTAL


class OfPatient(Protocol):
    @property
    def patient(self) -> str: ...


T = TypeVar("T", bound=OfPatient)


@dataclass(frozen=True)
class LabelledScan:
    scan_path: Path
    label_path: Path

    @cached_property
    def id(self) -> str:
        """A run stores it. A DICOM folder is often named by its patient, and so gets a digest."""
        if self._source.patient:
            return hashlib.sha256(self.label_path.read_bytes()).hexdigest()[:24]
        return self.label_path.stem

    @property
    def patient(self) -> str:
        return patient_of(self._source)

    def read(self) -> tuple[Scan, Surfaces]:
        return read_scan(self.scan_path), read_surfaces(self.label_path)

    @cached_property
    def _source(self) -> Source:
        return find_scans(self.scan_path)[0]


def has_surfaces(labels: Path) -> bool:
    """Tells a folder of surface labels from one of corrections or markups."""
    return any(b'"levels_z_mm"' in path.read_bytes() for path in labels.glob("*.json"))


def scans_by_id(folder: Path, only: tuple[str, ...] = ()) -> dict[str, Path]:
    """`ID.nii.gz`, `ID.nii`, `ID.zip` and each folder `ID`."""
    scans = {
        path.name.removesuffix(suffix): path
        for path in sorted(folder.glob("[!.]*"))
        for suffix in ([""] if path.is_dir() else [".nii.gz", ".nii", ".zip"])
        if path.name.endswith(suffix)
    }
    if not scans:
        raise InputError(f"{folder} holds no ID.nii.gz, ID.nii, ID.zip or folder of DICOM files.")
    if missing := set(only) - set(scans):
        raise InputError(f"{folder} holds no scan {min(missing)}.")
    return {name: scans[name] for name in only or scans}


def labelled_scans(scans: Path, labels: Path) -> list[LabelledScan]:
    """Pairs each scan `ID` with `ID.json`."""
    paths, files = scans_by_id(scans), sorted(labels.glob("*.json"))
    pairs = [LabelledScan(paths[file.stem], file) for file in files if file.stem in paths]
    if len(pairs) < 2:
        raise InputError(
            f"{len(pairs)} of the scans in {scans} have a label file of the same name in "
            f"{labels}; at least 2 must. `pectus-tf label` proposes labels."
        )
    faults = []
    for pair in pairs:
        try:
            read_surfaces(pair.label_path)
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    return pairs


def split(scans: Sequence[T], share: float) -> tuple[list[T], list[T]]:
    """Training and validation scans, of different patients.

    Even strides through the patients spread both over whatever the scans are sorted by.
    """
    patients = list(dict.fromkeys(scan.patient for scan in scans))
    if len(patients) < 2:
        raise InputError("All the scans have one patient id, so none can be held out.")
    count = min(max(round(len(patients) * share), 1), len(patients) - 1)
    held_out = {patients[int((n + 0.5) * len(patients) / count)] for n in range(count)}
    parts: dict[bool, list[T]] = defaultdict(list)
    for scan in scans:
        parts[scan.patient in held_out].append(scan)
    return parts[False], parts[True]


def trained_on(repository: Path) -> set[str]:
    """The ids of the scans that the latest models have seen."""
    splits = (extras(repository, model) / "split.json" for model in (SAGITTAL, AXIAL))
    return {key for path in splits for key in json.loads(path.read_text())["training"]}
