"""The points of one slice as a 3D Slicer point list (`.mrk.json`), out and back."""

import json
import re
from collections.abc import Mapping
from typing import Any

from pectus_tf.labels.corrections import FORMAT, Corrections
from pectus_tf.labels.edits import markups_digest
from pectus_tf.measure.chest import KEYPOINTS, Chest

SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/"
    "Schema/markups-schema-v1.0.3.json#"
)
# Slicer keeps a point's description when it saves, and drops the keys that it does not know.
_DESCRIPTION = f"pectus-tf {FORMAT} scan "
_SIGNS = {"LPS": (1, 1, 1), "RAS": (-1, -1, 1)}


def to_markups(scan_id: str, chest: Chest | None) -> bytes:
    """Without a chest, the eight keypoints are named and wait to be placed."""
    placed = chest.points_lps_mm if chest else {}
    points = [
        {"id": str(number), "label": name, "description": _DESCRIPTION + scan_id}
        | ({"position": placed[name].tolist()} if placed else {})
        | {"positionStatus": "defined" if placed else "undefined"}
        for number, name in enumerate(placed or KEYPOINTS, 1)
    ]
    markups = [
        {
            "type": "Fiducial",
            "coordinateSystem": "LPS",
            "coordinateUnits": "mm",
            "locked": False,
            "fixedNumberOfControlPoints": True,
            "controlPoints": points,
            "display": {"pointLabelsVisibility": True, "sliceProjection": True, "glyphScale": 1.5},
        }
    ]
    return markups_file(markups)


def markups_file(markups: list[dict[str, Any]]) -> bytes:
    fields = {"@schema": SCHEMA, "markups": markups, "digest": markups_digest(markups)}
    return json.dumps(fields, indent=2).encode()


def from_markups(fields: Mapping[str, Any]) -> Corrections:
    """Raises ValueError in words for the user. Lines, curves and the like are passed over."""
    points: dict[str, Any] = {}
    scan_ids = set()
    for markup in (markup for markup in fields["markups"] if markup["type"] == "Fiducial"):
        units = markup.get("coordinateUnits", "mm")
        if (units if isinstance(units, str) else units[0]) != "mm":
            raise ValueError("its coordinates are not in millimetres")
        signs = _SIGNS[markup.get("coordinateSystem", "LPS")]
        for point in markup.get("controlPoints", ()):
            scan_ids.update(re.findall(rf"{_DESCRIPTION}(\w+)", point.get("description", "")))
            if point.get("positionStatus", "defined") != "defined":
                continue
            if (name := point.get("label", "").strip().upper()) in points:
                raise ValueError(f"it has two points named {name[:20]!r}")
            points[name] = [sign * mm for sign, mm in zip(signs, point["position"], strict=False)]
    if len(scan_ids) > 1:
        raise ValueError("its points were made in different scans")
    return Corrections.checked(next(iter(scan_ids), None), points)
