"""The shipped model on a real patient whom it was not trained on, and `locate` around it."""

import json
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from jsonschema import validate
from PIL import Image
from pytest import approx

from pectus_tf import RefusedError
from pectus_tf.labels.structures.files import read_boxes
from pectus_tf.locator import Locator
from pectus_tf.scans import Scan, read_scan, write_nifti
from pectus_tf.simulate.acquisition import Acquired
from pectus_tf.simulate.warp import Affine, Warp, Warped
from pectus_tf.structure_settings import CHEST_STRUCTURES
from pectus_tf.structures import STRUCTURES, iou
from tests import forms
from tests.command_line import SCHEMA, invoke
from tests.conftest import ROOT
from tests.patients import chest
from tests.runtimes.samples import edited_models

HELD_OUT = "lidc-0006"
locator = cache(Locator)


@pytest.fixture(scope="module")
def scan(corpus):
    return read_scan(corpus / "train" / f"{HELD_OUT}.nii.gz")


@pytest.fixture(scope="module")
def labelled(scan):
    return read_boxes(ROOT / f"labels/structures/train/{HELD_OUT}.json", scan)


@pytest.fixture(scope="module")
def phantom(tmp_path_factory):
    write_nifti(chest(), path := tmp_path_factory.mktemp("phantom") / "ct.nii")
    return path


def moved(scan, *stretch):
    return Warped(scan, Warp((Affine(np.diag(stretch), np.zeros(3), np.zeros(3)),)))


@pytest.mark.parametrize("size", [1.0, 0.6])
def test_an_adults_and_a_child_sized_chest_get_the_labelled_boxes(scan, labelled, size):
    found = locator().locate_volume(moved(scan, size, size, size)).boxes
    pairs = [(STRUCTURES[label], found[label] / size, box) for label, box in labelled.items()]
    assert len(pairs) == 57
    assert np.mean([iou(*pair) for pair in pairs]) > 0.7
    assert np.mean([abs(a - b)[0, structure.axis] for structure, a, b in pairs]) < 6


@pytest.mark.parametrize(
    ("z_mm", "inside", "outside"),
    [
        ((-125, 0), "TransversalAortaAxial", ["WholeHeartCoronal", "LiverAxial"]),
        ((-330, -190), "LiverAxial", ["TransversalAortaSagittal", "RightHumerusAxial"]),
    ],
)
def test_a_partial_scan_has_only_its_own_structures(scan, labelled, z_mm, inside, outside):
    bounds = np.column_stack([scan.bounds_lps_mm[:, :2], z_mm])
    found = locator().locate_volume(Acquired(scan, bounds)).boxes
    assert found[inside] == approx(labelled[inside], abs=15)
    assert [found[label] for label in outside] == [None, None]


@pytest.mark.parametrize("signs", [(-1.0, 1, -1), (-1.0, -1, 1)], ids=["upside down", "prone"])
def test_a_wrong_header_gets_no_boxes_with_left_and_right_swapped(scan, signs):
    with pytest.raises(RefusedError, match="header"):
        locator().locate_volume(moved(scan, *signs))


@pytest.mark.parametrize("cavity_mm", [0, 45])
def test_a_body_that_is_no_chest_is_refused_even_if_it_holds_air(cavity_mm, tmp_path):
    radius_mm = np.linalg.norm(np.indices((60, 60, 60)) - 29.5, axis=0) * 4
    hu = np.select([radius_mm < cavity_mm, radius_mm < 80, radius_mm < 88], [-1000, 35, 900], -1000)
    write_nifti(Scan.from_affine(hu, np.diag([4, 4, 4, 1.0])), tmp_path / "head.nii")
    done = invoke("locate", tmp_path / "head.nii", "--json", "--out", tmp_path / "out")
    validate(result := json.loads(done.stdout), SCHEMA)
    assert (done.exit_code, result["reason"]) == (1, "no_chest")
    assert [path.suffix for path in (tmp_path / "out").iterdir()] == [".json"]


def test_json_comes_silently_and_without_tensorflow(phantom):
    program = (
        "import sys; sys.modules['tensorflow'] = None; import pectus_tf.commands as c; c.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, "locate", "--json", phantom], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    validate(result := json.loads(done.stdout), SCHEMA)
    assert [each["label"] for each in result["structures"]] == list(STRUCTURES)


def test_every_file_holds_the_printed_box(phantom, tmp_path):
    label = "WholeHeartAxial"
    done = invoke("locate", phantom, "--out", tmp_path, "--crop", label.lower())
    assert done.exit_code == 0
    files = {path.name.partition(".")[2]: path for path in tmp_path.iterdir()}
    saved = json.loads(files["structures.json"].read_text())["structures"]
    box = np.array(next(each for each in saved if each["label"] == label)["corners_lps_mm"])
    row = next(line for line in done.stdout.splitlines() if label in line)
    assert row.endswith(f" {box[0, 2]:.1f}")
    assert read_boxes(files["structures.xml"], chest())[label] == approx(box, abs=1.51)
    rois = {m["name"]: m for m in json.loads(files["structures.mrk.json"].read_text())["markups"]}
    assert rois.keys() == {each["label"] for each in saved if each["present"]}
    assert rois[label]["center"] == approx(box.mean(0), abs=0.01)
    assert rois[label]["size"] == approx([*np.ptp(box, axis=0)[:2], 3], abs=0.01)
    assert (np.array(Image.open(files["structures.png"])) == (255, 210, 31)).all(-1).any()
    assert read_scan(files[f"{label}.nii.gz"]).bounds_lps_mm[:, :2] == approx(box[:, :2], abs=2)


def test_an_unsupported_structure_never_gets_a_box(phantom, tmp_path):
    label = "WholeHeartAxial"
    models = edited_models(
        tmp_path / "m", CHEST_STRUCTURES, lambda s: s.update(unsupported=[label])
    )
    out = tmp_path / "out"
    done = invoke("locate", phantom, "--json", "--model", models, "--out", out, "--crop", label)
    finding = next(each for each in json.loads(done.stdout)["structures"] if each["label"] == label)
    assert (finding["present"], finding["corners_lps_mm"]) == (None, None)
    assert (done.exit_code, f"{label} is unsupported" in done.stderr) == (1, True)
    assert not list(out.glob("*.nii.gz"))
    assert label not in next(out.glob("*.xml")).read_text()


def test_old_boxes_do_not_lie_beside_a_new_refusal(phantom, tmp_path):
    invoke("locate", phantom, "--out", tmp_path, "--crop", "WholeHeartAxial")
    invoke("locate", phantom, "--out", tmp_path, "--crop", "SternumAxial")
    assert len(list(tmp_path.glob("*.nii.gz"))) == 2
    next(tmp_path.glob("*.mrk.json")).write_text("edited")
    assert invoke("locate", phantom, "--out", tmp_path, "--orientation", "RAI").exit_code == 1
    left = {path.name.partition(".")[2] for path in tmp_path.iterdir()}
    assert left == {"structures.json", "structures.mrk.json"}


@pytest.mark.parametrize("again", [(), ("--orientation", "RAI")], ids=["same", "refused"])
def test_a_new_run_keeps_boxes_that_were_edited_in_place(phantom, tmp_path, again):
    invoke("locate", phantom, "--out", tmp_path)
    path = next(tmp_path.glob("*.xml"))
    path.write_bytes(edited := path.read_bytes().replace(b"<value>", b"<value>1", 1))
    invoke("locate", phantom, "--out", tmp_path, *again)
    assert path.read_bytes() == edited


def test_python_and_the_command_alike_pass_over_a_series_without_a_chest(tmp_path):
    forms.SAME_BY_ANATOMY["beside_an_unnamed_abdomen"](chest(), tmp_path)
    located = locator().locate(tmp_path)
    assert located.series.series_uid == forms.SERIES_UID
    assert located.warnings[0].code == "series_refused"
    assert invoke("locate", tmp_path, "--json").stdout == json.dumps(located.to_dict()) + "\n"


def test_a_bad_scan_does_not_stop_the_next(phantom, tmp_path):
    done = invoke("locate", tmp_path / "missing.nii", phantom, "--json")
    assert [json.loads(line)["status"] for line in done.stdout.splitlines()] == ["refused", "ok"]
    assert done.exit_code == 1


@pytest.mark.parametrize(
    ("options", "advice"),
    [(["--crop", "LiverAxial"], "--out"), (["--crop", "liver", "--out", "o"], "LiverAxial")],
)
def test_wrong_usage_says_what_would_work(options, advice):
    done = invoke("locate", "ct.nii", *options)
    assert (done.exit_code, advice in done.stderr) == (2, True)
