import math

import keras
import numpy as np
import pytest
import tensorflow as tf

from pectus_tf.evaluation.experiments import Experiment, comparison
from pectus_tf.labels.surface_files import write_surfaces
from pectus_tf.result import InputError
from pectus_tf.simulate.acquisition import rasterise
from pectus_tf.simulate.phantom import Phantom
from pectus_tf.training.config import Config, overlaid, read_config, validated
from pectus_tf.training.fit import build
from pectus_tf.training.heatmaps import find_peaks, targets
from pectus_tf.training.losses import loss_of
from tests import forms
from tests.command_line import invoke
from tests.conftest import ROOT

NAMES = sorted(path.stem for path in (ROOT / "configs" / "experiments").glob("*.toml"))
VARIANTS = [(name, variant) for name in NAMES for variant in Experiment.read(name).variants]


def small(preset):
    block = {
        "view": {"rows": 48, "columns": 48},
        "network": {"filters": [4, 4, 4]},
        "fit": {"batch": 2, "epochs": 1, "steps": 2},
    }
    data = {"cases_per_scan": 1, "slices_per_case": 2, "phantom_share": 0}
    changes = {"data": data, "sagittal": block, "axial": block}
    return validated(Config, overlaid(read_config(preset), changes), preset)


@pytest.mark.parametrize("preset", ["paper", "compact"])
@pytest.mark.parametrize(("name", "variant"), VARIANTS)
def test_every_variant_takes_a_training_step(name, variant, preset):
    keras.utils.set_random_seed(0)
    plan = Experiment.read(name)
    config = plan.configs(small(preset), [variant])[variant]
    block = config.sagittal if plan.score == "level" else config.axial
    network, loss = build(block), keras.losses.get(loss_of(block))
    rng = np.random.default_rng(0)
    hu = rng.normal(0, 300, (2, *block.view.shape)).astype(np.float32)
    points_px = rng.uniform(8, 40, (len(block.points), 2)).astype(np.float32)
    wanted = tf.stack([targets(points_px, np.float32([2, 2]), block)] * 2)
    with tf.GradientTape() as tape:
        before = tf.reduce_mean(loss(wanted, network(hu, training=True)))
    last = network.get_layer("maps").trainable_variables
    keras.optimizers.SGD(1e-2).apply(tape.gradient(before, last), last)
    maps = network(hu, training=True)
    assert tf.reduce_mean(loss(wanted, maps)) < before
    assert np.isfinite(find_peaks(maps, block)["peaks_px"]).all()


@pytest.mark.parametrize("name", NAMES)
def test_the_variants_of_an_experiment_differ(name):
    configs = Experiment.read(name).configs(read_config("paper"))
    assert len(set(configs.values())) == len(configs) > 1


def test_the_2d1d_variant_has_the_weights_that_the_paper_reports():
    configs = Experiment.read("sagittal-architecture").configs(read_config("paper"))
    one, two = (build(configs[v].sagittal).count_params() for v in ("Unet1D++", "Unet2D1D++"))
    assert one / two == pytest.approx(0.67, abs=0.01)


def test_the_test_pairs_patients_and_counts_refusals():
    first = {f"p{n}": np.array([n, n + 2.0]) for n in range(6)}
    worse = {name: np.append(e + 1 + e[0] / 10, math.nan) for name, e in first.items()}
    table = comparison("haller", {"first": first, "worse": worse})
    assert table["Scored"] == {"first": "12 of 12", "worse": "12 of 18"}
    assert table["Patients better than the first"] == {"worse": "0 of 6"}
    # Six of six in one direction: 2 of the 64 equally likely signs are as extreme.
    assert table["Wilcoxon p"] == {"worse": "0.031"}


def test_a_misspelt_setting_of_a_variant_is_refused_by_name(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('format = 1\nscore = "level"\nvariants.a.sagittal.network.nestd = false')
    with pytest.raises(InputError, match=r"sagittal\.network\.nestd"):
        Experiment.read(str(path)).configs(read_config("compact"))


def test_the_command_scores_each_patient_by_networks_that_never_saw_them(tmp_path, monkeypatch):
    for number, patient in enumerate("AABCDE"):
        phantom = Phantom(width_mm=230 + 10 * number, funnel_mm=0)
        slices = forms.slices(rasterise(phantom, (5, 5, 8)), f"2.25.{number}")
        for each in slices:
            each.PatientID = patient
        forms.save(slices, tmp_path / str(number))
        write_surfaces(phantom.surfaces, tmp_path / f"{number}.json")
    config, out, fitted = tmp_path / "small" / "config.json", tmp_path / "out", []
    config.parent.mkdir()
    config.write_bytes(small("paper").to_json())

    def fit(block, training, held_out, folder, seed):
        fitted.append([{record.tobytes() for record in pool} for pool in (training, held_out)])
        build(block).save_weights(folder / "network.weights.h5")

    monkeypatch.setattr("pectus_tf.training.folds.fit", fit)
    options = ["--labels", tmp_path, "--out", out, "--config", config, "--variant", "10 cm"]
    run = invoke("experiment", "mip-width", tmp_path, *options)
    assert run.exit_code == 0, run.output
    assert "6 of 6" in run.stdout
    assert [(len(a), len(b), len(a & b)) for a, b in fitted] == [(4, 2, 0)] + [(5, 1, 0)] * 4
    assert len((out / "mip-width.csv").read_text().splitlines()) == 6
