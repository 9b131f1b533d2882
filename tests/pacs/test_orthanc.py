"""The round trip through a real PACS."""

import json
import tempfile
from io import BytesIO

import pytest
from pydicom import dcmread

from pectus_tf.pacs.addresses import PASSWORD, USER
from tests import forms, patients
from tests.command_line import run, run_json


@pytest.fixture(scope="module")
def scan(orthanc, tmp_path_factory):
    folder = patients.dicom(tmp_path_factory.mktemp("scan"))
    for path in folder.iterdir():
        orthanc.ask("instances", "POST", data=path.read_bytes())
    return folder


@pytest.fixture
def study(orthanc, scan, monkeypatch):
    for name, value in zip((USER, PASSWORD), orthanc.login, strict=True):
        monkeypatch.setenv(name, value)
    yield f"{orthanc.dicomweb}/studies/{forms.STUDY_UID}"
    for series in ours(orthanc):
        orthanc.ask(f"series/{series['ID']}", "DELETE")


def ours(orthanc):
    listed = orthanc.ask("series?expand").json()
    return [series for series in listed if series["MainDicomTags"]["Modality"] != "CT"]


def assert_filed_once(orthanc):
    counts = [(s["MainDicomTags"]["Modality"], len(s["Instances"])) for s in ours(orthanc)]
    assert sorted(counts) == [("DOC", 1), ("OT", 1), ("SR", 1)]
    assert len(orthanc.ask("studies").json()) == 1


def test_a_study_goes_out_and_its_results_come_back_once(
    orthanc, scan, study, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    fields = run_json("infer", study, "--send", orthanc.dicomweb)
    assert fields["source"] == study and "patient" not in fields
    assert fields["indices"] == run_json("infer", scan)["indices"]
    assert_filed_once(orthanc)
    assert run_json("infer", study, "--send", orthanc.dicomweb) == fields
    run("infer", scan, "--send", f"ORTHANC@127.0.0.1:{orthanc.dicom_port}")
    assert_filed_once(orthanc)
    assert list(tmp_path.iterdir()) == []


def test_c_store_files_the_objects_that_out_holds(orthanc, study, tmp_path):
    series, peer = f"{study}/series/{forms.SERIES_UID}", f"ORTHANC@127.0.0.1:{orthanc.dicom_port}"
    for _ in range(2):
        done = run("infer", series, "--send", peer, "--out", tmp_path, "--report", "none")
        assert "Stored 3 objects" in done.stderr
    assert_filed_once(orthanc)
    stored = [orthanc.ask(f"instances/{s['Instances'][0]}/file").content for s in ours(orthanc)]
    saved = [dcmread(path) for path in tmp_path.glob("dicom/*")]
    assert len(saved) == 3
    assert all(dcmread(BytesIO(content)) in saved for content in stored)


def test_a_rejected_connection_keeps_the_result(orthanc, scan):
    done = run("infer", scan, "--json", "--send", f"OTHER@127.0.0.1:{orthanc.dicom_port}", status=1)
    assert json.loads(done.stdout)["status"] == "ok"
    assert "not filed (pacs_denied)" in done.stderr


def test_what_the_pacs_lacks_or_denies_is_named(study):
    assert run_json("infer", f"{study}9", status=1)["reason"] == "no_scan"
    assert run_json("infer", f"{study}/series/1.2", status=1)["reason"] == "no_such_series"
    denied = run_json("infer", study, status=1, **{PASSWORD: "wrong"})
    assert (denied["status"], denied["reason"]) == ("failed", "pacs_denied")
