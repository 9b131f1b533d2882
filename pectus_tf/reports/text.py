"""The printed summary."""

from collections.abc import Iterable
from dataclasses import asdict

from pectus_tf.located import Located
from pectus_tf.reports import wording
from pectus_tf.reports.rows import further_rows, level_rows
from pectus_tf.result import DISCLAIMER, Assessment, Refusal, Result


def summary(result: Result, identify: bool = False) -> str:
    patient = [f"Patient: {wording.patient(result)}"] if result.patient and identify else []
    measurements = _measurements(result) if isinstance(result, Assessment) else []
    return indented(result.source, [*patient, *opening(result), *measurements, DISCLAIMER])


def opening(result: Result | Located) -> list[str]:
    """The series, and then the refusal or the warnings."""
    lines = []
    if series := result.series:
        lines.append(f"Series: {series.description or series.series_uid} ({series.chosen_because})")
    if isinstance(result, Refusal):
        refused = f"{result.status.capitalize()} ({result.reason}): {wording.refusal(result)}"
        return [*lines, refused]
    return lines + [f"Warning ({warning.code}): {warning.message}" for warning in result.warnings]


def indented(title: str, lines: Iterable[str]) -> str:
    return "\n".join(map(wording.printable, [title, *(f"  {line}" for line in lines)]))


def _measurements(found: Assessment) -> list[str]:
    lines = []
    if found.is_corrected:
        lines.append(": ".join(wording.alerts(found)[0]))
    for key, index in wording.INDICES.items():
        line = f"{index.name:<17}{index.shown(wording.value_of(found, key)):>8}"
        label, beside = wording.beside_value(found, key)
        line += f"  ({label}: {beside})" if beside else ""
        for threshold in found.thresholds_spanned(key):
            line += f"  The interval spans the threshold of {index.shown(threshold)}."
        lines.append(line)
    lengths = [f"{k[:-3].upper()} {mm:.1f}" for k, mm in asdict(found.distances).items()]
    lines.append(f"{', '.join(lengths)} mm")
    lines.append(f"Level: {wording.level(found)}")
    if found.further:
        lines += [f"{name}: {value}" for name, value in further_rows(found.further)]
        lines += [
            f"{name}: Haller {haller}, asymmetry {asymmetry}"
            for _, name, haller, asymmetry in level_rows(found.further)
        ]
    lines.append(wording.about_intervals(found))
    return lines
