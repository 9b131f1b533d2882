import json

import numpy as np
import pytest
from pytest import approx

from pectus_tf.labels.structures.cut import Cut
from pectus_tf.labels.structures.files import read_boxes
from pectus_tf.structures import STRUCTURES, iou, stacked
from tests.command_line import invoke
from tests.conftest import ROOT

LABELS = ROOT / "labels"


def ball(centre, radius_mm):
    points = np.indices((61, 61, 61)).reshape(3, -1).T * 2 - 60
    return points[np.linalg.norm(points, axis=1) <= radius_mm] + centre


def test_a_box_is_the_section_through_the_centroid_with_a_margin():
    cut = Cut({"organ": ball([10, 20, 30], 40)}, STRUCTURES["LiverCoronal"], scale=1)
    assert cut.around("organ") == approx(np.array([[-35, 20, -15], [55, 20, 75]]), abs=2.1)


def test_a_walls_box_runs_from_inside_the_lungs_edge_to_beyond_the_ribs():
    cut = Cut({"left_lung": ball([70, 0, 0], 50)}, STRUCTURES["LeftChestWallAxial"], scale=1)
    # 30 mm from its middle, the circle's edge lies at 70 + 40.
    expected = np.array([[110 - 5, -30, 0], [120 + 20, 30, 0]])
    assert cut.wall("left", 0, across=0, outward=1) == approx(expected, abs=3)


def test_the_command_makes_the_shipped_labels_and_refuses_a_collapsed_lung(corpus, tmp_path):
    atlas = corpus / "train/lidc-0001.nii.gz", corpus / "atlas/lidc-0001-segments.nii.gz"
    arguments = [
        "label", corpus / "train", "--atlas", *atlas, LABELS / "structures/atlas.toml",
        "--hints", LABELS / "structures/corrections.toml", "--out", tmp_path,
        "--only", "lidc-0132", "--only", "lungdx-e0005",
    ]  # fmt: skip
    done = invoke(*arguments)
    assert done.exit_code == 1
    assert "lungdx-e0005: The atlas fits only" in done.stderr
    (path,) = (tmp_path / "structures").iterdir()
    made, shipped = (read_boxes(at, None) for at in (path, LABELS / "structures/train" / path.name))
    assert made.keys() == shipped.keys()
    np.testing.assert_allclose(stacked(made), stacked(shipped), atol=3)
    assert {sheet.stem for sheet in (tmp_path / "sheets").iterdir()} == set(STRUCTURES)


@pytest.mark.parametrize("split", ["train", "test"])
def test_the_shipped_labels_lie_as_anatomy_does(split):
    paths = list((LABELS / "structures" / split).glob("*.json"))
    assert len(paths) >= 8
    for path in paths:
        boxes = {k: box for k, box in read_boxes(path, None).items() if box is not None}
        x, y, z = (
            {label: box[:, axis].mean() for label, box in boxes.items()} for axis in range(3)
        )
        for label in (label for label in boxes if label.startswith("Right")):
            assert x[label] < x["SpineSagittal"] < x.get(label.replace("Right", "Left"), np.inf)
        assert z["TransversalAortaAxial"] > z["PulmonaryArteryAxial"] > z["WholeHeartAxial"]
        assert y["SternumAxial"] < y["AscendingAortaAxial"] < y["Trachea2Coronal"], path.name
        assert y["Trachea2Coronal"] < y["SpineCoronal"], path.name


def test_the_sternums_box_holds_the_joint_that_the_surface_labels_mark():
    structure = STRUCTURES["SternumSagittal"]
    for path in (LABELS / "structures/train").glob("*.json"):
        box = read_boxes(path, None)[structure.label]
        landmarks = json.loads((LABELS / "surfaces" / path.name).read_text())["landmarks_lps_mm"]
        joint = np.array(landmarks["manubriosternal_joint"])
        assert abs(joint[0] - box[0, 0]) < 12, path.name
        assert iou(structure, box, joint + np.array([[-0.5], [0.5]])) > 0, path.name
