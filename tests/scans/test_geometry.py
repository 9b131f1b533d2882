"""However a volume is laid out, a marked voxel is found at the same point in the patient."""

from dataclasses import replace
from itertools import permutations, product

import nibabel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation

from pectus_tf.scans import AIR_HU, Scan, find_scans, read_scan, write_nifti
from tests import forms

SHAPE_KJI, MARK_KJI, MARK_HU = (5, 6, 7), (1, 2, 4), 1000
LAYOUTS = [
    np.eye(3)[:, order] * flips
    for order in permutations(range(3))
    for flips in product((1, -1), repeat=3)
]


def triples(low, high):
    return st.tuples(*[st.floats(low, high)] * 3).map(np.array)


@st.composite
def affines(draw, most_shear=0.5):
    turn = Rotation.from_rotvec(draw(triples(-0.4, 0.4))).as_matrix()
    shear = np.eye(3)
    shear[:2, 2] = draw(triples(-most_shear, most_shear))[:2]
    axes = turn @ draw(st.sampled_from(LAYOUTS)) @ shear * draw(triples(0.3, 6))
    return np.column_stack([axes, draw(triples(-900, 900))])


def marked(affine):
    hu = np.zeros(SHAPE_KJI, np.int16)
    hu[MARK_KJI] = MARK_HU
    return Scan.from_affine(hu, affine), affine @ [*MARK_KJI[::-1], 1]


def decoded(path):
    return find_scans(path)[0].candidates[0].decode()


@given(affines(), st.permutations(range(5)), st.lists(st.floats(-0.2, 0.2), min_size=5, max_size=5))
def test_dicom_keeps_the_mark_in_place(tmp_path_factory, affine, order, unevenness):
    scan, mark = marked(affine)
    moves = np.outer(unevenness, affine[:, 2])
    scan = replace(scan, origins_lps_mm=scan.origins_lps_mm + moves)
    path = forms.dicom()(forms.sliced(scan, order), tmp_path_factory.mktemp("dicom"))
    assert decoded(path).hu_at(mark + moves[MARK_KJI[0]]) == pytest.approx(MARK_HU, abs=5)


@given(affines(), st.sampled_from([nibabel.Nifti1Image, nibabel.Nifti2Image]))
def test_an_sform_keeps_the_mark_in_place(tmp_path_factory, affine, kind):
    scan, mark = marked(affine)
    path = forms.nifti(kind=kind)(scan, tmp_path_factory.mktemp("sform"))
    assert decoded(path).hu_at(mark) == pytest.approx(MARK_HU, abs=5)


@given(affines(most_shear=0), st.sampled_from([nibabel.Nifti1Image, nibabel.Nifti2Image]))
def test_a_qform_keeps_the_mark_in_place(tmp_path_factory, affine, kind):
    scan, mark = marked(affine)
    form = forms.nifti(kind=kind, qform=lambda affine: affine, sform=lambda affine: None)
    path = form(scan, tmp_path_factory.mktemp("qform"))
    assert decoded(path).hu_at(mark) == pytest.approx(MARK_HU, abs=30)


def test_all_48_layouts_agree_in_both_forms_and_by_their_letters(tmp_path):
    for layout in LAYOUTS:
        scan, mark = marked(np.column_stack([layout * [1, 2, 3], [0, 0, 0]]))
        letters = "".join(nibabel.aff2axcodes(forms.ras_affine(scan)))
        stated = decoded(forms.nifti(qform=lambda affine: affine)(scan, tmp_path))
        (unstated,) = find_scans(
            forms.nifti(sform=lambda _: None)(scan, tmp_path), orientation=letters
        )
        assert stated.hu_at(mark) == unstated.candidates[0].decode().hu_at(mark) == MARK_HU


@given(affines())
def test_sampling_is_trilinear(affine):
    random = np.random.default_rng(0)
    stored = random.integers(-500, 500, SHAPE_KJI, np.int16)
    scan = replace(Scan.from_affine(stored, affine), slopes=np.linspace(1, 2, 5))
    kji = random.uniform(-0.49, np.array(SHAPE_KJI) - 0.51, (200, 3))
    expected = map_coordinates(forms.hu_of(scan), kji.T, order=1, mode="nearest")
    assert scan.hu_at(kji[:, ::-1] @ affine[:, :3].T + affine[:, 3]) == pytest.approx(
        expected, abs=3
    )


def test_beyond_half_a_voxel_nothing_was_scanned():
    scan = Scan.from_affine(np.full((3, 3, 3), 40, np.int16), np.diag([2.0, 2, 2, 1]))
    points = np.array([[-0.9, 0, 0], [-1.1, 0, 0], [0, 5.1, 0], [0, 0, 4.9], [0, 0, 5.1]])
    assert scan.hu_at(points, outside=7).tolist() == [40, 7, 7, 40, 7]
    assert scan.hu_at(points[[1, 2]]).tolist() == [AIR_HU, AIR_HU]


def test_padding_is_air_before_it_is_interpolated():
    stored = np.tile(np.array([-3024, 0], np.int16), (2, 2, 1))
    assert Scan.from_affine(stored, np.eye(4)).hu_at(np.array([0.5, 0, 0])) == -500


@pytest.mark.parametrize("shape_ji", [(768, 768), (1024, 1024), (512, 700)])
def test_large_matrices_and_metal_keep_their_values(shape_ji, tmp_path):
    stored = np.full((2, *shape_ji), -1000, np.int16)
    stored[1, -2, -3] = 30000
    scan = Scan.from_affine(stored, np.diag([0.4, 0.3, 5, 1]))
    read = read_scan(forms.dicom(PixelRepresentation=0)(scan, tmp_path))
    point = np.array([(shape_ji[1] - 3) * 0.4, (shape_ji[0] - 2) * 0.3, 5])
    assert read.hu_at(point) == pytest.approx(30000, rel=1e-3)


def test_a_written_scan_is_the_same_to_nibabel(body, tmp_path):
    write_nifti(body, tmp_path / "ct.nii.gz")
    image = nibabel.load(tmp_path / "ct.nii.gz")
    assert np.array_equal(image.get_fdata().T, body.stored)
    assert image.affine @ [1, 1, 1, 1] == pytest.approx([152, 102.5, -417, 1])
    with pytest.raises(ValueError, match="unevenly"):
        write_nifti(forms.sliced(body, [0, 1, 3]), tmp_path / "uneven.nii")
