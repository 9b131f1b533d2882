"""Boxes as the Chest Imaging Platform's GeometryTopologyData XML, out and in."""

from collections.abc import Iterable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from pectus_tf.labels.edits import with_digest
from pectus_tf.scans import Scan
from pectus_tf.structures import STRUCTURES, Boxes

_MATRIX = "LPStoIJKTransformationMatrix"
_OLD_LABELS = {"LeftCoronoraryArteryAxial": "LeftCoronaryArteryAxial"}


def to_cip(boxes: Boxes, scan: Scan) -> bytes:
    """In voxel indices, as the platform's tools need, unless the voxels are askew or uneven."""
    (ijk_to_lps, is_even), root = even_grid(scan), Element("GeometryTopologyData")
    steps = ijk_to_lps[:3, :3]
    spacing = np.linalg.norm(steps, axis=0)
    in_voxels = is_even and np.allclose(np.abs(steps).max(0), spacing, rtol=1e-6)
    SubElement(root, "CoordinateSystem").text = "IJK" if in_voxels else "LPS"
    lps_to_ijk = np.linalg.inv(ijk_to_lps)
    if in_voxels:
        _add_vector(root, _MATRIX, lps_to_ijk.ravel())
        _add_vector(root, "Spacing", spacing)
        _add_vector(root, "Origin", ijk_to_lps[:3, 3])
        _add_vector(root, "Dimensions", scan.stored.shape[::-1])
    found = {label: corners for label, corners in boxes.items() if corners is not None}
    for number, (label, corners) in enumerate(found.items(), 1):
        if in_voxels:
            corners = np.sort(np.rint(_moved(corners, lps_to_ijk)), axis=0)
        box = SubElement(root, "BoundingBox")
        fields = {"Id": number, "ChestRegion": STRUCTURES[label].region_code, "ChestType": 0}
        for tag, value in (fields | {"ImageFeature": 0, "Description": label}).items():
            SubElement(box, tag).text = str(value)
        _add_vector(box, "Start", corners[0])
        _add_vector(box, "Size", corners[1] - corners[0])
    ElementTree.indent(root)
    return with_digest(ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n")


def from_cip(content: bytes, scan: Scan) -> Boxes:
    """Boxes are known by their description; others are passed over. Raises ValueError."""
    root = ElementTree.fromstring(content)
    to_lps = _to_lps(root, scan)
    boxes: Boxes = {}
    for box in root.iter("BoundingBox"):
        label = box.findtext("Description", "").strip()
        if (label := _OLD_LABELS.get(label, label)) in boxes:
            raise ValueError(f"it has two boxes for {label}")
        if label in STRUCTURES:
            start = _vector(box, "Start")
            boxes[label] = _moved(np.array([start, start + _vector(box, "Size")]), to_lps)
    if not boxes:
        raise ValueError("no BoundingBox has a structure's label as its Description")
    return boxes


def _to_lps(root: Element, scan: Scan) -> np.ndarray:
    match root.findtext("CoordinateSystem", "").strip():
        case "LPS":
            return np.eye(4)
        case "RAS":
            return np.diag([-1.0, -1, 1, 1])
        case "IJK" if root.find(_MATRIX) is None:
            return even_grid(scan)[0]
        case "IJK":
            return np.linalg.inv(_vector(root, _MATRIX).reshape(4, 4))
    raise ValueError("its CoordinateSystem is not IJK, LPS or RAS")


def even_grid(scan: Scan) -> tuple[np.ndarray, bool]:
    """The ijk-to-LPS matrix with the mean step between slices, and whether all steps are that."""
    origins = scan.origins_lps_mm
    step_k = (origins[-1] - origins[0]) / (len(origins) - 1)
    columns = np.column_stack([scan.step_i_lps_mm, scan.step_j_lps_mm, step_k, origins[0]])
    is_even = np.allclose(np.diff(origins, axis=0), step_k, atol=0.05)
    return np.vstack([columns, [0, 0, 0, 1]]), is_even


def _moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def _add_vector(parent: Element, tag: str, values: Iterable[float]) -> None:
    vector = SubElement(parent, tag)
    for value in values:
        SubElement(vector, "value").text = f"{value + 0:.8g}"


def _vector(parent: Element, tag: str) -> np.ndarray:
    return np.array([value.text for value in parent.findall(f"{tag}/value")], float)
