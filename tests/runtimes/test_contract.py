"""Every model gives the same answer through every runtime."""

import json
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
import urllib3

from pectus_tf import Assessor
from pectus_tf.locator import Locator
from pectus_tf.runtimes import SHIPPED, load_network
from pectus_tf.runtimes.served import ServedNetwork, connect
from pectus_tf.scans import write_nifti
from pectus_tf.settings import AXIAL
from pectus_tf.structure_settings import CHEST_STRUCTURES
from pectus_tf.structures import stacked
from tests.command_line import invoke
from tests.patients import chest
from tests.runtimes.samples import MODELS, assert_same_mm

local = cache(load_network)


@cache
def seen():
    """The views that each network is shown for the phantom, and the result."""
    assessor, views = Assessor(), {model: [] for model in MODELS}
    for model, block in zip(MODELS, vars(assessor.pipeline).values(), strict=True):
        find = block.network.find_peaks
        block.network.find_peaks = lambda hu, f=find, to=views[model]: to.extend(hu) or f(hu)
    return views, assessor.assess_volume(chest()).to_dict()


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("runtime", ["saved-model", "rest", "grpc"])
def test_each_runtime_finds_the_peaks_that_litert_finds(model, runtime, urls):
    reference = local(SHIPPED, model, "litert")
    if runtime in urls:
        network = ServedNetwork(connect(urls[runtime]), model)
    else:
        network = local(SHIPPED, model, runtime)
    # More views than the server takes in one batch.
    hu = np.resize(seen()[0][model], (33, *reference.settings.view.shape))
    found, expected = network.find_peaks(hu), reference.find_peaks(hu)
    assert (network.version, network.settings) == (reference.version, reference.settings)
    clear = expected.scores[..., 0] > 0.3
    assert clear.any()
    np.testing.assert_allclose(found.scores[..., 0], expected.scores[..., 0], atol=1e-3)
    np.testing.assert_allclose(found.px[clear, 0], expected.px[clear, 0], atol=0.01)


@pytest.mark.parametrize("runtime", ["saved-model", "rest", "grpc"])
def test_each_runtime_gives_the_local_result(runtime, urls):
    assessor = Assessor(server=urls[runtime]) if runtime in urls else Assessor(runtime=runtime)
    found, expected = assessor.assess_volume(chest()).to_dict(), seen()[1]
    assert_same_mm(found, expected)
    assert found["models"] == expected["models"]


@pytest.mark.parametrize("runtime", ["saved-model", "rest", "grpc"])
def test_each_runtime_locates_the_structures_that_litert_locates(runtime, urls):
    locator = Locator(server=urls[runtime]) if runtime in urls else Locator(runtime=runtime)
    found, expected = (each.locate_volume(chest()) for each in (locator, Locator()))
    assert found.models == expected.models
    assert found.structures["WholeHeartAxial"].present
    np.testing.assert_allclose(stacked(found.boxes), stacked(expected.boxes), atol=0.11)


def test_only_locate_needs_the_structure_model_on_the_server(server, tmp_path):
    del server.models[CHEST_STRUCTURES]
    write_nifti(chest(), tmp_path / "ct.nii")
    arguments = tmp_path / "ct.nii", "--json", "--server", server.urls["rest"]
    assert invoke("infer", *arguments).exit_code == 0
    failed = json.loads(invoke("locate", *arguments, "--out", tmp_path / "out").stdout)
    assert (failed["status"], failed["reason"]) == ("failed", "model_missing")
    assert not (tmp_path / "out").exists()


def test_the_manuals_curl_call_returns_the_settings(urls):
    body = '{"signature_name": "settings", "inputs": {"request": [0]}}'
    reply = urllib3.request("POST", f"{urls['rest']}/v1/models/pectus_axial:predict", body=body)
    assert reply.json() == {"outputs": [local(SHIPPED, AXIAL, "litert").settings.to_json()]}


@pytest.mark.parametrize("served", [False, True])
def test_litert_and_rest_run_silently_and_without_tensorflow(served, urls, tmp_path):
    write_nifti(chest(), tmp_path / "ct.nii")
    program = (
        "import sys; sys.modules['tensorflow'] = None; import pectus_tf.commands as c; c.main()"
    )
    options = ["--server", urls["rest"]] if served else []
    done = subprocess.run(
        [sys.executable, "-c", program, "infer", "--json", tmp_path / "ct.nii", *options],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert_same_mm(json.loads(done.stdout), seen()[1])
