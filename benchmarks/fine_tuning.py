"""Fine-tunes on ten scans labelled by a shifted rule, and scores patients whom no model saw.

python -m benchmarks.fine_tuning SCANS SURFACE_LABELS OUT [OPTIONS OF TRAIN]
"""

import json
import sys
from pathlib import Path

import numpy as np

from pectus_tf.assessor import Assessor
from pectus_tf.commands.train import train
from pectus_tf.evaluation.metrics import figures, markdown_table
from pectus_tf.evaluation.outcomes import Outcome, attempt
from pectus_tf.evaluation.simulated import validation_cases
from pectus_tf.labels.corpus import labelled_scans, trained_on
from pectus_tf.labels.keypoints import chests_at
from pectus_tf.labels.markups import to_markups
from pectus_tf.measure.chest import KEYPOINTS, Chest
from pectus_tf.measure.level import funnel_weight
from pectus_tf.runtimes import SHIPPED
from pectus_tf.simulate.cases import Case

SHIFTS_UV_MM = {"CA": (0, 5), "RS": (-4, 0), "LS": (4, 0)}
"""To about the middle of the sternum and of the ribs."""
NORMAL_LEVEL_MM = 12
LABELLED, VARIANTS = 10, 6


def shifted(case: Case) -> Chest:
    normal = 1 - funnel_weight(case.chest.distances.indices.correction)
    chest = chests_at(case.surfaces, np.array([case.chest.z_mm + normal * NORMAL_LEVEL_MM]))[0]
    moves = {name: SHIFTS_UV_MM.get(name, (0, 0)) @ chest.axes_lps for name in KEYPOINTS}
    return Chest({name: chest.points_lps_mm[name] + move for name, move in moves.items()})


def main(scans: Path, surfaces: Path, out: Path) -> None:
    corpus, seen = labelled_scans(scans, surfaces), trained_on(SHIPPED)
    (labels := out / "labels").mkdir(parents=True, exist_ok=True)
    for scan in [scan for scan in corpus if scan.id in seen][::2][:LABELLED]:
        markups = json.loads(to_markups("", shifted(Case(*scan.read()))))["markups"]
        (labels / f"{scan.id}.mrk.json").write_text(json.dumps({"markups": markups}))
    arguments = [scans, "--labels", labels, "--out", out / "run", *sys.argv[4:]]
    train(list(map(str, arguments)), standalone_mode=False)
    pipelines = {
        "shipped": Assessor().pipeline,
        "fine-tuned": Assessor(out / "run/models").pipeline,
    }
    columns: dict[str, list[Outcome]] = {}
    unseen = [scan for scan in corpus if scan.id not in seen]
    for name, group, case in validation_cases(unseen, VARIANTS):
        chest = shifted(case)
        for model, pipeline in pipelines.items():
            results = (attempt(pipeline, case.volume, z_mm) for z_mm in (None, chest.z_mm))
            outcome = Outcome(name, group, chest, chest.distances, *results)
            columns.setdefault(f"{group}, {model}", []).append(outcome)
        true = case.chest
        results = (attempt(pipelines["shipped"], case.volume, z) for z in (None, true.z_mm))
        outcome = Outcome(name, group, true, true.distances, *results)
        columns.setdefault(f"{group}, shipped by its own rule", []).append(outcome)
    for group in dict.fromkeys(title.rpartition(", ")[0] for title in columns):
        own = {t: figures(o) for t, o in columns.items() if t.rpartition(", ")[0] == group}
        print(f"\n{markdown_table(own)}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))
