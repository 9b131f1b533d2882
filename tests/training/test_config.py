from dataclasses import replace
from importlib.resources import files

import pytest

from pectus_tf.result import InputError
from pectus_tf.training.config import AugmentSettings, FitSettings, read_config


def test_the_paper_preset_holds_the_published_settings():
    paper = read_config("paper")
    assert (paper.sagittal.sigma_mm, paper.axial.sigma_mm) == (12.5, 7.5)
    assert paper.sagittal.view.projections == (("max", 100),)
    assert paper.sagittal.augment == AugmentSettings(0.5, 0.15, 5, 0.05, (0.5, 10), "nearest")
    assert paper.axial.augment == AugmentSettings(0.5, 0.15, 5, 0.05)
    for block in paper.blocks.values():
        assert block.fit == FitSettings(8, 150, 1e-3, "plateau", patience=5, stop_patience=10)
        assert (block.network.l2, block.network.windows_hu) == (1e-5, ((-150, 250),))


def test_a_saved_config_reads_back_the_same(tmp_path):
    (tmp_path / "config.json").write_bytes(read_config("compact").to_json())
    assert read_config(tmp_path / "config.json") == read_config("compact")


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("stop_patience", "stop_pateince", "sagittal.fit.stop_pateince"),
        ("batch = 8", "batch = 0", "sagittal.fit.batch"),
        ("rows = 256", "rows = 250", "sagittal"),
        ('"CA", ', "", "CA"),
        ("seed = 0", "seed = ", "cannot be read"),
    ],
)
def test_a_fault_in_a_config_is_refused_by_name(tmp_path, right, wrong, named):
    text = (files("pectus_tf.configs") / "paper.toml").read_text()
    (tmp_path / "mine.toml").write_text(text.replace(right, wrong, 1))
    with pytest.raises(InputError, match=named):
        read_config(tmp_path / "mine.toml")


def test_a_config_that_extends_a_preset_holds_only_what_differs(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "paper"\naxial.fit.epochs = 3')
    mine, paper = read_config(tmp_path / "mine.toml"), read_config("paper")
    assert mine == replace(paper, axial=replace(paper.axial, fit=mine.axial.fit))
    assert mine.axial.fit == replace(paper.axial.fit, epochs=3)


@pytest.mark.parametrize("preset", ['"compcat"', '["paper"]', '"mine.toml"'])
def test_only_a_preset_can_be_extended(tmp_path, preset):
    (tmp_path / "mine.toml").write_text(f"extends = {preset}")
    with pytest.raises(InputError, match="compact, paper"):
        read_config(tmp_path / "mine.toml")


def test_the_cross_validation_changes_only_the_budget_of_the_shipped_preset():
    ours, shipped = read_config("cross-validation"), read_config("compact")
    for model, block in ours.blocks.items():
        assert replace(block, fit=shipped.blocks[model].fit) == shipped.blocks[model]
