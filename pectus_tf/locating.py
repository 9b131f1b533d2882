"""What `locate` does with each scan."""

import json
from collections.abc import Sequence
from pathlib import Path

from pectus_tf.job import failure, file_stem, write_files
from pectus_tf.labels.edits import must_stay
from pectus_tf.located import Located
from pectus_tf.locator import Locator
from pectus_tf.reports.structures.text import why_no_box
from pectus_tf.reports.wording import printable
from pectus_tf.result import Refusal
from pectus_tf.scans import Source, write_nifti
from pectus_tf.structures import STRUCTURES


def locate_and_save(
    source: Source, locator: Locator, out: Path | None, crops: Sequence[str]
) -> tuple[Located | Refusal, list[Path], list[str]]:
    """The result, the files written, and why a crop was not. It raises only for `out`."""
    try:
        result, scan = locator.locate_source(source)
    except Exception as error:
        # Nothing is written: an outage must not replace the files of an earlier run.
        return failure(source, error), [], []
    if out is None:
        return result, [], []
    stem = file_stem(source)
    record, line = out / f"{stem}.structures.json", f"{json.dumps(result.to_dict())}\n".encode()
    if record.exists() and record.read_bytes() != line:
        _remove_outdated(out, stem)
    contents = {record.name: line}
    if scan is None or isinstance(result, Refusal):
        return result, list(write_files(out, contents)), []

    from pectus_tf.reports.structures.files import structure_files

    contents |= structure_files(result, scan, f"{stem}.structures")
    files, uncropped = list(write_files(out, contents)), []
    for label in crops:
        if (corners := result.boxes.get(label)) is None:
            why = why_no_box(result.structures[label])
            uncropped.append(f"{printable(source.name)}: {label} is {why}, so it has no crop.")
        else:
            from pectus_tf.reports.structures.crop import crop

            files.append(out / f"{stem}.{label}.nii.gz")
            write_nifti(crop(scan, STRUCTURES[label], corners), files[-1])
    return result, files, uncropped


def _remove_outdated(out: Path, stem: str) -> None:
    """Old boxes must not lie beside a new result. Those that the user edited stay."""
    shown = (f"structures.{kind}" for kind in ("png", "xml", "mrk.json"))
    for name in (*shown, *(f"{label}.nii.gz" for label in STRUCTURES)):
        path = out / f"{stem}.{name}"
        if not must_stay(path):
            path.unlink(missing_ok=True)
