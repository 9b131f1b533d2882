import json

import pytest

from pectus_tf.scans import find_scans
from tests import forms
from tests.command_line import invoke

pytestmark = pytest.mark.filterwarnings("ignore:::pydicom.charset")


def run(*arguments):
    return invoke("series", *arguments)


@pytest.fixture
def study(body, tmp_path):
    def others(scan):
        return forms.rival(ConvolutionKernel="LUNG")(scan) + forms.localiser(scan)

    return forms.beside(others, SeriesDescription="Chest\x1b[2J")(body, tmp_path)


def test_series_are_listed_best_first(study):
    result = run(study, "--json")
    listed = json.loads(result.stdout)["series"]
    assert result.exit_code == 0
    assert [(one["rank"], one["series_uid"]) for one in listed] == [
        (1, forms.SERIES_UID),
        (2, "2.25.199"),
        (None, "2.25.198"),
    ]
    assert listed[2]["why"] == "no CT volume: localisers"
    assert f"* {forms.SERIES_UID}  Chest[2J" in run(study).stdout


def test_the_patient_is_named_only_on_request(study):
    (source,) = find_scans(study)
    unasked = run(study).output + run(study, "--json").output + repr([source, source.read()])
    asked = run(study, "--identify").output
    for detail in (*forms.PATIENT.values(), "ller^Zo"):
        assert detail not in unasked
        assert detail in asked


def test_a_path_without_a_scan_is_reported_and_the_others_listed(study):
    result = run(study / "absent", study)
    assert result.exit_code == 1
    assert "absent cannot be opened" in result.stdout
    assert forms.SERIES_UID in result.stdout
