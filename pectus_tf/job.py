"""What to do with each scan, alike for one scan, a cohort, a cluster and the service."""

import logging
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pectus_tf.assessor import Assessor
from pectus_tf.labels.edits import must_stay
from pectus_tf.reports.text import summary
from pectus_tf.result import Assessment, CodedError, Refusal, RefusedError, Result, to_json
from pectus_tf.scans import MapFiles, Scan, Source, find_scans

if TYPE_CHECKING:
    from pydicom import Dataset


@dataclass(frozen=True)
class Job:
    """The user's options. They are pickled to workers, so their paths are absolute.

    A cohort reuses a result only under the same `repr` of every field but `out`, and the same
    content of every file that a field names as a Path.
    """

    model: Path | None = None
    runtime: str = "litert"
    server: str | None = None
    level_z_mm: float | None = None
    series_uid: str | None = None
    orientation: str | None = None
    identify: bool = False
    out: Path | None = None
    reports: tuple[str, ...] = ()
    further: bool = False
    dicom: bool = False
    corrections: Path | None = None

    def find(self, path: str, map_files: MapFiles = map) -> list[Source]:
        return find_scans(
            path, series_uid=self.series_uid, orientation=self.orientation, map_files=map_files
        )

    def load(self) -> Assessor:
        return Assessor(self.model, self.runtime, server=self.server)


@dataclass(frozen=True)
class Outcome:
    """A result as the user may see it: its JSON fields, its summary, and the files it wrote."""

    fields: Mapping[str, Any]
    summary: str
    files: tuple[Path, ...] = ()

    @classmethod
    def of(cls, result: Result, job: Job, files: tuple[Path, ...] = ()) -> "Outcome":
        return cls(result.to_dict(job.identify), summary(result, job.identify), files)

    @property
    def status(self) -> str:
        return self.fields["status"]


def measure(source: Source, job: Job, assessor: Assessor) -> Outcome:
    """Measures one source and writes its files. It raises only if `out` cannot be written."""
    files: Mapping[str, bytes] = {}
    try:
        if job.reports or job.dicom or job.further or job.corrections:
            result, scan = assess(source, job, assessor)
        else:
            result, scan = assessor.result_of(source, job.level_z_mm), None
        if job.out and (job.reports or job.dicom):
            result, files = _reported(source, result, scan, job, assessor)
        elif job.further and scan and isinstance(result, Assessment):
            from pectus_tf.sweep import sweep_sternum

            result, _ = sweep_sternum(assessor.pipeline, scan, result)
        to_json(result)  # Raises for a value that is not a number.
    except Exception as error:
        result, files = failure(source, error), {}
    return deliver(source, result, job, files)


def assess(source: Source, job: Job, assessor: Assessor) -> tuple[Result, Scan | None]:
    """The networks' result, or the one from the job's corrections."""
    result, scan = assessor.assess_source(source, job.level_z_mm)
    if job.corrections and scan:
        from pectus_tf.correcting import corrected
        from pectus_tf.labels.slices import read_corrections

        result = corrected(assessor.pipeline, scan, result, read_corrections(job.corrections))
    return result, scan


def deliver(
    source: Source, result: Result, job: Job, files: Mapping[str, bytes] | None = None
) -> Outcome:
    """Writes the result's JSON. A cohort also calls it for a scan that no worker could finish."""
    if job.out is None:
        return Outcome.of(result, job)
    own = {f"{file_stem(source)}.json": f"{to_json(result, job.identify)}\n".encode()}
    return Outcome.of(result, job, write_files(job.out, {**own, **(files or {})}))


def _reported(
    source: Source, result: Result, scan: Scan | None, job: Job, assessor: Assessor
) -> tuple[Result, dict[str, bytes]]:
    """The result with its further indices, and the files that show it."""
    from pectus_tf.reports.files import report_files
    from pectus_tf.reports.report import Report

    if scan is None and len(source.candidates) > 1:
        # Every series was refused, and the message speaks of the best one.
        with suppress(RefusedError):
            scan = source.candidates[0].read()
    report = Report.of(assessor.pipeline, result, scan, job.identify)
    files = report_files(report, file_stem(source), job.reports)
    if job.dicom and result.status == "ok" and result.series and result.series.study_uid:
        from pectus_tf.reports.dicom import dicom_files

        files |= dicom_files(report, headers(source, result), assessor.identity, file_stem(source))
    return report.result, files


def headers(source: Source, result: Result) -> "list[Dataset]":
    """Those of the series that was measured."""
    return next(each for each in source.candidates if each.series == result.series).headers()


def failure(source: Source, error: Exception) -> Refusal:
    """One scan's fault must not end a run of thousands."""
    if isinstance(error, CodedError):
        reason, message = error.reason, error.message
    else:
        logging.getLogger(__name__).debug("%s failed", source.name, exc_info=error)
        reason = "out_of_memory" if isinstance(error, MemoryError) else "internal_error"
        message = f"{source.name} could not be measured: {type(error).__name__}: {error}"
    series = source.candidates[0].series
    return Refusal(source.name, reason, message, "failed", series, source.patient)


def file_stem(source: Source) -> str:
    """The name that a scan's files share. The key keeps equal names in different folders apart."""
    name = re.sub(r"(\.(nii|hdr|img|dcm|zip|gz))+$", "", Path(source.name).name, flags=re.I)
    return f"{re.sub(r'[^A-Za-z0-9_]+', '-', name)[:60].strip('-') or 'scan'}-{source.key}"


def write_files(out: Path, files: Mapping[str, bytes]) -> tuple[Path, ...]:
    """Label files that someone has edited in place stay as they are."""
    written = []
    for name, content in files.items():
        path = out / name
        if must_stay(path):
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
        written.append(path)
    return tuple(written)


def write_whole(path: Path, content: bytes) -> None:
    """A kill leaves the old file or the new one, never half of either."""
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
