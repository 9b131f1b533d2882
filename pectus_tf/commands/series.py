import json

import click


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line for each scan.")
@click.option("--identify", is_flag=True, help="Include the patient's name, id and birth date.")
def series(paths: tuple[str, ...], as_json: bool, identify: bool) -> None:
    """List the scans and DICOM series in PATH, best first.

    The series marked * is the one that infer tries first; --series UID chooses another. No pixels
    are decoded. The exit status is 1 if a scan has nothing that could be measured.
    """
    from pectus_tf.reports.listing import as_text, listing
    from pectus_tf.scans import find_scans

    has_refusal = False
    for path in paths:
        for source in find_scans(path):
            fields = listing(source, identify)
            has_refusal |= "reason" in fields
            click.echo(json.dumps(fields) if as_json else as_text(fields))
    raise SystemExit(int(has_refusal))
