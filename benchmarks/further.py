"""The error of the further indices on phantoms, as the table of docs/reports.md.

    python -m benchmarks.further [--count 100] [--model DIR]

The truth comes from each phantom's formulas on a fine grid, and not from keypoints, so the errors
include that of describing a wall by a few points.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice

import numpy as np
from scipy import ndimage

from benchmarks.timing import row, table
from pectus_tf import Assessor, RefusedError
from pectus_tf.labels.keypoints import chests_at, cut
from pectus_tf.labels.surfaces import HEIGHTS
from pectus_tf.lung_volume import measure_lungs
from pectus_tf.lungs import LUNG_EDGE_HU
from pectus_tf.measure.further import chest_of
from pectus_tf.measure.level import FUNNEL_CORRECTION, NORMAL_CORRECTION
from pectus_tf.reports.wording import LANDMARKS
from pectus_tf.result import Assessment
from pectus_tf.simulate.acquisition import Acquired, voxel_grid
from pectus_tf.simulate.cases import Case, phantom_cases
from pectus_tf.simulate.warp import Affine, Warp
from pectus_tf.sweep import sweep_sternum

SEED = 606
ROWS = {
    "edge_haller": ("Haller from the deepest edge", "%"),
    "roll_deg": ("Roll", "°"),
    "torsion_deg": ("Sternal torsion", "°"),
    "depth_mm": ("Depth", "mm"),
    "length_mm": ("Length", "mm"),
    "volume_ml": ("Volume", "%"),
    "offset_mm": ("Offset of the deepest point", "mm"),
    **{
        f"{index} {name}": (f"{index.capitalize()} at level {LANDMARKS[name][0]}", "%")
        for index in ("haller", "asymmetry")
        for name in HEIGHTS
    },
    "lungs_ml": ("Lung volume", "%"),
}


def true_values(case: Case) -> dict[str, float | None]:
    """Of an upright phantom, whose spine's front is the z axis and whose front is -y."""
    surfaces, chest = case.surfaces, case.chest
    right, _, left = sternum = cut(surfaces.sternum, np.array([chest.z_mm]))[0]
    least_mm = -sternum[:, 1].max()
    values = {
        "edge_haller": chest.distances.tcd_mm / least_mm if least_mm > 0 else None,
        "torsion_deg": np.degrees(np.arctan2(right[1] - left[1], left[0] - right[0])),
        "lungs_ml": _lungs_ml(case),
    }
    for name, at in zip(HEIGHTS, chests_at(surfaces, surfaces.landmarks[:, 2]), strict=True):
        values |= {f"{index} {name}": x for index, x in asdict(at.distances.indices).items()}
    return values | (
        _hollow(case) if chest.distances.indices.correction >= FUNNEL_CORRECTION else {}
    )


def _hollow(case: Case) -> dict[str, float]:
    z_mm = np.arange(*case.surfaces.spine[[0, -1], 0, 2], 1.0)
    chests, walls = chests_at(case.surfaces, z_mm), cut(case.surfaces.wall, z_mm)
    runs, _ = ndimage.label([c.distances.indices.correction > NORMAL_CORRECTION for c in chests])
    at = np.abs(z_mm - case.chest.z_mm).argmin()
    within = np.flatnonzero(runs == runs[at])
    areas_mm2, floors_x_mm = {}, {}
    for k in within:
        rim = np.array([chests[k].points_lps_mm[name] for name in ("RA", "LA")])
        front = walls[k][(walls[k][:, 1] < -10) | (np.abs(walls[k][:, 0]) < 15)]
        x = np.linspace(*rim[:, 0], 400)
        y = np.interp(x, *front[front[:, 0].argsort(), :2].T)
        areas_mm2[k] = np.trapezoid(np.maximum(y - np.interp(x, *rim.T[:2]), 0), x)
        floors_x_mm[k] = x[y.argmax()]
    return {
        "depth_mm": case.chest.distances.vcd_mm - case.chest.distances.apd_mm,
        "length_mm": len(within),
        "volume_ml": sum(areas_mm2.values()) / 1000,
        "offset_mm": floors_x_mm[at],
    }


def _lungs_ml(case: Case) -> float:
    """The air within the rib cage, by the phantom's own wall."""
    spacing_mm, phantom = np.array([3.0, 3.0, 7.0]), case.volume
    planes, _ = voxel_grid(phantom.bounds_lps_mm, spacing_mm)
    inside = (plane[phantom._beyond_wall(*np.moveaxis(plane, -1, 0)) < 0] for plane in planes)
    return sum((phantom.hu_at(at) < LUNG_EDGE_HU).sum() for at in inside) * spacing_mm.prod() / 1000


def found_values(found: Assessment) -> dict[str, float | None]:
    values = asdict(found.further)
    values |= values["depression"] or {}
    if values.get("is_open_ended"):
        values |= {"length_mm": None, "volume_ml": None}
    for name, at in values["standard_levels"].items():
        values |= {f"{index} {name}": value for index, value in at.items()}
    return values


def pairs(assessor: Assessor, count: int) -> Iterator[tuple[dict, dict]]:
    """The found and the true values of each phantom. A refused one has found none."""
    rng = np.random.default_rng(SEED)
    for case in islice(phantom_cases(rng), count):
        roll_deg, origin = rng.uniform(-15, 15), np.zeros(3)
        rolled = case.warped(Warp((Affine.rolling(roll_deg, origin, origin),))).volume
        volume = Acquired(rolled, rolled.bounds_lps_mm, noise_hu=rng.uniform(0, 25))
        true = true_values(case) | {"roll_deg": roll_deg}
        try:
            found, _ = sweep_sternum(assessor.pipeline, volume, assessor.assess_volume(volume))
        except RefusedError:
            yield {}, true
            continue
        lungs = measure_lungs(volume, chest_of(found))
        yield found_values(found) | {"lungs_ml": lungs.volume_ml}, true


def print_errors(measured: list[tuple[dict, dict]]) -> None:
    errors = defaultdict(list)
    for found, true in measured:
        for key, (_, unit) in ROWS.items():
            if true.get(key) is not None:
                error = np.nan if found.get(key) is None else found[key] - true[key]
                # Counted away from zero, so that a bias to the left and right cannot cancel.
                away = error if true[key] >= 0 else -error
                errors[key].append(100 * error / true[key] if unit == "%" else away)
    table("Index", "Phantoms with a value", "Bias", "Mean error", "95th percentile")
    for key, (name, unit) in ROWS.items():
        known = np.array([error for error in errors[key] if np.isfinite(error)])
        sizes, unit = np.abs(known), unit if unit == "°" else f" {unit}"
        figures = known.mean(), sizes.mean(), np.percentile(sizes, 95)
        cells = [f"{x:{sign}z.1f}{unit}" for x, sign in zip(figures, ("+", "", ""), strict=True)]
        row(name, f"{len(known)} of {len(errors[key])}", *cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    print_errors(list(pairs(Assessor(arguments.model), arguments.count)))
