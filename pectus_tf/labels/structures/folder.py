"""Structure labels and review sheets for the scans of a folder."""

from pathlib import Path

from PIL import Image

from pectus_tf.labels.propose.upright import Upright
from pectus_tf.labels.structures.anatomy import parts_of
from pectus_tf.labels.structures.atlas import Atlas
from pectus_tf.labels.structures.corrections import BoxCorrections
from pectus_tf.labels.structures.files import write_boxes
from pectus_tf.labels.structures.registration import carried, register
from pectus_tf.labels.structures.rules import apply_rules
from pectus_tf.labels.structures.tiles import sheet, tile
from pectus_tf.result import RefusedError
from pectus_tf.scans import Volume, read_scan
from pectus_tf.structures import STRUCTURES, Boxes

TILE_PX = 140
LEAST_LUNG_MM = 100


def propose_boxes(scan: Volume, atlas: Atlas, corrections: BoxCorrections) -> Boxes:
    chest = Upright.of(scan)
    _require_both_lungs(chest)
    field = register(chest, atlas.chest, atlas.bones)
    parts = parts_of(chest, carried(atlas.parts, atlas.chest, chest, field), atlas.names)
    boxes = apply_rules(corrections.move(parts), scan.bounds_lps_mm)
    return corrections.mend(boxes, scan.bounds_lps_mm)


def _require_both_lungs(chest: Upright) -> None:
    lungs, body = chest.lungs.sum((0, 1)), (chest.hu > 0).sum((0, 1))
    height_mm = chest.lungs.any(axis=(1, 2)).sum() * chest.step_mm
    if (
        height_mm < LEAST_LUNG_MM
        or abs(chest.x_mm @ (lungs / lungs.sum() - body / body.sum())) > 50
    ):
        raise RefusedError("no_chest", "The atlas fits only a scan that shows two whole lungs.")


class Labeller:
    """Writes `structures/ID.json` scan by scan, and then `sheets/LABEL.png` across the scans."""

    def __init__(self, atlas: Atlas, corrections: dict[str, BoxCorrections], out: Path) -> None:
        self._atlas, self._corrections, self._out = atlas, corrections, out
        self._tiles: dict[str, list[Image.Image]] = {}
        for folder in ("structures", "sheets"):
            (out / folder).mkdir(parents=True, exist_ok=True)

    def label(self, name: str, path: Path) -> None:
        scan = read_scan(path)
        boxes = propose_boxes(scan, self._atlas, self._corrections.get(name, BoxCorrections()))
        write_boxes(boxes, self._out / "structures" / f"{name}.json")
        for label, structure in STRUCTURES.items():
            corners = boxes.get(label)
            if corners is None:
                where = "absent" if label in boxes else "dropped"
            else:
                in_plane = corners[:, structure.in_plane].ravel()
                where = " ".join(f"{mm:.0f}" for mm in (corners[0, structure.axis], *in_plane))
            picture = tile(scan, structure, corners, f"{name}\n{where}", TILE_PX)
            self._tiles.setdefault(label, []).append(picture)

    def write_sheets(self) -> None:
        for label, tiles in self._tiles.items():
            sheet(tiles, 9).save(self._out / "sheets" / f"{label}.png")
