import pytest

from pectus_tf.result import DISCLAIMER
from pectus_tf.simulate.acquisition import rasterise
from pectus_tf.simulate.cases import Case
from pectus_tf.simulate.phantom import Phantom
from pectus_tf.simulate.props import Bar, WithProps
from tests import forms, patients
from tests.command_line import run, run_json
from tests.tools import pdf_pages


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return patients.dicom(tmp_path_factory.mktemp("before"))


def codes(fields):
    return [warning["code"] for warning in fields["warnings"]]


def test_a_repair_with_a_bar_and_another_breath(before, tmp_path):
    phantom = Phantom(funnel_mm=5, diaphragm_z_mm=35)
    chest, bar = Case(phantom, phantom.surfaces).chest, Bar.behind_sternum(phantom.surfaces, 12)
    scan = rasterise(WithProps(phantom, chest, bar=bar), (2, 2, 4))
    after = patients.dicom(tmp_path / "after", scan, StudyDate="20280101")
    fields = run_json("compare", before, after, "--out", tmp_path)
    true = chest.distances.indices.haller - 4.16
    assert fields["changes"]["haller"]["difference"] == pytest.approx(true, abs=0.4)
    assert fields["changes"]["haller"]["exceeds_error"] is (
        fields["after"]["intervals_95"] != {} or None
    )
    assert codes(fields) == ["breath_differs"]
    assert "metal_bar" in codes(fields["after"])
    (text,) = pdf_pages(next(tmp_path.glob("comparison-*.pdf")).read_bytes())
    for said in text, next(tmp_path.glob("comparison-*.html")).read_text():
        assert said.index(DISCLAIMER) < said.index("metal bar") < said.index("Haller index")
        assert f"{fields['lungs']['after']['volume_ml'] / 1000:.1f} L" in said
        assert "Müller" not in said and "2028-01-01" not in said
    assert next(tmp_path.glob("comparison-*.png")).stat().st_size > 10_000


def test_two_patient_ids_are_refused_unless_allowed(before, tmp_path):
    other = patients.dicom(tmp_path, PatientID="MRN-9", StudyDate="20200101")
    refused = run_json("compare", before, other, status=1)
    assert refused["reason"] == "different_patients" and "MRN" not in refused["message"]
    fields = run_json("compare", before, other, "--allow-different-patients")
    assert codes(fields) == ["different_patients", "order_reversed"]
    assert not any(change["exceeds_error"] for change in fields["changes"].values())


def test_it_says_what_it_cannot_confirm(before, tmp_path):
    scan = patients.scan()
    short = patients.nifti(tmp_path, forms.sliced(scan, scan.origins_lps_mm[:, 2] < 125))
    said = run("compare", before, short).stdout
    assert "no patient id" in said and "after did not cover the lungs" in said
    assert said.splitlines()[-1].strip() == DISCLAIMER


def test_a_scan_that_cannot_be_measured_ends_it(before, tmp_path):
    empty = patients.nifti(tmp_path, patients.without_lungs())
    assert run_json("compare", empty, before, status=1)["reason"] == "no_chest"
    patients.nifti(tmp_path, name="second.nii")
    assert run_json("compare", before, tmp_path, status=1)["reason"] == "several_scans"
