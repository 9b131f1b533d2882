"""The printed table."""

from pectus_tf.located import Finding, Located
from pectus_tf.reports.text import indented, opening
from pectus_tf.result import Refusal

_HEAD = f"{'Structure':<32}{'Confidence':>10}" + "".join(f"{axis + ', mm':>18}" for axis in "xyz")
_FOOT = (
    "Patient coordinates (LPS). A single number is the slice. Research software: check the boxes."
)


def table(result: Located | Refusal) -> str:
    if isinstance(result, Refusal):
        return indented(result.source, opening(result))
    rows = map(_row, result.structures.values())
    return indented(result.source, [*opening(result), _HEAD, *rows, _FOOT])


def why_no_box(finding: Finding) -> str:
    return "unsupported" if finding.present is None else "not in the scan"


def _row(finding: Finding) -> str:
    confidence = "" if finding.confidence is None else f"{finding.confidence:.2f}"
    cells = [why_no_box(finding)]
    if finding.corners_lps_mm:
        cells = [
            f"{low:.1f}" if low == high else f"{low:z.0f} to {high:z.0f}"
            for low, high in zip(*finding.corners_lps_mm, strict=True)
        ]
    return f"{finding.label:<32}{confidence:>10}" + "".join(f"{cell:>18}" for cell in cells)
