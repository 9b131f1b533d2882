"""The figures of a set of outcomes. Refused scans are counted; errors are those of the rest."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from pectus_tf.evaluation.outcomes import Outcome
from pectus_tf.result import Assessment, Result

Measured = list[tuple[Assessment, Outcome]]


def index_error(found: Assessment, outcome: Outcome, index: str) -> float:
    """Points for the correction index; percent of the truth for the others."""
    value, true = getattr(found.indices, index), getattr(outcome.true.indices, index)
    if value is None or true is None:
        return 0 if value is true else 100
    return abs(value - true) * (1 if index == "correction" else 100 / true)


def figures(outcomes: Sequence[Outcome]) -> dict[str, str]:
    automatic = _measured([o.automatic for o in outcomes], outcomes)
    at_level = _measured([o.at_level for o in outcomes], outcomes)
    clean = [(found, o) for found, o in automatic if not found.warnings]
    rows = {
        "Scans": str(len(outcomes)),
        "Refused": str(len(outcomes) - len(automatic)),
        "Warned about": str(len(automatic) - len(clean)),
    }
    if not automatic or not at_level:
        return rows
    level_mm = [abs(found.level.z_mm - o.true_chest.z_mm) for found, o in automatic]
    rows |= _index_rows(automatic, "")
    rows["Haller, slope up to 10"] = _slope(automatic)
    if clean:
        worst = [index_error(*pair, "haller") for pair in clean]
        rows["Haller, worst without a warning"] = f"{max(worst):.1f} %"
        rows["Haller, over 8 % without a warning"] = f"{sum(e > 8 for e in worst)} of {len(worst)}"
    rows["Level, median error"] = f"{np.median(level_mm):.1f} mm"
    rows["Level, within 5 mm"] = f"{sum(mm <= 5 for mm in level_mm)} of {len(level_mm)}"
    for index in ("haller", "correction", "asymmetry"):
        if held := [_covers(*pair, index) for pair in automatic if index in pair[0].intervals]:
            rows[f"{index.capitalize()}, truth in the interval"] = f"{sum(held)} of {len(held)}"
    rows["Refused at the true level"] = str(len(outcomes) - len(at_level))
    rows |= _index_rows(at_level, " at the true level")
    for key in asdict(outcomes[0].true):
        errors = np.array([getattr(f.distances, key) - getattr(o.true, key) for f, o in at_level])
        text = f"{np.abs(errors).mean():.2f} ({errors.mean():+.2f}) mm"
        rows[f"{key[:-3].upper()} at the true level, error (bias)"] = text
    kde_mm = [
        np.linalg.norm(point - o.true_chest.points_lps_mm[name])
        for found, o in at_level
        for name, point in found.keypoints_lps_mm.items()
    ]
    return rows | {"MKDE at the true level": f"{np.mean(kde_mm):.1f} mm"}


def markdown_table(columns: dict[str, dict[str, str]]) -> str:
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    rows += [[name, *(column.get(name, "") for column in columns.values())] for name in names]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def transposed(rows: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    """The columns of a table that was made row by row."""
    titles = dict.fromkeys(title for row in rows.values() for title in row)
    return {
        title: {name: row[title] for name, row in rows.items() if title in row} for title in titles
    }


def by_group(outcomes: Sequence[Outcome]) -> dict[str, dict[str, str]]:
    groups = sorted({outcome.group for outcome in outcomes})
    columns = {group: figures([o for o in outcomes if o.group == group]) for group in groups}
    return columns | ({"all": figures(outcomes)} if len(groups) > 1 else {})


def _measured(results: list[Result], outcomes: Sequence[Outcome]) -> Measured:
    return [(r, o) for r, o in zip(results, outcomes, strict=True) if isinstance(r, Assessment)]


def _index_rows(pairs: Measured, where: str) -> dict[str, str]:
    return {
        f"{index.capitalize()}{where}, mean error": (
            f"{np.mean([index_error(*pair, index) for pair in pairs]):.2f} {unit}"
        )
        for index, unit in (("haller", "%"), ("correction", "points"), ("asymmetry", "%"))
    }


def _slope(pairs: Measured) -> str:
    hallers = [(o.true.indices.haller, found.indices.haller) for found, o in pairs]
    kept = np.array([(true, found) for true, found in hallers if true and found and true <= 10])
    if len(np.unique(kept, axis=0)) < 3:
        return ""
    return f"{np.polyfit(kept[:, 0], kept[:, 1], 1)[0]:.3f}"


def _covers(found: Assessment, outcome: Outcome, index: str) -> bool:
    true = getattr(outcome.true.indices, index)
    return found.interval_holds(index, np.inf if true is None else true)
