"""What a review of the sheets changed, scan by scan."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pectus_tf.labels.structures.anatomy import Parts
from pectus_tf.labels.structures.files import checked_box
from pectus_tf.result import InputError
from pectus_tf.structures import STRUCTURES, Boxes, within


@dataclass(frozen=True, eq=False)
class BoxCorrections:
    """centres: where a part's centroid really lies. boxes: they replace the rules' boxes."""

    centres: dict[str, np.ndarray] = field(default_factory=dict)
    boxes: Boxes = field(default_factory=dict)
    dropped: frozenset[str] = frozenset()

    def move(self, parts: Parts) -> Parts:
        if unknown := self.centres.keys() - parts.keys():
            raise InputError(f"The corrections move {min(unknown)!r}, which is no part.")
        return parts | {
            name: parts[name] - parts[name].mean(0) + centre if len(parts[name]) else centre[None]
            for name, centre in self.centres.items()
        }

    def mend(self, boxes: Boxes, bounds_lps_mm: np.ndarray) -> Boxes:
        given = {
            k: box if box is None else within(box, bounds_lps_mm) for k, box in self.boxes.items()
        }
        return {label: box for label, box in (boxes | given).items() if label not in self.dropped}


def read_box_corrections(path: Path) -> dict[str, BoxCorrections]:
    try:
        fields = tomllib.loads(path.read_text("utf-8-sig"))
        if fields.pop("format") != 1:
            raise ValueError("its format is not 1")
        return {name: _corrections(entries) for name, entries in fields.items()}
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} holds no corrections of structures: {error}") from error


def _corrections(entries: dict[str, Any]) -> BoxCorrections:
    dropped = frozenset(entries.pop("drop", ()))
    boxes = {label: checked_box(label, None) for label in (*dropped, *entries.pop("absent", ()))}
    for label in STRUCTURES.keys() & entries.keys():
        at, *in_plane = entries.pop(label)
        corners = np.insert(np.reshape(in_plane, (2, 2)), STRUCTURES[label].axis, at, axis=1)
        boxes[label] = checked_box(label, corners)
    centres = {name: np.array(point, float).reshape(3) for name, point in entries.items()}
    return BoxCorrections(centres, boxes, dropped)
