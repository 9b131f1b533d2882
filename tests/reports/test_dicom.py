"""The DICOM objects, read back and checked by dicom3tools and DCMTK."""

import re
import shutil

import highdicom as hd
import numpy as np
import pytest
from pydicom import config, dcmread

from pectus_tf.reports.dicom.codes import QUANTITIES
from pectus_tf.result import DISCLAIMER
from tests import forms, patients
from tests.command_line import run_json
from tests.conftest import ROOT
from tests.tools import output_of, pdf_pages


def written(scan, out, *options):
    fields = run_json("infer", scan, "--dicom", "--report", "none", "--out", out, *options)
    paths = {path.stem.rpartition("-")[2]: path for path in out.glob("dicom/*.dcm")}
    assert paths.keys() == {"sr", "capture", "pdf"}
    return fields, paths


def assert_valid(paths):
    for path in paths.values():
        assert "Error" not in output_of("dciodvfy", path)
    assert not re.search("^[EF]:", output_of("dsrdump", paths["sr"]), re.MULTILINE)


def measurements(path):
    (group,) = hd.sr.srread(path).content.get_image_measurement_groups()
    return {each.name.value: each for each in group.get_measurements()}


def uids(paths):
    return {dcmread(path).SOPInstanceUID for path in paths.values()}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dicom")
    return folder / "scan", *written(patients.dicom(folder / "scan"), folder / "out")


def test_the_objects_are_valid_and_join_the_study(first):
    scan, _, paths = first
    accession = dcmread(next(scan.iterdir())).AccessionNumber
    for each in map(dcmread, paths.values()):
        assert (each.StudyInstanceUID, each.AccessionNumber) == (forms.STUDY_UID, accession)
        assert {keyword: str(each.get(keyword)) for keyword in forms.PATIENT} == forms.PATIENT
        assert each.SeriesInstanceUID != forms.SERIES_UID
    assert_valid(paths)


def test_the_structured_report_holds_the_result_unverified(first):
    _, fields, paths = first
    report, found = dcmread(paths["sr"]), measurements(paths["sr"])
    assert report.ContentTemplateSequence[0].TemplateIdentifier == "1500"
    assert (report.VerificationFlag, report.PreliminaryFlag) == ("UNVERIFIED", "PRELIMINARY")
    assert DISCLAIMER in [each.value for each in report.iterall() if each.keyword == "TextValue"]
    expected = fields["indices"] | fields["distances_mm"]
    expected |= {"torsion": fields["further"]["torsion_deg"]}
    assert {key: found[key.upper()].value for key in expected} == pytest.approx(expected, abs=1e-3)


def test_its_lines_lie_on_the_slice_of_the_level(first):
    _, fields, paths = first
    (line,) = measurements(paths["sr"])["APD"][0].ContentSequence
    instance_uid = line.ContentSequence[0].ReferencedSOPSequence[0].ReferencedSOPInstanceUID
    origin = patients.scan().origins_lps_mm[int(instance_uid.rpartition(".")[2]) - 1]
    assert origin[2] == pytest.approx(fields["level"]["z_mm"], abs=2)
    # A pixel's centre is at 0.5, and the pixels are 2 mm wide.
    start = origin[:2] + 2 * (np.array(line.GraphicData[:2]) - 0.5)
    assert start == pytest.approx(fields["keypoints_lps_mm"]["CA"][:2], abs=0.01)


def test_the_pdf_names_the_patient_and_no_path(first):
    scan, _, paths = first
    (text,) = pdf_pages(dcmread(paths["pdf"]).EncapsulatedDocument)
    assert "Müller Zoë" in text and DISCLAIMER in text
    assert scan.parent.name not in text


def test_only_another_result_gets_other_uids(first, tmp_path):
    scan, _, paths = first
    moved = shutil.make_archive(tmp_path / "disc", "zip", scan)
    assert uids(written(moved, tmp_path / "same")[1]) == uids(paths)
    assert uids(written(scan, tmp_path / "other", "--level", 10)[1]).isdisjoint(uids(paths))


def test_an_anonymised_multi_frame_scan_gives_valid_objects(tmp_path):
    absent = dict.fromkeys(
        [*forms.PATIENT, "PatientSex", "StudyDate", "StudyID", "AccessionNumber"]
    )
    scan = forms.save(forms.enhanced(forms.slices(patients.scan(), **absent)), tmp_path / "scan")
    _, paths = written(scan, tmp_path / "out")
    assert "ContentSequence" not in measurements(paths["sr"])["APD"][0]
    assert_valid(paths)


@pytest.mark.filterwarnings("ignore:Invalid value")
def test_odd_header_values_are_copied_and_never_logged(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(config.settings, "writing_validation_mode", config.WARN)
    odd = {"PatientName": "Иванова", "PatientSex": "U", "PatientBirthDate": "2011-03-04"}
    scan = patients.dicom(tmp_path / "scan", SpecificCharacterSet="ISO_IR 144", **odd)
    caplog.clear()
    _, paths = written(scan, tmp_path / "out")
    assert "Иванова" not in caplog.text
    assert {keyword: str(dcmread(paths["sr"]).get(keyword)) for keyword in odd} == odd


def test_the_manual_lists_every_private_code():
    manual = (ROOT / "docs" / "pacs.md").read_text()
    assert [key for key in QUANTITIES if f"`{key.upper()}`" not in manual] == []
    assert all(len(key) <= 16 and len(meaning) <= 64 for key, (meaning, _) in QUANTITIES.items())
