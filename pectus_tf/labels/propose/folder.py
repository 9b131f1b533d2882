"""Labels and review sheets for the scans of a folder."""

from pathlib import Path

from pectus_tf.labels.propose import propose_surfaces
from pectus_tf.labels.propose.draft import draft_hints
from pectus_tf.labels.propose.hints import Hints
from pectus_tf.labels.propose.upright import Upright
from pectus_tf.labels.sheets import write_review_sheet
from pectus_tf.labels.surface_files import write_surfaces
from pectus_tf.result import InputError
from pectus_tf.scans import read_scan


def scans_by_id(folder: Path, only: tuple[str, ...] = ()) -> dict[str, Path]:
    """`ID.nii.gz`, `ID.nii`, `ID.zip` and each folder `ID`, as training finds them."""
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
