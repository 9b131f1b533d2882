import json
from pathlib import Path

import pytest

from pectus_tf.result import DISCLAIMER
from tests import forms, patients
from tests.command_line import run, run_json


@pytest.fixture(autouse=True)
def scan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients.nifti(tmp_path)


def kinds(out="out"):
    files = [path for path in Path(out).rglob("*.*") if path.is_file()]
    return sorted(path.name.partition(".")[2] for path in files)


def edited_markups(mm):
    """Moves CA to the front, in the file that `infer` saved."""
    (path,) = Path("out/slicer").iterdir()
    fields = json.loads(path.read_text())
    fields["markups"][0]["controlPoints"][0]["position"][1] -= mm
    path.write_text(json.dumps(fields))
    return path


def test_the_demo_measures_its_phantom_and_saves_the_report():
    truth, *lines = run("demo").stdout.splitlines()
    found = next(line for line in lines if "Haller index" in line).split()[2]
    assert float(found) == pytest.approx(float(truth.split()[5].strip(",")), rel=0.08)
    assert lines[-1].strip() == DISCLAIMER
    assert kinds("pectus-demo") == ["html", "mrk.json", "nii.gz", "pdf", "png"]


def test_a_plain_run_writes_nothing_and_has_no_further_indices():
    assert run_json("infer", "scan.nii")["further"] is None
    assert kinds(".") == ["nii"]


def test_one_scan_gets_every_report_unless_told_otherwise():
    fields = run_json("infer", "scan.nii", "--out", "out")
    assert kinds() == ["csv", "html", "json", "mrk.json", "pdf", "png"]
    assert fields == json.loads(next(Path("out").glob("*.json")).read_text())
    assert fields == run_json("infer", "scan.nii", "--further")
    run("infer", "scan.nii", "--out", "out", "--report", "PDF, png")
    assert kinds() == ["csv", "json", "pdf", "png"]


def test_a_cohort_gets_no_reports():
    done = run("infer", "scan.nii", "absent.nii", "--out", "out", "--workers", 1, status=1)
    assert done.stdout.count(DISCLAIMER) == 2
    assert kinds() == ["csv", "json", "json"]


def test_edited_markups_correct_the_result_and_are_never_overwritten():
    automatic = run_json("infer", "scan.nii", "--out", "out", "--report", "markups")
    path = edited_markups(5)
    edited = path.read_bytes()
    fields = run_json("infer", "scan.nii", "--corrections", path, "--out", "out")
    apd_mm = automatic["distances_mm"]["apd"] + 5
    assert fields["indices"]["haller"] == pytest.approx(
        automatic["distances_mm"]["tcd"] / apd_mm, 1e-3
    )
    assert (fields["corrected"], fields["intervals_95"]) == (True, {})
    assert fields["automatic"]["indices"] == automatic["indices"]
    assert (
        f"automatic</small> {automatic['indices']['haller']:.2f}"
        in next(Path("out").glob("*.html")).read_text()
    )
    run("infer", "scan.nii", "--out", "out", "--report", "markups")
    assert path.read_bytes() == edited


def test_corrections_find_their_scan_in_a_folder_and_fit_no_other():
    run("infer", "scan.nii", "--out", "out", "--report", "markups")
    path = edited_markups(5)
    patients.nifti(Path(), forms.decoy(patients.scan()), "other.nii")
    assert run_json("infer", ".", "--corrections", path)["source"].endswith("scan.nii")
    refused = run_json("infer", "other.nii", "--corrections", path, "--out", "new", status=1)
    assert refused["reason"] == "corrections_other_scan"
    assert not Path("new").exists()
    path.write_text(path.read_text().replace("pectus-tf", ""))
    assert "which scan" in run("infer", "scan.nii", "--corrections", path, status=2).stderr


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--report png", "--out"),
        ("--report gif --out out", "any of png,html,pdf,markups"),
        ("--report none,pdf --out out", "takes none, or"),
        ("--dicom", "--out"),
        ("--dicom --out out", "need DICOM input"),
        ("--send pacs:104", "AET@HOST:PORT"),
        ("--level nan", "height in mm"),
        ("--level 0 --corrections scan.nii", "excludes --level"),
        ("b.nii --corrections scan.nii", "one SCAN"),
        ("--corrections scan.nii", "cannot be used as corrections"),
        ("--orientation LLL", "--orientation"),
    ],
)
def test_wrong_usage_is_named_and_writes_nothing(options, said):
    assert said in run("infer", "scan.nii", *options.split(), status=2).stderr
    assert not Path("out").exists()
