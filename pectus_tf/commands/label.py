from collections.abc import Callable
from pathlib import Path

import click

from pectus_tf.commands.options import FILE, FOLDER, NEW_FOLDER
from pectus_tf.result import RefusedError


@click.command()
@click.argument("scans", type=FOLDER)
@click.option("--hints", type=FILE, help="Heights and guiding points for each scan, in TOML; "
              "with --atlas, corrections of its boxes.")  # fmt: skip
@click.option("--atlas", nargs=3, type=FILE, metavar="SCAN SEGMENTS PARTS",
              help="Label the 57 structures, by registration to this segmented scan.")  # fmt: skip
@click.option("--out", type=NEW_FOLDER, required=True,
              help="Gets surfaces/ID.json or structures/ID.json, and sheets/.")  # fmt: skip
@click.option("--only", metavar="ID", multiple=True, help="Label only this scan.")
def label(
    scans: Path,
    hints: Path | None,
    atlas: tuple[Path, Path, Path] | None,
    out: Path,
    only: tuple[str, ...],
) -> None:
    """Propose surface or structure labels for a folder of scans, with sheets to check them.

    For surfaces, a scan without hints gets only its sheet, and draft hints on stdout to correct
    from it.
    """
    from pectus_tf.labels.corpus import scans_by_id

    paths = scans_by_id(scans, only)
    went_well = _structures(paths, hints, atlas, out) if atlas else _surfaces(paths, hints, out)
    raise SystemExit(0 if went_well else 1)


def _surfaces(paths: dict[str, Path], hints: Path | None, out: Path) -> bool:
    from pectus_tf.labels.propose.folder import label_scan
    from pectus_tf.labels.propose.hints import hints_text, read_hints

    given, drafts = read_hints(hints) if hints else {}, {}

    def label_one(name: str, path: Path) -> str:
        used = label_scan(name, path, given.get(name), out)
        if name in given:
            return "labelled"
        drafts[name] = used
        return "no hints, so only a draft"

    went_well = _each(paths, label_one)
    if drafts:
        click.echo(hints_text(drafts), nl=False)
    return went_well


def _structures(
    paths: dict[str, Path], hints: Path | None, atlas: tuple[Path, Path, Path], out: Path
) -> bool:
    try:
        from pectus_tf.labels.structures.folder import Labeller
    except ModuleNotFoundError as error:
        raise click.UsageError(f"{error}. Run: pip install 'pectus-tf[label]'") from error
    from pectus_tf.labels.structures.atlas import read_atlas
    from pectus_tf.labels.structures.corrections import read_box_corrections

    corrections = read_box_corrections(hints) if hints else {}
    labeller = Labeller(read_atlas(*atlas), corrections, out)
    went_well = _each(paths, labeller.label)
    labeller.write_sheets()
    return went_well


def _each(paths: dict[str, Path], label_one: Callable[[str, Path], str | None]) -> bool:
    went_well = True
    for name, path in paths.items():
        try:
            outcome = label_one(name, path) or "labelled"
        except RefusedError as error:
            went_well, outcome = False, str(error)
        click.echo(f"{name}: {outcome}", err=True)
    return went_well
