"""Same chest, same number: how far a change of acquisition moves the result.

And the reverse: whether a scan that cannot be measured is refused.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pectus_tf.evaluation.metrics import transposed
from pectus_tf.evaluation.outcomes import attempt
from pectus_tf.pipeline import Pipeline
from pectus_tf.result import Assessment, Refusal, Result
from pectus_tf.simulate.cases import Case
from pectus_tf.simulate.changes import CHANGES
from pectus_tf.simulate.faults import FAULTS
from pectus_tf.simulate.warp import Warp


class _Move(NamedTuple):
    haller_percent: float
    level_mm: float
    asymmetry_percent: float
    is_warned_about: bool


def stability(pipeline: Pipeline, cases: Iterable[Case]) -> dict[str, dict[str, str]]:
    """For each change and fault, its effect on the cases that are measured without it."""
    rng, tried = np.random.default_rng(0), 0
    moves: dict[str, list[_Move]] = {name: [] for name in CHANGES}
    spoilt: dict[str, list[Result]] = {name: [] for name in FAULTS}
    for case in cases:
        before = attempt(pipeline, case.volume)
        if not isinstance(before, Assessment) or not before.indices.haller:
            continue
        tried += 1
        for name, (fault, _) in FAULTS.items():
            spoilt[name].append(attempt(pipeline, fault(case, rng)))
        for name, change in CHANGES.items():
            volume, warp = change(case, rng)
            if isinstance(after := attempt(pipeline, volume), Assessment):
                moves[name].append(_move(before, after, warp, is_mirrored=name == "mirrored"))
    rows = {name: _change_row(each, tried) for name, each in moves.items()}
    rows |= {name: _fault_row(each, FAULTS[name][1]) for name, each in spoilt.items()}
    return transposed(rows)


def _move(before: Assessment, after: Assessment, warp: Warp, *, is_mirrored: bool) -> _Move:
    level_mm = warp.backward(np.array(after.keypoints_lps_mm["CA"]))[2]
    asymmetry = 100**2 / after.indices.asymmetry if is_mirrored else after.indices.asymmetry
    return _Move(
        100 * abs((after.indices.haller or np.inf) / (before.indices.haller or np.nan) - 1),
        abs(level_mm - before.level.z_mm),
        100 * abs(asymmetry / before.indices.asymmetry - 1),
        bool(after.warnings),
    )


def _change_row(moves: list[_Move], tried: int) -> dict[str, str]:
    row = {"Measured": f"{len(moves)} of {tried}"}
    if not moves:
        return row
    haller, level, asymmetry, warned = np.transpose(moves)
    return row | {
        "Warned about": f"{warned.sum():.0f}",
        "Haller, 95th percentile": f"{np.percentile(haller, 95):.1f} %",
        "Haller within 2 %": f"{np.sum(haller <= 2)}",
        "Level, 95th percentile": f"{np.percentile(level, 95):.1f} mm",
        "Level within 5 mm": f"{np.sum(level <= 5)}",
        "Asymmetry, 95th percentile": f"{np.percentile(asymmetry, 95):.1f} %",
    }


def _fault_row(results: list[Result], reasons: set[str]) -> dict[str, str]:
    measured = [result for result in results if isinstance(result, Assessment)]
    refused = [result for result in results if isinstance(result, Refusal)]
    return {
        "Measured": f"{len(measured)} of {len(results)}",
        "Warned about": f"{sum(bool(found.warnings) for found in measured)}",
        "Refused for its cause": f"{sum(refusal.reason in reasons for refusal in refused)}",
    }
