"""What a command loads decides how soon it answers."""

import subprocess
import sys

from tests import patients
from tests.conftest import ROOT


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", ROOT / "cli.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_loads_every_command_and_no_numerical_library():
    imported = imported_by("--help")
    assert "pectus_tf.commands.options" in imported
    assert not imported & {"numpy", "tensorflow", "matplotlib"}


def test_measuring_a_nifti_file_loads_only_numpy_and_litert(tmp_path):
    imported = imported_by("infer", patients.nifti(tmp_path, name="ct.nii.gz"))
    slow = "tensorflow keras matplotlib scipy nibabel pydicom pydantic PIL jinja2 tqdm urllib3"
    reporting = "reportlab highdicom requests pynetdicom pectus_tf.sweep"
    assert "ai_edge_litert" in imported
    assert not imported & {*slow.split(), *reporting.split()}


def test_a_report_needs_no_tensorflow(tmp_path):
    imported = imported_by("demo", "--out", tmp_path)
    assert "reportlab" in imported
    assert not imported & {"tensorflow", "keras"}
