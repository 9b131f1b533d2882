from dataclasses import replace

import numpy as np
import pytest

from pectus_tf.labels.propose import propose_surfaces
from pectus_tf.labels.propose.hints import Hints, guide_xy_mm, hints_text, read_hints
from pectus_tf.labels.propose.upright import Upright
from pectus_tf.labels.surface_files import read_surfaces
from pectus_tf.result import InputError, RefusedError
from pectus_tf.simulate.phantom import Phantom
from tests.command_line import invoke
from tests.conftest import ROOT

PHANTOM = Phantom(funnel_mm=15)
TRUTH = PHANTOM.surfaces
NONE = np.empty((0, 3))
# Off by as much as a reading from a sheet, so that the picture must supply the answer.
HINTS = Hints(TRUTH.landmarks[:, 2], np.add(TRUTH.sternum[::6, 1], [1, 2, 0]), NONE, NONE)


@pytest.fixture(scope="module")
def chest():
    return Upright.of(PHANTOM)


@pytest.fixture(scope="module")
def proposed(chest):
    return propose_surfaces(chest, HINTS)


def errors_mm(found, true):
    """x and y errors of a curve, from the end of the sternal body to 60 mm above it."""
    found = found[(found[:, 2] > 5) & (found[:, 2] < 60)]
    return abs(found[:, :2].T - guide_xy_mm(true, found[:, 2]))


def test_sternum_and_spine_lie_on_the_bones_edge(proposed):
    for part, column in (("sternum", 1), ("spine", 0)):
        x, y = errors_mm(getattr(proposed, part)[:, column], getattr(TRUTH, part)[:, column])
        assert x.mean() < 1
        assert y.mean() < 0.8


@pytest.mark.parametrize(("z_mm", "within_mm"), [(40, 1), (0, 1.5), (-50, 3)])
def test_the_wall_goes_on_past_heart_and_liver(proposed, z_mm, within_mm):
    found, true = (s.wall[abs(s.wall[:, 0, 2] - z_mm).argmin()] for s in (proposed, TRUTH))
    for side in (-1, 1):
        ours, theirs = (wall[side * wall[:, 0] > 25, :2] * [side, 1] for wall in (found, true))
        assert ours.max(0) == pytest.approx(theirs.max(0), abs=within_mm)
        assert ours[:, 1].min() == pytest.approx(theirs[:, 1].min(), abs=within_mm)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"heights_z_mm": HINTS.heights_z_mm + 900}, "too little lung"),
        ({"heights_z_mm": np.array([95, -150, -180])}, "off the scan"),
        ({"sternum_lps_mm": HINTS.sternum_lps_mm * [-1, -1, 1]}, "lie in air"),
    ],
)
def test_hints_that_miss_the_chest_are_refused(chest, change, message):
    with pytest.raises(RefusedError, match=message):
        propose_surfaces(chest, replace(HINTS, **change))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "format is 2"),
        ("[95", "[-95", "falling from the head"),
        ("sternum_lps_mm", "sternum", "unknown key sternum"),
        ("[[", "[[0, 0], [", "not enough values"),
        ("[[", "[[0, nan, 1], [", "not finite"),
        ("[[", "[[0, 0, 1], [5, 5, 1], [", "same height"),
    ],
)
def test_a_faulty_hints_file_says_what_is_wrong(tmp_path, old, new, message):
    path = tmp_path / "hints.toml"
    path.write_text(hints_text({"a.b": HINTS}).replace(old, new))
    with pytest.raises(InputError, match=message):
        read_hints(path)


def label(*arguments):
    return invoke("label", *arguments)


def test_an_unreadable_scan_is_named_and_fails_the_run(tmp_path):
    assert label(tmp_path, "--out", tmp_path / "out").exit_code == 2
    (tmp_path / "broken.nii").write_text("no scan")
    result = label(tmp_path, "--out", tmp_path / "out")
    assert (result.exit_code, result.stderr[:8]) == (1, "broken: ")


def test_the_hints_reproduce_a_shipped_label(corpus, tmp_path):
    name = "lungdx-e0005"
    result = label(
        corpus / "train", "--hints", ROOT / "labels/hints.toml", "--only", name, "--out", tmp_path
    )
    assert result.exit_code == 0
    made, shipped = (
        read_surfaces(at / f"surfaces/{name}.json") for at in (tmp_path, ROOT / "labels")
    )
    for part, points in vars(made).items():
        # Rounding can tip a single ray whose HU is exactly the lung's edge.
        assert np.quantile(abs(points - getattr(shipped, part)), 0.999) < 0.25


def test_a_scan_without_hints_gets_a_draft_and_no_label(corpus, tmp_path):
    result = label(corpus / "train", "--only", "lidc-0009", "--out", tmp_path)
    assert [path.name for path in tmp_path.glob("*/*")] == ["lidc-0009.png"]
    (tmp_path / "draft.toml").write_text(result.stdout)
    draft = read_hints(tmp_path / "draft.toml")["lidc-0009"].sternum_lps_mm
    body_z_mm = np.arange(-215, -135)
    shipped = read_surfaces(ROOT / "labels/surfaces/lidc-0009.json").sternum[:, 1]
    assert abs(guide_xy_mm(draft, body_z_mm) - guide_xy_mm(shipped, body_z_mm)).max() < 5
