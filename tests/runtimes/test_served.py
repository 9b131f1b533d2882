"""The client against a server that misbehaves, over both protocols."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import trustme
from grpc import StatusCode

from pectus_tf import Assessor, InputError
from pectus_tf.runtimes import SHIPPED, ServerError, served
from pectus_tf.runtimes.address import TIMEOUT, TOKEN, Address
from pectus_tf.settings import AXIAL, SAGITTAL
from tests import forms
from tests.command_line import infer
from tests.patients import chest
from tests.runtimes.model_server import ModelServer, StatusError
from tests.runtimes.samples import assert_same_mm, closed_port


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(served, "PAUSES_S", (0.01, 0.01))


@pytest.fixture(scope="module")
def expected():
    return Assessor().assess_volume(chest()).to_dict()


def measured(url):
    return Assessor(server=url).assess_volume(chest()).to_dict()


def failure(url):
    with pytest.raises(ServerError) as caught:
        measured(url)
    return caught.value


def calls(server, act):
    """Has the server call `act(n)` before its nth prediction of peaks, and lists their models."""
    models = []

    def before(model, signature):
        if signature == "raw":
            models.append(model)
            act(len(models))

    server.before = before
    return models


def unavailable():
    raise StatusError(StatusCode.UNAVAILABLE, "busy")


def edit_settings(server, change):
    def after(signature, outputs):
        if signature == "settings":
            settings = json.loads(outputs["settings"][0])
            change(settings)
            return {"settings": np.array([json.dumps(settings).encode()], object)}

    server.after = after


def test_a_short_outage_is_ridden_out(server, protocol, expected):
    calls(server, lambda n: n in (2, 3) and unavailable())
    assert_same_mm(measured(server.urls[protocol]), expected)


def test_retries_are_bounded(server, protocol):
    made = calls(server, lambda _: unavailable())
    assert failure(server.urls[protocol]).reason == "server_unavailable"
    assert len(made) == 3


def test_a_silent_server_times_out_once(server, protocol, monkeypatch):
    monkeypatch.setenv(TIMEOUT, "1")
    released = threading.Event()
    made = calls(server, lambda _: released.wait())
    try:
        assert failure(server.urls[protocol]).reason == "server_timeout"
    finally:
        released.set()
    assert len(made) == 1


def test_a_missing_model_is_named(server, protocol):
    del server.models[AXIAL]
    error = failure(server.urls[protocol])
    assert error.reason == "model_missing"
    assert AXIAL in error.message


def test_a_version_that_is_replaced_mid_scan_starts_the_scan_again(server, protocol, expected):
    (session,) = server.models[AXIAL].values()
    made = calls(server, lambda n: n == 5 and server.models.update({AXIAL: {7: session}}))
    found = measured(server.urls[protocol])
    assert_same_mm(found, expected)
    assert found["models"] == expected["models"] | {AXIAL: 7}
    assert made.count(SAGITTAL) == 2


def test_a_version_that_is_added_mid_scan_is_not_mixed_in(server, protocol, expected):
    (other,) = server.models[SAGITTAL].values()
    calls(server, lambda n: n == 2 and server.models[AXIAL].update({7: other}))
    found = measured(server.urls[protocol])
    assert_same_mm(found, expected)
    assert found["models"] == expected["models"]


def test_other_weights_under_the_same_version_are_noticed(server, protocol):
    assessor = Assessor(server=server.urls[protocol])
    edit_settings(server, lambda settings: settings.update(weights_sha256="retrained"))
    assessor.assess_volume(chest())
    assert assessor.pipeline.axial.network.settings.weights_sha256 == "retrained"


def test_a_model_that_never_stays_fails_the_scan(server, protocol):
    (session,) = server.models[AXIAL].values()
    calls(server, lambda n: server.models.update({AXIAL: {n + 100: session}}))
    assert failure(server.urls[protocol]).reason == "model_changed"


def resized(settings):
    settings["view"]["rows"] += 1


FAULTS = {
    "swapped": lambda server: server.models.update({AXIAL: server.models[SAGITTAL]}),
    "newer format": lambda server: edit_settings(server, lambda s: s.update(format=2)),
    "foreign settings": lambda server: edit_settings(server, dict.clear),
    "fewer points": lambda server: edit_settings(server, lambda s: s["points"].pop(0)),
    "more points": lambda server: edit_settings(server, lambda s: s["points"].append("extra")),
    "other size": lambda server: edit_settings(server, resized),
    "not numbers": lambda server: setattr(
        server, "after", lambda name, out: name == "raw" and {k: v * np.nan for k, v in out.items()}
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_model_that_the_client_cannot_use_gives_no_result(server, protocol, fault):
    FAULTS[fault](server)
    assert failure(server.urls[protocol]).reason == "model_unusable"


def test_a_proxy_with_tls_and_a_token(protocol, expected, monkeypatch, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with ModelServer(SHIPPED, "right-token", authority.issue_cert("127.0.0.1")) as proxy:
        url = proxy.urls[protocol] + ("/proxied/" if protocol == "rest" else "")
        monkeypatch.setenv(TOKEN, "wrong-token")
        assert failure(url).reason == "server_untrusted"
        assert not proxy.requests
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        denial = failure(url)
        assert denial.reason == "server_denied"
        assert "wrong-token" not in denial.message
        monkeypatch.setenv(TOKEN, "right-token")
        assert_same_mm(measured(url), expected)


def test_only_pixels_are_sent(server, protocol, tmp_path):
    folder = forms.save(forms.slices(chest()), tmp_path / "private-folder")
    assert infer(folder, "--identify", "--server", server.urls[protocol])[0] == 0
    sent = b"".join(server.requests)
    assert b"hu_int16" in sent
    for secret in (*forms.PATIENT.values(), forms.STUDY_UID, forms.SERIES_UID, "private-folder"):
        assert secret.encode() not in sent


@pytest.mark.parametrize("scheme", ["http", "grpc"])
def test_an_outage_fails_every_scan_and_spares_earlier_results(scheme, tmp_path):
    (tmp_path / "results.csv").write_text("earlier")
    with closed_port() as port:
        url = f"{scheme}://127.0.0.1:{port.getsockname()[1]}"
        status, lines = infer("a.nii", "b.nii", "--server", url, "--out", tmp_path)
    assert status == 1
    assert [(line["status"], line["reason"]) for line in lines] == [
        ("failed", "server_unavailable")
    ] * 2
    assert (tmp_path / "results.csv").read_text() == "earlier"


@pytest.mark.parametrize("status", [200, 307])
def test_a_login_page_or_a_redirect_is_no_answer(status, server):
    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Location", server.urls["rest"] + self.path)
            self.end_headers()
            self.wfile.write(b"<html>Sign in</html>")

    with HTTPServer(("127.0.0.1", 0), Page) as page:
        threading.Thread(target=page.handle_request, daemon=True).start()
        assert failure(f"http://127.0.0.1:{page.server_port}").reason == "server_error"
    assert not server.requests


@pytest.mark.parametrize(
    "url", ["", "host:8501", "ftp://host", "http://", "http://host:x", "https://me:secret@host"]
)
def test_a_wrong_address_is_not_echoed(url):
    with pytest.raises(InputError, match="must look like") as caught:
        Address.parse(url)
    assert "secret" not in str(caught.value)


def test_a_token_never_crosses_a_network_unencrypted(monkeypatch):
    monkeypatch.setenv(TOKEN, "token")
    for url in ("http://models.example:8501", "grpc://192.0.2.1:8500"):
        with pytest.raises(InputError, match="unencrypted"):
            Address.parse(url)
    assert Address.parse("http://[::1]:8501").headers == {"authorization": "Bearer token"}
