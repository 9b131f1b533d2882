from dataclasses import replace

import pytest

import pectus_tf
from pectus_tf import Assessor, InputError, RefusedError
from pectus_tf.scans import write_nifti
from tests import forms
from tests.patients import chest


@pytest.fixture
def folder(tmp_path):
    write_nifti(chest(), tmp_path / "chest.nii")
    (tmp_path / "damaged.nii").write_text("no scan")
    return tmp_path


def test_assess_measures_the_phantom(folder):
    found = pectus_tf.assess(folder / "chest.nii")
    assert found.source == str(folder / "chest.nii")
    assert found.indices.haller == pytest.approx(250 / 60, rel=0.08)


@pytest.mark.parametrize(("name", "reason"), [("damaged.nii", "damaged"), ("", "several_scans")])
def test_assess_raises_where_there_is_not_one_result(folder, name, reason):
    with pytest.raises(RefusedError) as caught:
        pectus_tf.assess(folder / name)
    assert caught.value.reason == reason


def test_assess_all_goes_on_past_a_refusal(folder):
    assert [result.status for result in Assessor().assess_all(folder)] == ["ok", "refused"]


def test_a_series_that_cannot_be_measured_gives_way_to_the_next(tmp_path):
    solid = replace(chest(), stored=chest().stored.copy())
    solid.stored[:, 8:-8, 8:-8] = solid.stored[:, 8:-8, 8:-8].clip(30)
    forms.save(forms.slices(solid, "2.25.1"), tmp_path / "a")
    forms.save(forms.slices(chest(), "2.25.2"), tmp_path / "b")
    (source,) = pectus_tf.scans.find_scans(tmp_path)
    ordered = sorted(source.candidates, key=lambda candidate: candidate.series.series_uid)
    assert len(ordered) == 2
    result, _ = Assessor().assess_source(replace(source, candidates=tuple(ordered)))
    assert (result.status, result.series.series_uid) == ("ok", "2.25.2")
    assert result.warnings[0].code == "series_refused"
    assert "Routine (no_chest)" in result.warnings[0].message
    refusal, _ = Assessor().assess_source(replace(source, candidates=tuple(ordered)), 9999)
    assert refusal.reason == "no_chest"
    assert refusal.message.endswith("refused too: Routine (level_outside_scan).")


def test_wrong_models_are_the_users_error(tmp_path):
    with pytest.raises(InputError, match="holds no version"):
        Assessor(tmp_path)
    with pytest.raises(InputError, match="no runtime"):
        Assessor(runtime="onnx")
    with pytest.raises(InputError, match="not both"):
        Assessor(tmp_path, server="http://127.0.0.1:8501")


def test_damage_that_shows_only_in_decoding_gives_the_result_of_a_whole_read(tmp_path):
    forms.SAME["jpeg_ls"](chest(), tmp_path)
    (source,) = pectus_tf.scans.find_scans(tmp_path)
    for file in sorted(tmp_path.iterdir())[40:42]:
        file.write_bytes(file.read_bytes().replace(b"\xff\xd8\xff", bytes(3)))
    found = Assessor().result_of(source)
    assert [notice.code for notice in found.warnings][:2] == ["damaged_files", "missing_slices"]
    assert found == Assessor().assess_source(source)[0]
