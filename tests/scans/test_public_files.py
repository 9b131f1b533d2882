"""Files from real scanners and converters, against values computed with pydicom and nibabel."""

import csv

import numpy as np
import pytest

from pectus_tf.result import RefusedError
from pectus_tf.scans import find_scans, read_scan
from pectus_tf.scans.dicom.frames import read_frames
from pectus_tf.scans.dicom.pixels import Slices
from pectus_tf.scans.files import File
from tests import forms
from tests.conftest import shared

READ = """tilt_even_spacing tilt_uneven_spacing tilt_without_tilt_tag missing_slice
localiser_mixed_in enhanced_multiframe series_jpeg2000_overlapping per_slice_intercept
dicomdir_two_patients/98892001 derived_no_preamble derived_per_slice_rescale nifti_sform_only
derived_nifti_qform_only derived_nifti_shear derived_nifti_metres derived_nifti_scl_slope
derived_nifti_4d_one_volume"""
SYNTAXES = """implicit_vr big_endian deflate rle jpeg_lossless_p14 jpeg_lossless_sv1
jpegls_lossless jpegls_near_lossless jpeg2000_lossless jpeg2000_lossy"""
REFUSED = {
    "same_position_monitoring": "single_slice",
    "enhanced_perfusion_map": "not_hu",
    "dicomdir_two_patients/98892001/CT2N": "no_ct",
    "dicomdir_two_patients/77654033": "gap",
    "dicomdir_two_patients/98892003": "no_ct",
    "no_preamble_stray_byte": "damaged",
    "nifti_qform_only": "not_hu",
    "nifti_big_endian_mr": "not_hu",
    "nifti_4d_scaled_mr": "several_volumes",
    "nifti2_4d_mr": "several_volumes",
    "derived_nifti_forms_conflict": "conflicting_orientation",
    "derived_nifti_codes_zero": "no_orientation",
    "derived_nifti_truncated_gzip": "damaged",
} | {f"syntax_{syntax}": "single_slice" for syntax in SYNTAXES.split()}


@pytest.fixture(scope="module")
def formats():
    return shared("formats")


@pytest.fixture(scope="module")
def manifest(formats):
    with (formats / "manifest.csv").open() as file:
        return {row["folder"]: row for row in csv.DictReader(file)}


def numbers(text):
    return [float(number) for number in text.split()]


def assert_values(hu, row, tolerance=1e-3):
    expected = [float(row[f"hu_{name}"]) for name in ("min", "max", "mean")]
    assert [hu.min(), hu.max(), hu.mean(dtype=float)] == pytest.approx(expected, abs=tolerance)


def assert_scan(scan, row):
    centres = forms.centres_of(scan)
    assert list(scan.stored.shape[::-1]) == numbers(row["shape_ijk"])
    assert centres[0, 0, 0] == pytest.approx(numbers(row["first_voxel_lps"]), abs=0.01)
    assert centres[-1, -1, -1] == pytest.approx(numbers(row["last_voxel_lps"]), abs=0.01)
    if row["slice_steps_mm"]:
        steps = np.diff(scan.origins_lps_mm @ scan.normal_lps)
        assert steps == pytest.approx(numbers(row["slice_steps_mm"]), abs=1e-3)
    assert_values(forms.hu_of(scan), row)


def test_every_set_is_tested(manifest):
    assert set(manifest) == {*READ.split(), *REFUSED, "dicomdir_two_patients"}


@pytest.mark.parametrize("folder", READ.split())
def test_a_set_reads_to_its_expected_values(folder, formats, manifest):
    scan = read_scan(formats / folder)
    assert_scan(scan, manifest[folder])
    assert [notice.code for notice in scan.warnings] == ["missing_slices"] * (
        folder == "missing_slice"
    )


@pytest.mark.parametrize("folder", REFUSED)
def test_a_set_is_refused_for_its_reason(folder, formats):
    with pytest.raises(RefusedError) as refusal:
        read_scan(formats / folder)
    assert refusal.value.reason == REFUSED[folder]


@pytest.mark.parametrize("folder", ["nifti_qform_only", "nifti_big_endian_mr"])
def test_a_volume_that_is_no_ct_decodes(folder, formats, manifest):
    assert_scan(find_scans(formats / folder)[0].candidates[0].decode(), manifest[folder])


@pytest.mark.parametrize("syntax", SYNTAXES.split())
def test_a_slice_decodes(syntax, formats, manifest):
    slices = Slices(read_frames(File.at(str(formats / f"syntax_{syntax}" / "CTImage.dcm"))))
    assert slices.decode(np.array([0]))
    row = manifest[f"syntax_{syntax}"]
    hu = slices.stored * slices.slopes + slices.intercepts
    assert_values(hu, row, tolerance=1 if "lossy" in row["expected"] else 1e-3)


def test_a_disc_of_two_patients_gives_two_sources(formats):
    sources = find_scans(formats / "dicomdir_two_patients" / "DICOMDIR")
    assert len({source.patient.id for source in sources}) == len(sources) == 2


def test_every_real_chest_is_in_hu_even_when_cropped_and_noisy(corpus, tmp_path):
    noise = np.random.default_rng(0)

    def tight_and_noisy(hu):
        middle = hu[tuple(slice(side // 3, -side // 3, 2) for side in hu.shape)]
        return (middle + noise.normal(0, 150, middle.shape)).astype("f4")

    for path in sorted((corpus / "train").glob("*.nii.gz"))[::3]:
        form = forms.nifti(values=tight_and_noisy, name="ct.nii", sform=lambda a: a * [2, 2, 2, 1])
        assert read_scan(form(read_scan(path), tmp_path)).warnings == ()
