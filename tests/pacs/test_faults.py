"""Addresses that cannot be used, and stand-ins for a PACS that misbehaves."""

import json
import socket
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from pydicom import Dataset, FileMetaDataset, uid
from pynetdicom import AE, evt

from pectus_tf.pacs import (
    PacsError,
    Peer,
    Resource,
    Service,
    check_credentials,
    dimse,
    parse_target,
    web,
)
from pectus_tf.pacs.addresses import TOKEN
from pectus_tf.result import InputError
from tests.command_line import run_json

PDF, CAPTURE = uid.EncapsulatedPDFStorage, uid.SecondaryCaptureImageStorage


def instance(kind=PDF):
    each = Dataset()
    each.SOPClassUID, each.SOPInstanceUID, each.StudyInstanceUID = kind, "2.25.1", "2.25.2"
    each.preamble, each.file_meta = bytes(128), FileMetaDataset()
    each.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    return each


def failed(reason):
    item = {"00081197": {"vr": "US", "Value": [reason]}}
    return json.dumps({"00081198": {"vr": "SQ", "Value": [item]}})


@pytest.fixture
def server():
    """Gives every request its `answer`, and keeps their headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.server.seen.append(self.headers)
            status, body = self.server.answer
            self.send_response(status)
            self.send_header(
                "Content-Type", "application/dicom+json" if "{" in body else "text/html"
            )
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as made:
        made.seen, made.service = [], Service(f"http://127.0.0.1:{made.server_port}/web")
        Thread(target=made.serve_forever, args=[0.02]).start()
        yield made
        made.shutdown()


def test_addresses_as_people_type_them():
    assert parse_target(" MY PACS@[::1]:104") == Peer("MY PACS", "::1", 104, "PECTUS_TF")
    assert parse_target("https://pacs.test/web/studies/") == Service("https://pacs.test/web")
    resource = Resource.parse("https://pacs.test/web/studies/1.2/series/3.4/")
    assert (resource.service.url, resource.series_uid) == ("https://pacs.test/web", "3.4")


@pytest.mark.parametrize(
    "text", ["", "A@host", "A@host:70000", "A" * 17 + "@host:104", "http://a:secret@pacs.test/web"]
)
def test_a_bad_target_is_refused_without_its_password(text):
    with pytest.raises(InputError) as refused:
        parse_target(text)
    assert "secret" not in str(refused.value)


@pytest.mark.parametrize("urls", [["http://pacs.test"], ["https://a.test", "https://b.test"]])
def test_a_secret_goes_to_one_server_and_never_in_the_clear(urls, monkeypatch):
    check_credentials(map(Service, urls))
    monkeypatch.setenv(TOKEN, "secret")
    with pytest.raises(InputError, match=TOKEN):
        check_credentials(map(Service, urls))


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((200, "<p>Please log in"), "no receipt"),
        ((202, failed(0xA700)), "A700"),
        ((409, failed(0x0122)), "0122"),
        ((307, ""), "redirects"),
        ((403, ""), "denied access"),
        ((503, ""), "HTTP 503"),
    ],
)
def test_only_a_receipt_counts_as_stored(server, answer, said):
    server.answer = answer
    with pytest.raises(PacsError, match=said):
        web.store(server.service, [instance()])
    assert len(server.seen) == 1


def test_a_declined_duplicate_is_stored_already(server, monkeypatch):
    monkeypatch.setenv(TOKEN, "secret")
    server.answer = 409, failed(0x0111)
    web.store(server.service, [instance()])
    assert server.seen[0]["Authorization"] == "Bearer secret"


def test_an_answer_that_is_no_dicomweb_fails_and_writes_nothing(server, tmp_path):
    server.answer = 200, "<p>Please log in"
    fields = run_json("infer", f"{server.service}/studies/1.2", "--out", tmp_path, status=1)
    assert (fields["status"], fields["reason"]) == ("failed", "pacs_error")
    assert list(tmp_path.iterdir()) == []


def test_a_closed_port_is_unavailable():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        for module, target in (web, f"http://{address}"), (dimse, f"A@{address}"):
            with pytest.raises(PacsError) as failure:
                module.store(parse_target(target), [instance()])
            assert failure.value.reason == "pacs_unavailable"


@pytest.mark.parametrize(("status", "faults"), [(0, 1), (0x0111, 1), (0xA700, 2)])
def test_an_old_pacs_gets_what_it_takes(status, faults):
    entity, got = AE(), []
    entity.add_supported_context(CAPTURE, uid.ImplicitVRLittleEndian)
    handler = evt.EVT_C_STORE, lambda event: got.append(event.dataset.SOPClassUID) or status
    provider = entity.start_server(("127.0.0.1", 0), block=False, evt_handlers=[handler])
    try:
        peer = parse_target(f"OLD@127.0.0.1:{provider.server_address[1]}")
        with pytest.raises(PacsError, match=r"PDF Storage \(it does not take") as failure:
            dimse.store(peer, [instance(PDF), instance(CAPTURE)])
    finally:
        provider.shutdown()
    assert got == [CAPTURE]
    assert failure.value.message.count("(") == faults
