import json
import re
import shutil
from dataclasses import astuple

import pytest

from pectus_tf.labels.corrections import scan_id
from pectus_tf.runtimes import SHIPPED
from pectus_tf.scans import read_scan
from tests.command_line import invoke
from tests.hospital import ACCESSIONS, PATIENT_IDS, names_a_patient, write_markups

pytest_plugins = ["tests.hospital"]


def evaluate(*arguments):
    return invoke("evaluate", *arguments, "--workers", 1)


def cells(text, row):
    """Of a table in the terminal."""
    return re.search(rf"^\| {re.escape(row)} \| (.*) \|$", text, re.MULTILINE)[1].split(" | ")


def words(page):
    return re.sub(r'"data:[^"]*"', "", page.read_text("utf-8"))


def test_a_log_gives_every_analysis_and_names_nobody(hospital, tmp_path):
    scans = shutil.copytree(hospital.scans, tmp_path / "scans")
    (scans / "77107-old.nii.gz").write_bytes(b"\x1f\x8b cut short")
    rows = ["Our log", "File;MRN;Accession;Observer;Haller;Correction;Asymmetry"]
    for number, chest in enumerate(hospital.chests):
        for observer, error in (("<b>A", 0), ("<b>A", 0.01), ("B", 0.03)):
            values = (v * (1 + error * (number - 1.5)) for v in astuple(chest.distances.indices))
            text = ";".join(f"{value:.2f}" for value in values).replace(".", ",")
            rows.append(f";{int(PATIENT_IDS[number])};{ACCESSIONS[number]};{observer};{text}")
    rows += ["77107-old;;;<b>A;5;40;", f";{PATIENT_IDS[0]};;<b>A;4;;"]
    (log := tmp_path / "log.csv").write_text("\n".join(rows))
    result = evaluate(scans, "--log", log, "--out", tmp_path)
    assert result.exit_code == 0, result.output
    assert cells(result.stdout, "With a reference") == ["6", "6", "5"]
    assert cells(result.stdout, "Not measured") == ["1", "1", "0"]
    assert float(cells(result.stdout, "Pearson's r")[0]) > 0.98
    page = words(tmp_path / "validation.html")
    for text in (result.stdout, page):
        assert "Refused, damaged (1): row 18" in text and "--average (1): row 19" in text
    assert not names_a_patient(result.output + page)
    assert page.count("F-test, p") == 3 and page.count("<image") == 2 * 5
    assert "<b>a" not in page and not re.search(r"\bnan\b|https?:|<script", page)


def test_labels_give_the_keypoints_errors(hospital, tmp_path):
    labels = hospital.labelled(tmp_path / "labels", CP=(0, 8, 0))
    write_markups(labels / f"{PATIENT_IDS[2]}-x.mrk.json", hospital.chests[0])
    result = evaluate(hospital.scans, "--labels", labels, "--out", tmp_path / "page.html")
    assert result.exit_code == 0, result.output
    assert float(cells(result.stdout, "CP")[2]) == pytest.approx(8, abs=2)
    assert float(cells(result.stdout, "CA")[2]) < 4
    assert "No scan has this file's name (1): label 1" in result.stdout
    assert not names_a_patient(result.output + words(tmp_path / "page.html"))


def test_a_patient_whom_the_models_saw_is_left_out_and_named_on_request(hospital, tmp_path):
    models = shutil.copytree(SHIPPED, tmp_path / "models")
    seen = {"training": [scan_id(read_scan(hospital.scans / hospital.names[0]))]}
    next(models.glob("pectus_axial/*/assets.extra/split.json")).write_text(json.dumps(seen))
    (log := tmp_path / "log.csv").write_text("Accession,Haller\n" + ",4\n".join(ACCESSIONS[:4]))
    result = evaluate(hospital.scans, "--log", log, "--model", models, "--identify")
    assert cells(result.stdout, "With a reference") == ["1"]
    assert re.search(rf"trained on this patient \(2\).*{ACCESSIONS[1]}", result.stdout)


def test_a_reference_file_is_scored_and_counts_what_is_missing(hospital, tmp_path):
    points = {name: at.tolist() for name, at in hospital.chests[0].points_lps_mm.items()}
    paths = hospital.scans / hospital.names[0], hospital.scans / "absent.nii"
    entries = {str(path): {"keypoints_lps_mm": points} for path in paths}
    (reference := tmp_path / "reference.json").write_text(json.dumps(entries))
    result = evaluate(reference, "--out", tmp_path / "page.html")
    assert (cells(result.stdout, "Scans"), cells(result.stdout, "Refused")) == (["2"], ["1"])
    assert words(tmp_path / "page.html").count("<image") == 3
    points["CA"][0] = float("nan")
    reference.write_text(json.dumps(entries))
    assert "not those of a chest" in evaluate(reference).stderr


def test_a_log_that_matches_nothing_says_so(hospital, tmp_path):
    (log := tmp_path / "log.csv").write_text("Patient ID,Haller\n31337,4")
    result = evaluate(hospital.scans, "--log", log)
    assert result.exit_code == 2
    assert "No scan matches (1): row 2" in result.stderr and "31337" not in result.output
