"""Labels and review sheets for a scan."""

from pathlib import Path

from pectus_tf.labels.propose import propose_surfaces
from pectus_tf.labels.propose.draft import draft_hints
from pectus_tf.labels.propose.hints import Hints
from pectus_tf.labels.propose.upright import Upright
from pectus_tf.labels.sheets import write_review_sheet
from pectus_tf.labels.surface_files import write_surfaces
from pectus_tf.scans import read_scan


def label_scan(name: str, path: Path, hints: Hints | None, out: Path) -> Hints:
    """Write the review sheet, and return the hints used.

    Only a scan with hints gets a label file, so that training never meets a guessed height.
    """
    scan = read_scan(path)
    chest = Upright.of(scan)
    used = hints or draft_hints(chest)
    surfaces = propose_surfaces(chest, used)
    for folder in ("sheets", "surfaces"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    title = name if hints else f"{name} (draft)"
    write_review_sheet(scan, surfaces, title, out / "sheets" / f"{name}.png")
    if hints:
        write_surfaces(surfaces, out / "surfaces" / f"{name}.json")
    return used
