"""A study's series are tried best first, until one gives a result."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from pectus_tf.located import Located
from pectus_tf.result import Assessment, Notice, Refusal, RefusedError
from pectus_tf.scans import Scan, Source

Found = TypeVar("Found", Assessment, Located)


def first_found(
    source: Source, work: Callable[[Scan], Found], *, lazily: bool = False
) -> tuple[Found | Refusal, Scan | None]:
    """The first series that `work` does not refuse, with its scan; else the best one's refusal."""
    refusals: list[Refusal] = []
    for candidate in source.candidates:
        scan = None
        try:
            scan = candidate.read_lazily() if lazily else candidate.read()
            found = work(scan)
        except RefusedError as error:
            message = f"{source.name}: {error}" if scan else str(error)
            series, patient = candidate.series, source.patient
            refusals.append(Refusal(source.name, error.reason, message, "refused", series, patient))
            continue
        skipped = f"A series that ranks higher was refused: {_listed(refusals)}."
        notices = (Notice("series_refused", skipped),) if refusals else ()
        warnings = notices + scan.warnings + found.warnings
        return replace(found, source=source.name, series=scan.series, warnings=warnings), scan
    best, *others = refusals
    if not others:
        return best, scan
    message = f"{best.message} The other series were refused too: {_listed(others)}."
    return replace(best, message=message), None


def or_raised(result: Found | Refusal) -> Found:
    if isinstance(result, Refusal):
        raise RefusedError(result.reason, result.message)
    return result


def _listed(refusals: list[Refusal]) -> str:
    return ", ".join(
        f"{each.series.description or each.series.series_uid} ({each.reason})"
        for each in refusals
        if each.series
    )
