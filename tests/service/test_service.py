"""`pectus-tf serve` as a process, over loopback."""

import json
import os
import re
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.resources import files

import httpx
import jsonschema
import psutil
import pytest

from pectus_tf.runtimes import SHIPPED
from pectus_tf.scans import write_nifti
from pectus_tf.settings import AXIAL
from tests import forms
from tests.command_line import PROGRAM, infer, invoke, wait_until
from tests.patients import chest
from tests.runtimes.model_server import ModelServer
from tests.runtimes.samples import assert_same_mm

TOKEN = "a-long-token"


@contextmanager
def running(folder, *options):
    (folder / "uploads").mkdir()
    log = folder / "log"
    environment = os.environ | {"PECTUS_TF_TOKEN": TOKEN, "TMPDIR": str(folder / "uploads")}
    command = [*PROGRAM, "serve", "--port", "0", "--workers", "1", *options]
    with log.open("w") as sink, subprocess.Popen(command, env=environment, stderr=sink) as process:
        try:
            wait_until(lambda: "running on" in log.read_text() or process.poll() is not None)
            url = re.search(r"http://127\.0\.0\.1:\d+", log.read_text())[0]
            headers = {"Authorization": f"Bearer {TOKEN}"}
            with httpx.Client(base_url=url, headers=headers, timeout=120) as client:
                client.uploads, client.process = folder / "uploads", psutil.Process(process.pid)
                yield client
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text()


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    limits = "--max-upload-mb", "20", "--max-requests", "8"
    with running(tmp_path_factory.mktemp("service"), *limits) as client:
        yield client


@pytest.fixture(scope="module")
def nifti(tmp_path_factory):
    path = tmp_path_factory.mktemp("scan") / "ct.nii.gz"
    write_nifti(chest(), path)
    return path


def post(service, content, **options):
    reply = service.post("/v1/assess", content=content, params=options)
    if reply.status_code in (200, 422, 500, 502):
        schema = files("pectus_tf").joinpath("result.schema.json").read_text()
        jsonschema.validate(reply.json(), json.loads(schema))
        assert str(service.uploads) not in reply.text
    return reply.status_code, reply.json()


def zipped(folder):
    shutil.make_archive(folder, "zip", folder)
    return folder.with_suffix(".zip").read_bytes()


def started_upload(service, headers):
    connection = socket.create_connection((service.base_url.host, service.base_url.port))
    head = f"POST /v1/assess HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\n{headers}"
    connection.sendall(f"{head}\r\n\r\n".encode())
    return connection


def test_eight_clients_at_once_get_the_commands_result_and_nothing_is_kept(service, nifti):
    expected = infer(nifti)[1][0] | {"source": "upload"}
    with ThreadPoolExecutor(8) as clients:
        replies = list(clients.map(post, [service] * 8, [nifti.read_bytes()] * 8))
    assert replies == [(200, expected)] * 8
    assert not list(service.uploads.iterdir())


def test_a_zip_of_dicom_names_the_patient_only_on_request(service, tmp_path):
    upload = zipped(forms.save(forms.slices(chest()), tmp_path / "study"))
    status, result = post(service, upload)
    assert (status, result["series"]["series_uid"]) == (200, forms.SERIES_UID)
    assert forms.PATIENT["PatientID"] not in json.dumps(result)
    _, result = post(service, upload, identify=True, level=0)
    assert result["patient"]["id"] == forms.PATIENT["PatientID"]
    assert result["level"] == {"z_mm": 0, "rule": "given"}


def test_of_two_studies_one_must_be_chosen(service, tmp_path):
    for uid in ("2.25.1", "2.25.2"):
        forms.save(forms.slices(chest(), f"{uid}0", StudyInstanceUID=uid), tmp_path / "all" / uid)
    upload = zipped(tmp_path / "all")
    status, result = post(service, upload)
    assert (status, result["reason"]) == (422, "several_scans")
    assert "2.25.10, 2.25.20" in result["message"]
    assert post(service, upload, series="2.25.20")[1]["series"]["study_uid"] == "2.25.2"


def test_a_file_that_is_no_whole_scan_is_refused(service, nifti):
    for content, reason in ((b"a letter", "no_scan"), (nifti.read_bytes()[:9999], "damaged")):
        status, result = post(service, content)
        assert (status, result["reason"]) == (422, reason)
    assert not list(service.uploads.iterdir())


@pytest.mark.parametrize("option", [{"level": "nan"}, {"orientation": "LLL"}, {"levle": 3}])
def test_a_wrong_parameter_is_named(service, option):
    status, answer = post(service, b"scan", **option)
    assert status == 400
    assert answer["detail"].startswith(*option)


def test_an_empty_body_or_a_form_is_explained(service):
    assert post(service, b"")[0] == 400
    assert service.post("/v1/assess", files={"file": b"scan"}).status_code == 415


@pytest.mark.parametrize(
    "authorization", [b"", b"Bearer wrong", b"Basic a-long-token", b"Bearer \xe9"]
)
def test_only_the_token_admits(service, authorization):
    headers = {"Authorization": authorization}
    assert service.post("/v1/assess", content=b"scan", headers=headers).status_code == 401
    assert service.get("/health", headers=headers).json() == {"status": "ok"}


def test_too_large_an_upload_is_refused_whether_or_not_it_says_so(service):
    with started_upload(service, "Content-Length: 20000001") as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert post(service, (bytes(10**6) for _ in range(21)))[0] == 413
    assert not list(service.uploads.iterdir())


def test_requests_past_the_limit_are_turned_away_until_others_end(service):
    waiting = [started_upload(service, "Content-Length: 100") for _ in range(8)]
    wait_until(lambda: len(list(service.uploads.iterdir())) == 8)
    assert post(service, b"scan")[0] == 503
    assert service.get("/health").status_code == 200
    for connection in waiting:
        connection.close()
    wait_until(lambda: not list(service.uploads.iterdir()))
    assert post(service, b"scan")[0] == 422


def test_a_killed_worker_is_replaced(service, nifti):
    (worker,) = (c for c in service.process.children() if "spawn_main" in " ".join(c.cmdline()))
    worker.kill()
    assert post(service, nifti.read_bytes())[0] == 200


def test_openapi_leads_to_the_result_schema(service):
    operation = service.get("/openapi.json").json()["paths"]["/v1/assess"]["post"]
    assert "application/octet-stream" in operation["requestBody"]["content"]
    reference = operation["responses"]["200"]["content"]["application/json"]["schema"]["$ref"]
    jsonschema.Draft202012Validator.check_schema(service.get(reference).json())
    assert "haller" in service.get(reference).text


def test_a_model_server_may_come_up_after_the_service(nifti, tmp_path):
    with ModelServer(SHIPPED) as server:
        axial = server.models.pop(AXIAL)
        with running(tmp_path, "--server", server.urls["rest"]) as service:
            assert service.get("/health").status_code == 503
            status, result = post(service, nifti.read_bytes())
            assert (status, result["reason"]) == (502, "model_missing")
            server.models[AXIAL] = axial
            assert service.get("/health").status_code == 200
            assert_same_mm(post(service, nifti.read_bytes())[1], infer(nifti)[1][0])


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "pacs.example"])
def test_any_address_but_loopback_needs_a_token(host, monkeypatch):
    monkeypatch.delenv("PECTUS_TF_TOKEN", raising=False)
    monkeypatch.setattr("uvicorn.run", lambda *_, **__: pytest.fail("it would have listened"))
    done = invoke("serve", "--host", host)
    assert done.exit_code == 2
    assert "PECTUS_TF_TOKEN" in done.stderr


def test_a_folder_without_models_stops_the_start(tmp_path):
    done = invoke("serve", "--model", tmp_path, "--workers", 1, "--port", 0)
    assert done.exit_code == 2
    assert "holds no version" in done.stderr
