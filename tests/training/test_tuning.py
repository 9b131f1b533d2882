import json
import re
from dataclasses import replace

import numpy as np
import pytest

from pectus_tf import Assessor
from pectus_tf.labels.corrections import scan_id
from pectus_tf.labels.keypoints import chests_at
from pectus_tf.labels.slice_folders import sliced_scans
from pectus_tf.runtimes import SHIPPED, latest_version
from pectus_tf.scans import read_scan
from pectus_tf.settings import AXIAL, SAGITTAL
from pectus_tf.simulate.phantom import Phantom
from pectus_tf.training.rehearsal import Rehearsal
from pectus_tf.training.rule import Rule
from pectus_tf.training.tracing import POINTS, Trace
from pectus_tf.training.tuning_plan import tuning_config
from tests.command_line import invoke
from tests.hospital import names_a_patient

pytest_plugins = ["tests.hospital"]

OUTER_RIBS = {"RS": (-6, 0, 0), "LS": (6, 0, 0)}
BRIEF = """
data = {cases_per_scan = 4, slices_per_case = 4}
axial.fit = {epochs = 1, steps = 40, batch = 4, learning_rate = 1e-3}
"""


def test_the_models_follow_a_shifted_rule_on_a_patient_they_never_saw(hospital, pipeline, tmp_path):
    labels, run = hospital.labelled(tmp_path / "labels", **OUTER_RIBS), tmp_path / "run"
    (config := tmp_path / "brief.toml").write_text(BRIEF)
    arguments = [hospital.scans, "--labels", labels, "--out", run, "--config", config]
    result = invoke("train", *arguments, "--only", AXIAL)
    assert result.exit_code == 0, result.output
    before, after = re.search(r"TCD at.*\((.*)\) mm.*\((.*)\) mm", result.stdout).groups()
    assert float(before) == pytest.approx(-12, abs=3) and abs(float(after)) < 5

    held_out = json.loads((run / "split.json").read_text())["validation"]
    path = next(p for p in hospital.scans.iterdir() if scan_id(read_scan(p)) in held_out)
    tuned = Assessor(run / "models")
    found = tuned.assess(path)
    assert found.distances.tcd_mm > Assessor().assess(path).distances.tcd_mm + 7
    shipped = {model: int(latest_version(SHIPPED, model).name) for model in (SAGITTAL, AXIAL)}
    assert found.models == shipped | {AXIAL: shipped[AXIAL] + 1}
    assert not found.intervals, "the starting models' intervals do not hold for others"
    deep = Phantom(funnel_mm=72)
    apd_mm = [each.assess(deep, 0).distances.apd_mm for each in (pipeline, tuned.pipeline)]
    assert apd_mm[1] == pytest.approx(apd_mm[0], abs=3)
    texts = [p.read_text("utf-8") for p in run.rglob("*") if p.suffix in (".json", ".md", ".csv")]
    assert not names_a_patient(" ".join([*texts, *(p.name for p in run.rglob("*"))]))
    assert not (run / "pool").exists()


def test_a_rehearsal_carries_the_rule_to_what_one_slice_does_not_show(hospital, pipeline, tmp_path):
    scans = sliced_scans(hospital.scans, hospital.labelled(tmp_path, **OUTER_RIBS))
    traces = [Trace.of(pipeline, scan.source.read(), scan.chests) for scan in scans]
    rule, config = Rule.of(scans, traces), tuning_config(SHIPPED)
    offsets_mm = dict(zip(POINTS, rule.offsets_uv_mm, strict=True))
    found_mm = offsets_mm["RS"][0], offsets_mm["LS"][0], offsets_mm["CP"][1]
    assert found_mm == pytest.approx((-6, 6, 0), abs=2)
    assert rule.level_mm[0] == 0, "no label is of a normal chest"

    rough = traces[0].surfaces([rule.applied(scans[0].level, -1)])
    true = Phantom(width_mm=235, funnel_mm=44).surfaces
    for own, truth in zip(*(chests_at(s, np.array([0.0, 50])) for s in (rough, true)), strict=True):
        assert vars(own.distances) == pytest.approx(vars(truth.distances), abs=4)

    raised = Rehearsal(pipeline, replace(rule, level_mm=(12, 0)), config, SAGITTAL)
    kept = replace(raised, rule=replace(rule, level_mm=(0, 0)))
    moved, plain = (
        np.array([points for *_, points in each.of_phantoms(3, np.random.default_rng(1))])
        for each in (raised, kept)
    )
    shifts_mm = dict(zip(config.sagittal.points, np.fmax.reduce(moved - plain)[:, 2], strict=True))
    assert shifts_mm["sternal_body_end"] == pytest.approx(12), "normal chests are measured there"

    rehearsal = Rehearsal(pipeline, rule, config, AXIAL)
    samples = rehearsal.of_scan(scans[0], traces[0], np.random.default_rng(0))
    z_mm = np.array([points[0, 2] for *_, points in samples])
    assert np.isnan(z_mm).any() and np.nanmax(z_mm) > 70 and np.nanmin(z_mm) < -40
