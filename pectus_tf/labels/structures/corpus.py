"""A folder of scans with their structure labels."""

from pathlib import Path

from pectus_tf.labels.corpus import LabelledScan, scans_by_id
from pectus_tf.labels.structures.files import SUFFIXES, read_boxes
from pectus_tf.result import InputError
from pectus_tf.scans import Scan, read_scan
from pectus_tf.structures import Boxes

_TELLTALES = (b'"corners_lps_mm"', b"<GeometryTopologyData")


def has_structures(labels: Path) -> bool:
    """Tells a folder of structure labels from the other kinds."""
    files = [path for suffix in SUFFIXES for path in labels.glob(f"*{suffix}")]
    return any(key in path.read_bytes() for path in files for key in _TELLTALES)


def boxed_scans(scans: Path, labels: Path) -> list[LabelledScan]:
    """Pairs each scan `ID` with `ID.json` or, failing that, with `ID.xml`."""
    pairs = []
    for name, path in scans_by_id(scans).items():
        files = [file for suffix in SUFFIXES if (file := labels / f"{name}{suffix}").is_file()]
        pairs += [LabelledScan(path, file) for file in files[:1]]
    if not pairs:
        raise InputError(f"No scan in {scans} has a file ID.json or ID.xml in {labels}.")
    return pairs


def read_boxed(labelled: LabelledScan) -> tuple[Scan, Boxes]:
    scan = read_scan(labelled.scan_path)
    return scan, read_boxes(labelled.label_path, scan)
