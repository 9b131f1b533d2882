"""Agreement with the reference (Silva 2022, IV-B and IV-E), with ICC and the thresholds."""

from collections import defaultdict
from typing import Literal

import numpy as np

from pectus_tf.evaluation import cells
from pectus_tf.evaluation.agreement import LEAST_PAIRS, Pairs, icc, kappa
from pectus_tf.evaluation.cells import UNDEFINED
from pectus_tf.evaluation.study import Case, Role
from pectus_tf.measure.chest import KEYPOINTS
from pectus_tf.reports.wording import INDICES
from pectus_tf.result import THRESHOLDS, Assessment

Who = Role | Literal["automatic"]
Column = dict[str, str]
Table = dict[str, Column]


def pairs_of(cases: list[Case], who: Who, index: str) -> Pairs | None:
    values = np.array([[c.value(who, index), c.value("reference", index)] for c in cases])
    values = values[np.isfinite(values).all(1)]
    return Pairs(*values.T) if len(values) >= LEAST_PAIRS else None


def agreement(cases: list[Case]) -> Table:
    """Table II of the paper."""
    table = {}
    for key, index in INDICES.items():
        given = [case for case in cases if not np.isnan(case.value("reference", key))]
        found = [case for case in given if case.measured]
        finite = [
            c for c in found if np.isfinite(c.value("automatic", key) + c.value("reference", key))
        ]
        column = {"With a reference": str(len(given)), "Not measured": str(len(given) - len(found))}
        if len(finite) < len(found):
            column["APD not positive"] = str(len(found) - len(finite))
        if finite:
            truths = np.array([case.value("reference", key) for case in finite])
            errors = np.abs([case.value("automatic", key) for case in finite] - truths)
            column["Mean absolute error"] = cells.number(key, errors.mean(), more=1)
            # Near 0, as in a normal chest, a relative error of the correction index has no bound.
            is_bounded = key != "correction" or truths.min() > THRESHOLDS[key][0]
            relative = f"{100 * np.mean(errors / truths):.2f} %" if is_bounded else UNDEFINED
            column["Mean relative error"] = relative
        if pairs := pairs_of(cases, "automatic", key):
            slope, intercept, r = pairs.regression
            column |= {
                "Automatic, mean ± SD [range]": cells.described(key, pairs.found),
                "Reference, mean ± SD [range]": cells.described(key, pairs.reference),
                "Pearson's r": cells.fixed(r, 3),
                "Slope": cells.fixed(slope, 3),
                "Intercept": cells.number(key, intercept),
                "Paired t-test, p": cells.p_value(pairs.t_test_p),
                **bland_altman(key, pairs),
            }
        if held := [
            _holds(c, key) for c in found if len(c.results) == 1 and key in c.measured[0].intervals
        ]:
            column["Reference within the product's interval"] = f"{sum(held)} of {len(held)}"
        if given:
            table[index.name] = column
    return table


def is_beyond(index: str, value: float, threshold: float) -> bool:
    """As the report words it: 10 % is still normal, and the others count from their value."""
    return value >= threshold if threshold == THRESHOLDS[index][-1] else value > threshold


def thresholds(cases: list[Case]) -> Table:
    table = {}
    for key, index in INDICES.items():
        given = [case for case in cases if not np.isnan(case.value("reference", key))]
        for at in THRESHOLDS[key] if given else ():
            counts, lost, flagged = np.zeros((2, 2), int), [0, 0], 0
            for case in given:
                true = int(is_beyond(key, case.value("reference", key), at))
                if not case.measured:
                    lost[true] += 1
                    continue
                found = int(is_beyond(key, case.value("automatic", key), at))
                counts[true, found] += 1
                doubts = any(r.warnings or at in r.thresholds_spanned(key) for r in case.measured)
                flagged += found != true and doubts
            (neither, added), (missed, both) = counts.tolist()
            table[f"{index.name.split()[0]} {at:g}{index.unit}"] = {
                "Both above": str(both),
                "Both below": str(neither),
                "Only the reference above": str(missed),
                "Only the product above": str(added),
                "Disagreements with a warning or an interval across it": str(flagged),
                "Not measured, reference above / below": f"{lost[1]} / {lost[0]}",
                "Same side, of the measured": cells.share(both + neither, counts.sum()),
                "Same side, of all": cells.share(both + neither, len(given)),
                "Sensitivity": cells.share(both, both + missed),
                "Specificity": cells.share(neither, neither + added),
                "Cohen's kappa": cells.fixed(kappa(counts), 2) if counts.any() else UNDEFINED,
            }
    return table


def keypoints(cases: list[Case]) -> Table:
    """The level's KDE, and eq. 7 in the labelled plane."""
    errors_mm: dict[str, list[float]] = defaultdict(list)
    labelled = [(case, chest) for case in cases if (chest := case.readings["reference"].chest)]
    for case, chest in labelled:
        errors_mm["Level, KDE"] += [abs(found.level.z_mm - chest.z_mm) for found in case.measured]
        if isinstance(case.at_level, Assessment):
            found = case.at_level.keypoints_lps_mm
            kde_mm = {
                n: float(np.linalg.norm(found[n] - chest.points_lps_mm[n])) for n in KEYPOINTS
            }
            for name, mm in {"MKDE": float(np.mean([*kde_mm.values()])), **kde_mm}.items():
                errors_mm[name].append(mm)
    table: Table = defaultdict(dict)
    for name, all_mm in errors_mm.items():
        table["Measured"][name] = f"{len(all_mm)} of {len(labelled)}"
        if all_mm:
            sd = float(np.std(all_mm, ddof=1)) if len(all_mm) > 1 else np.nan
            table["Mean ± SD, mm"][name] = f"{np.mean(all_mm):.2f} ± {cells.fixed(sd, 2)}"
            table["Median, mm"][name] = f"{np.median(all_mm):.2f}"
            table["Worst, mm"][name] = f"{max(all_mm):.1f}"
    return dict(table)


def bland_altman(key: str, pairs: Pairs) -> Column:
    value, (low, high) = icc(np.column_stack([pairs.found, pairs.reference]))
    bias = (pairs.bias + side * pairs.bias_margin for side in (-1, 1))
    return {
        "Bias (95 % CI)": f"{cells.number(key, pairs.bias)} ({cells.span(key, *bias)})",
        "Limits of agreement (95 % CI of each)": (
            f"{cells.span(key, *pairs.limits)} (± {cells.number(key, pairs.limit_margin)})"
        ),
        "ICC (95 % CI)": "{} ({} to {})".format(*(cells.fixed(v, 3) for v in (value, low, high))),
    }


def _holds(case: Case, key: str) -> bool:
    return case.measured[0].interval_holds(key, case.value("reference", key))
