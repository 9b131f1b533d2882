from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pectus_tf.labels.structures.cip import from_cip, to_cip
from pectus_tf.labels.structures.corrections import read_box_corrections
from pectus_tf.labels.structures.files import read_boxes, write_boxes
from pectus_tf.result import InputError
from pectus_tf.scans import Scan

BOXES = {
    "LiverAxial": np.array([[-8.0, 24, 36], [2, 30, 36]]),
    "SpineSagittal": np.array([[-4.0, 22, 33], [-4, 28, 45]]),
    "LeftKidneyAxial": None,
}


def scan(steps=((2, 0, 0), (0, 2, 0), (0, 0, 3))):
    ijk_to_lps = np.eye(4)
    ijk_to_lps[:3] = np.column_stack([steps, [-10, 20, 30]])
    return Scan.from_affine(np.zeros((7, 8, 9), np.int16), ijk_to_lps)


def xml(system, label, start, size):
    start, size = ("".join(f"<value>{v}</value>" for v in vector) for vector in (start, size))
    return (
        f"<GeometryTopologyData><CoordinateSystem>{system}</CoordinateSystem><BoundingBox>"
        f"<Description>{label}</Description><Start>{start}</Start><Size>{size}</Size>"
        "</BoundingBox></GeometryTopologyData>"
    )


def test_json_keeps_present_absent_and_unknown_apart(tmp_path):
    write_boxes(BOXES, tmp_path / "a.json")
    np.testing.assert_equal(read_boxes(tmp_path / "a.json", scan()), BOXES)


def test_xml_holds_flat_boxes_in_voxel_indices_in_the_schemas_order():
    root = ElementTree.fromstring(to_cip(BOXES, scan()))
    assert [child.tag for child in root] == [
        "CoordinateSystem", "LPStoIJKTransformationMatrix", "Spacing", "Origin", "Dimensions",
        "BoundingBox", "BoundingBox",
    ]  # fmt: skip
    assert root.findtext("CoordinateSystem") == "IJK"
    assert [value.text for value in root.find("Dimensions")] == ["9", "8", "7"]
    liver = [(child.tag, "".join(child.itertext()).split()) for child in root.find("BoundingBox")]
    assert liver == [
        ("Id", ["1"]), ("ChestRegion", ["25"]), ("ChestType", ["0"]), ("ImageFeature", ["0"]),
        ("Description", ["LiverAxial"]), ("Start", ["1", "2", "2"]), ("Size", ["5", "3", "0"]),
    ]  # fmt: skip


@given(st.permutations(range(3)), st.tuples(*[st.sampled_from([-1, 1])] * 3), st.booleans())
def test_xml_comes_back_however_the_voxels_are_stored(order, signs, is_tilted):
    steps = np.array([[2, 0, 0], [0, 2, 0.5 * is_tilted], [0, 0, 3]])[:, order] * signs
    back = from_cip(to_cip(BOXES, scan(steps)), scan())
    assert back.keys() == {"LiverAxial", "SpineSagittal"}
    for label, corners in back.items():
        np.testing.assert_allclose(np.sort(corners, axis=0), BOXES[label], atol=1e-4)


@pytest.mark.parametrize(
    ("system", "start", "size"),
    [
        ("IJK", (1, 2, 2), (5, 3, 0)),
        ("RAS", (-2, -30, 36), (10, 6, 0)),
        ("LPS", (2, 30, 36), (-10, -6, 0)),
    ],
)
def test_each_coordinate_system_and_the_old_spelling_are_read(system, start, size, tmp_path):
    (tmp_path / "a.xml").write_text(xml(system, "LeftCoronoraryArteryAxial", start, size))
    expected = {"LeftCoronaryArteryAxial": BOXES["LiverAxial"]}
    np.testing.assert_equal(read_boxes(tmp_path / "a.xml", scan()), expected)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.xml", xml("UNKNOWN", "LiverAxial", (0, 0, 0), (5, 3, 0)), "CoordinateSystem"),
        ("a.xml", xml("LPS", "LiverAxial", (0, 0, 0), (0, 3, 5)), "axial plane"),
        ("a.xml", xml("LPS", "LiverAxial", (0, 0, 0), (3, "nan", 0)), "axial plane"),
        ("a.xml", xml("LPS", "NoduleAxial", (0, 0, 0), (5, 3, 0)), "no BoundingBox"),
        ("a.xml", "<Geometry", "unclosed"),
        ("a.json", '{"format": 2, "corners_lps_mm": {}}', "format 1"),
        ("a.json", '{"format": 1, "corners_lps_mm": {"Liver": null}}', "no structure"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(name, text, cause, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_boxes(tmp_path / name, scan())


def test_corrections_replace_drop_and_move(tmp_path):
    (tmp_path / "c.toml").write_text(
        'format = 1\n[a]\nSpleenCoronal = [25, -8, 33, 2, 45]\ndrop = ["LiverAxial"]\n'
        'absent = ["SpineSagittal"]\ncarina = [1, 2, 3]'
    )
    corrections = read_box_corrections(tmp_path / "c.toml")["a"]
    spleen = [[-8, 25, 33], [2, 25, 45]]
    np.testing.assert_equal(
        corrections.mend(BOXES, scan().bounds_lps_mm),
        {"SpleenCoronal": np.array(spleen), "SpineSagittal": None, "LeftKidneyAxial": None},
    )
    moved = corrections.move({"carina": np.array([[0, 0, 0], [2, 2, 2]])})
    assert moved["carina"].tolist() == [[0, 1, 2], [2, 3, 4]]
    with pytest.raises(InputError, match="carina"):
        corrections.move({})
