"""Measures the scans of a study, on all cores."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from pectus_tf.evaluation.outcomes import attempt
from pectus_tf.evaluation.study import Study
from pectus_tf.job import Job, failure
from pectus_tf.labels.corpus import trained_on
from pectus_tf.labels.corrections import scan_id
from pectus_tf.measure.chest import Chest
from pectus_tf.result import Result
from pectus_tf.runtimes import SHIPPED
from pectus_tf.scans import Source
from pectus_tf.scans.cores import core_count
from pectus_tf.workers import Workers, died, loaded

Task = tuple[Source, Chest | None]
"""A scan, and its labelled keypoints if it has any."""
Measured = tuple[Result, Result | None, str]
"""The automatic result, the one at a given level, and the scan's id."""


def measured(study: Study, model: Path | None, workers: int | None = None) -> Study:
    """The study with its results, and without the patients whom the models were trained on."""
    job = Job(model=model)
    job.load()
    tasks = [(s, case.readings["reference"].chest) for case in study.cases for s in case.sources]
    with Workers(min(workers or core_count(), len(tasks) or 1)) as pool:
        answers = pool.map(partial(_measure, job), tasks, _lost)
        found = iter(list(tqdm(answers, total=len(tasks), unit="scan", disable=None)))
    cases, seen_patients, seen_scans = [], set(), trained_on(model or SHIPPED)
    for case in study.cases:
        results, at_level, keys = zip(*(next(found) for _ in case.sources), strict=True)
        cases.append(replace(case, results=results, at_level=at_level[0]))
        if not seen_scans.isdisjoint(keys):
            seen_patients.add(case.patient)
    seen = [case for case in cases if case.patient in seen_patients]
    return replace(study, cases=cases).without(seen, "The models were trained on this patient")


def _lost(task: Task) -> Measured:
    return died(task[0].name), None, ""


def _measure(job: Job, task: Task) -> Measured:
    (source, chest), assessor = task, loaded(job)
    try:
        result, scan = assessor.assess_source(source)
        if scan is None:
            return result, None, ""
        at_level = attempt(assessor.pipeline, scan, chest.z_mm) if chest else None
        return result, at_level, scan_id(scan)
    except Exception as error:
        return failure(source, error), None, ""
