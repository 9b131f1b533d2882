"""Both presets, made tiny, from label files to their use."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from pectus_tf.labels.structures.cip import to_cip
from pectus_tf.labels.structures.files import write_boxes
from pectus_tf.runtimes import load_network
from pectus_tf.scans import write_nifti
from pectus_tf.simulate.acquisition import rasterise
from pectus_tf.simulate.phantom import Phantom
from pectus_tf.structure_settings import CHEST_STRUCTURES
from pectus_tf.structures import STRUCTURES
from pectus_tf.training.loop import WEIGHTS
from pectus_tf.training.structures.boxes import find_boxes
from pectus_tf.training.structures.config import read_structure_config
from pectus_tf.training.structures.fit import build
from tests.command_line import invoke

LABEL = "WholeHeartAxial"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two scans, one labelled in each format."""
    folder, scan = tmp_path_factory.mktemp("labelled"), rasterise(Phantom(), (5, 5, 6))
    boxes = {LABEL: scan.bounds_lps_mm.mean(0) + np.array([[-40, -60, 0], [70, 20, 0]])}
    for name in "ab":
        write_nifti(scan, folder / f"{name}.nii")
    write_boxes(boxes, folder / "a.json")
    (folder / "b.xml").write_bytes(to_cip(boxes, scan))
    return folder


def train(folder, run, preset, **changes):
    config = run.with_suffix(".json")
    config.write_text(json.dumps(asdict(read_structure_config(preset)) | changes))
    done = invoke("train", folder, "--labels", folder, "--config", config, "--out", run)
    assert done.exit_code == 0, done.output
    return read_structure_config(config)


FIT = {"batch": 2, "epochs": 1, "steps": 2, "learning_rate": 1e-3, "schedule": "plateau"}


def test_the_export_answers_as_the_network_and_supports_only_what_it_learnt(folder, tmp_path):
    run, view = tmp_path / "run", {"slices": 16, "rows": 8, "columns": 16, "voxel_mm": 25}
    config = train(folder, run, "structures", view=view, filters=[4, 4], cases_per_scan=2, fit=FIT)
    validation = run / CHEST_STRUCTURES / "validation.json"
    measured = json.loads(validation.read_text())
    assert [label for label, iou in measured["iou"].items() if iou is not None] == [LABEL]
    measured["iou"] |= {LABEL: 0.5, "LiverAxial": 0.49}
    validation.write_text(json.dumps(measured))
    assert invoke("export", tmp_path / "models", "--run", run).exit_code == 0
    exported = load_network(tmp_path / "models", CHEST_STRUCTURES, "litert")
    assert set(STRUCTURES) - set(exported.settings.unsupported) == {LABEL}
    hu = np.random.default_rng(0).uniform(-1000, 500, (1, *config.view.shape)).astype("f")
    expected = find_boxes(build(config, run / CHEST_STRUCTURES / WEIGHTS)(hu))
    for name, found in exported.run(hu).items():
        np.testing.assert_allclose(found, expected[name], atol=1e-3)


def test_the_papers_methods_train_and_are_compared(folder, tmp_path):
    small = {"size": 32, "stumps": 3, "negatives_per_scan": 5, "classifier": FIT, "regressor": FIT}
    train(folder, tmp_path / "run", "structures-paper", labels=[LABEL, "LiverAxial"], **small)
    done = invoke("evaluate", folder, "--labels", folder, "--paper", tmp_path / "run")
    assert "|  | locate | Paper's networks | Viola-Jones |" in done.stdout
    assert "LiverAxial" not in done.stdout
    # Only the scan that was held out is scored.
    assert done.stdout.count("1 of 1 | 1 of 1 |") >= 1
    refused = invoke("export", tmp_path / "models", "--run", tmp_path / "run")
    assert (refused.exit_code, "only `evaluate`" in refused.stderr) == (2, True)
