import shutil

import pytest

from pectus_tf.scans import write_nifti
from tests.patients import chest


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """Makes `archive/N/ct.nii` for so many patients, in a new working folder."""
    monkeypatch.chdir(tmp_path)

    def make(count):
        write_nifti(chest(), tmp_path / "ct.nii")
        for number in range(count):
            (folder := tmp_path / "archive" / str(number)).mkdir(parents=True)
            shutil.copy(tmp_path / "ct.nii", folder)
        return "archive"

    return make
