"""Corrections files and Slicer markups, as people save them."""

import json
from dataclasses import replace

import numpy as np
import pytest
from jsonschema import Draft7Validator

from pectus_tf.labels.corrections import KIND, scan_id
from pectus_tf.labels.edits import was_edited
from pectus_tf.labels.keypoints import chests_at
from pectus_tf.labels.markups import to_markups
from pectus_tf.labels.slices import read_corrections
from pectus_tf.measure.chest import KEYPOINTS
from pectus_tf.result import InputError, RefusedError
from pectus_tf.scans import read_scan
from pectus_tf.simulate.phantom import Phantom
from tests import forms, patients

CHEST = chests_at(Phantom().surfaces, np.array([0.0]))[0]
POINTS = {name: point.tolist() for name, point in CHEST.points_lps_mm.items()}
SHIFTED = {name: np.add(point, [35, 0, 0]) for name, point in POINTS.items()}


def _object(required=(), **properties):
    # Stricter than Slicer, so that a field which was never checked against it fails here.
    closed = {"type": "object", "additionalProperties": False}
    return closed | {"required": list(required), "properties": properties}


_TEXT, _FLAG, _NUMBER = ({"type": kind} for kind in ("string", "boolean", "number"))
_POINT = _object(
    id=_TEXT,
    label=_TEXT,
    description=_TEXT,
    position={"type": "array", "items": _NUMBER, "minItems": 3, "maxItems": 3},
    positionStatus={"enum": ["undefined", "preview", "defined"]},
)
MARKUP = _object(
    ["type"],
    type={"const": "Fiducial"},
    coordinateSystem={"enum": ["LPS", "RAS"]},
    coordinateUnits={"enum": ["mm", "um"]},
    locked=_FLAG,
    fixedNumberOfControlPoints=_FLAG,
    controlPoints={"type": "array", "items": _POINT},
    display=_object(pointLabelsVisibility=_FLAG, sliceProjection=_FLAG, glyphScale=_NUMBER),
)
"""What Slicer's markups-schema-v1.0.3.json demands of each field that we write."""


def from_scratch(points=POINTS, system="LPS", **markup):
    signs = [-1, -1, 1] if system == "RAS" else 1
    listed = [{"label": k, "position": np.multiply(at, signs).tolist()} for k, at in points.items()]
    return {
        "markups": [
            {"type": "Fiducial", "coordinateSystem": system, "controlPoints": listed} | markup
        ]
    }


def from_page(**moved):
    points = {name: point for name, point in (POINTS | moved).items() if point}
    return {"format": 1, "kind": KIND, "scan_id": scan_id(patients.scan()), "points_lps_mm": points}


@pytest.fixture
def read(tmp_path):
    def saved_and_read(content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / "points.json").write_text(text, encoding)
        return read_corrections(tmp_path / "points.json")

    return saved_and_read


@pytest.mark.parametrize("chest", [CHEST, None])
def test_markups_keep_to_slicers_schema(chest):
    fields = json.loads(to_markups("abc", chest))
    assert fields["@schema"].endswith("markups-schema-v1.0.3.json#")
    Draft7Validator(MARKUP).validate(*fields["markups"])


@pytest.mark.parametrize(
    "make",
    [
        from_page,
        lambda: to_markups(scan_id(patients.scan()), CHEST).decode(),
        from_scratch,
        lambda: from_scratch(system="RAS", coordinateUnits=["mm", "UCUM", "millimeter"]),
        lambda: from_scratch({f" {name.lower()}": POINTS[name] for name in KEYPOINTS[::-1]}),
        lambda: {"markups": [{"type": "Line"}, *from_scratch()["markups"]]},
        lambda: from_page(CP=[0, 0, 2.5]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_form_labels_the_same_chest(read, make, encoding):
    chest = read(make(), encoding).chest_in(patients.scan())
    assert chest.z_mm == 0
    assert chest.distances == CHEST.distances


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: '{"format": 1, "ki', "not whole JSON"),
        (lambda: [1, 2], "neither"),
        (lambda: patients.assessment().to_dict(), "neither"),
        (lambda: " " * 2_000_000, "larger than 1 MB"),
        (lambda: from_page() | {"format": 2}, "another release"),
        (lambda: from_page(RS=None), "no position for RS"),
        (lambda: from_page(RS=[float("nan"), 0, 0]), "RS is not three numbers"),
        (lambda: from_page(RS=[-125, 0, 20]), "RS lies 20 mm off"),
        (lambda: from_scratch({"F-1": [0, 0, 0]}), "'F-1'. Name them CA, CP"),
        (lambda: from_scratch(POINTS | {"ca": [0, 0, 0]}), "two points named 'CA'"),
        (lambda: from_scratch(coordinateUnits="um"), "millimetres"),
        (lambda: to_markups("abc", None).decode(), "no position for CA"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(read, make, said):
    with pytest.raises(InputError, match=f"points.json .*{said}"):
        read(make())


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: from_page() | {"scan_id": "0" * 24}, "corrections_other_scan"),
        (lambda: from_page() | {"scan_id": None}, "corrections_other_scan"),
        (lambda: from_scratch(SHIFTED), "corrections_other_scan"),
        (lambda: from_page(RS=POINTS["LS"], LS=POINTS["RS"]), "corrections_invalid"),
        (lambda: from_page(RP=POINTS["LP"], LP=POINTS["RP"]), "corrections_invalid"),
        (lambda: from_page(LS=[900, 0, 0]), "corrections_invalid"),
    ],
)  # fmt: skip
def test_points_that_do_not_fit_the_scan_are_refused(read, make, reason):
    with pytest.raises(RefusedError) as refused:
        read(make()).chest_in(patients.scan())
    assert refused.value.reason == reason


def test_edges_that_were_left_behind_are_dropped(read):
    assert tuple(read(from_page(CA=[0, -80, 0])).points_lps_mm) == KEYPOINTS


def test_a_scans_id_survives_anonymising_and_tells_scans_apart(tmp_path):
    scan = patients.scan()
    named = read_scan(patients.dicom(tmp_path / "a"))
    bare = read_scan(patients.dicom(tmp_path / "b", PatientID="", StudyInstanceUID="2.25.7"))
    shifted = replace(scan, origins_lps_mm=scan.origins_lps_mm + 1)
    assert scan_id(named) == scan_id(bare)
    assert len({scan_id(each) for each in (scan, shifted, forms.decoy(scan))}) == 3


def test_edited_markups_are_told_from_ours(tmp_path):
    path = tmp_path / "a.mrk.json"
    assert not was_edited(path)
    path.write_bytes(to_markups("abc", CHEST))
    assert not was_edited(path)
    path.write_text(path.read_text().replace('"locked": false', '"locked": true'))
    assert was_edited(path)
