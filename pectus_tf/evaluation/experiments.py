"""The experiments of Silva 2022: variants of a config, compared by cross-validation."""

import csv
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy.stats import wilcoxon

from pectus_tf.blocks import AxialBlock, SagittalBlock
from pectus_tf.evaluation.metrics import transposed
from pectus_tf.evaluation.outcomes import attempt
from pectus_tf.evaluation.simulated import FUNNEL, validation_cases
from pectus_tf.labels.corpus import LabelledScan
from pectus_tf.measure.chest import KEYPOINTS
from pectus_tf.pipeline import Pipeline
from pectus_tf.result import Assessment, InputError
from pectus_tf.settings import AXIAL, SAGITTAL, Strict
from pectus_tf.training.config import Config, overlaid, read_tables, validated
from pectus_tf.training.folds import Fold, TrainedNetwork

FOLDS = 5
VARIANTS_PER_PATIENT = 16
Errors = dict[str, np.ndarray]
"""For each patient, the error of each view or scan. NaN stands for a refused scan."""


@dataclass(frozen=True)
class Experiment(Strict):
    """Each variant holds the settings that differ from the base config."""

    format: Literal[1]
    score: Literal["level", "keypoints", "haller"]
    variants: dict[str, dict[str, Any]]

    @classmethod
    def read(cls, source: str) -> "Experiment":
        name = source if source.endswith(".toml") else f"experiments/{source}"
        return validated(cls, read_tables(name), source)

    def configs(self, base: Config, only: Collection[str] = ()) -> dict[str, Config]:
        if unknown := set(only) - set(self.variants):
            raise InputError(f"{min(unknown)} is not one of: {', '.join(self.variants)}.")
        return {
            name: validated(Config, overlaid(base, changes), f"The variant {name}")
            for name, changes in self.variants.items()
            if name in only or not only
        }


def cross_validate(
    score: str, config: Config, scans: list[LabelledScan], out: Path, cache: Path
) -> Errors:
    """Every patient is scored once, by networks that never saw that patient."""
    patients = list(dict.fromkeys(scan.patient for scan in scans))
    if len(patients) < FOLDS:
        raise InputError(f"{FOLDS} folds need at least {FOLDS} patients, not {len(patients)}.")
    errors: dict[str, list[np.ndarray]] = defaultdict(list)
    for number in range(FOLDS):
        held_out = [scan for scan in scans if scan.patient in patients[number::FOLDS]]
        training = [scan for scan in scans if scan not in held_out]
        fold = Fold(config, training, held_out, out / "networks", cache)
        for scan, each in zip(held_out, SCORES[score][1](fold), strict=True):
            errors[scan.patient].append(each)
    return {patient: np.concatenate(errors[patient]) for patient in patients}


def comparison(score: str, errors: dict[str, Errors]) -> dict[str, dict[str, str]]:
    """Views of one patient are not independent, so the test pairs each patient's mean."""
    first = next(iter(errors))
    means = {
        name: np.array([np.nanmean(e) for e in each.values()]) for name, each in errors.items()
    }
    rows = {}
    for name, each in errors.items():
        every, gain = np.concatenate(list(each.values())), means[first] - means[name]
        rows[name] = row = {
            SCORES[score][0]: f"{np.nanmean(every):.2f} ± {np.nanstd(every):.2f}",
            "Median": f"{np.nanmedian(every):.2f}",
            "Scored": f"{np.isfinite(every).sum()} of {len(every)}",
        }
        if name != first:
            p = wilcoxon(gain, nan_policy="omit").pvalue if np.any(np.abs(gain) > 0) else 1
            row["Patients better than the first"] = f"{np.sum(gain > 0)} of {len(gain)}"
            row["Wilcoxon p"] = f"{p:.2g}"
    return transposed(rows)


def write_errors(errors: dict[str, Errors], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["patient_number", *errors])
        for number, parts in enumerate(zip(*(e.values() for e in errors.values()), strict=True)):
            rows.writerow([number + 1, *(f"{np.nanmean(part):.4f}" for part in parts)])


def _level_errors(fold: Fold) -> Iterator[np.ndarray]:
    level = fold.config.sagittal.points.index("level")
    for misses_mm in fold.misses_mm(SAGITTAL):
        mm = np.abs(misses_mm[:, level, 1])
        yield mm[np.isfinite(mm)]


def _keypoint_errors(fold: Fold) -> Iterator[np.ndarray]:
    rows = [fold.config.axial.points.index(name) for name in KEYPOINTS]
    for misses_mm in fold.misses_mm(AXIAL):
        mm = np.linalg.norm(misses_mm[:, rows], axis=2).mean(1)
        yield mm[np.isfinite(mm)]


def _haller_errors(fold: Fold) -> Iterator[np.ndarray]:
    """Only in funnels, which is all that the paper measured."""
    sagittal, axial = (TrainedNetwork(fold.network(m), fold.config, m) for m in (SAGITTAL, AXIAL))
    pipeline = Pipeline(SagittalBlock(sagittal), AxialBlock(axial))
    for scan in fold.held_out:
        cases = validation_cases([scan], VARIANTS_PER_PATIENT)
        pairs = [
            (attempt(pipeline, case.volume), case.chest.distances.indices.haller)
            for _, group, case in cases
            if group == FUNNEL
        ]
        ratios = [
            found.indices.haller / true
            if isinstance(found, Assessment) and found.indices.haller and true
            else np.nan
            for found, true in pairs
        ]
        yield 100 * np.abs(np.array(ratios) - 1)


SCORES: dict[str, tuple[str, Callable[[Fold], Iterator[np.ndarray]]]] = {
    "level": ("Level error, mm", _level_errors),
    "keypoints": ("MKDE, mm", _keypoint_errors),
    "haller": ("Haller error, %", _haller_errors),
}
"""Each score's heading, and its errors for each held-out scan."""
