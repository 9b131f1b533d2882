"""Model folders, ports and the comparison of results, for the tests of runtimes."""

import json
import shutil
import socket

import numpy as np

from pectus_tf.runtimes import SHIPPED, extras
from pectus_tf.settings import AXIAL, SAGITTAL

MODELS = SAGITTAL, AXIAL


def edited_models(folder, model, change):
    """A copy of the shipped models, with `change` applied to one's settings."""
    shutil.copytree(SHIPPED, folder)
    path = extras(folder, model) / "settings.json"
    settings = json.loads(path.read_text())
    change(settings)
    path.write_text(json.dumps(settings))
    return folder


def assert_same_mm(found, expected):
    """Two results' JSON fields agree within 0.1 mm."""
    assert found["status"] == expected["status"] == "ok", found
    for group in ("distances_mm", "keypoints_lps_mm"):
        for name, mm in expected[group].items():
            np.testing.assert_allclose(found[group][name], mm, atol=0.1, rtol=0, err_msg=name)


def closed_port():
    """A socket that holds a loopback port and refuses every connection to it."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    return held
