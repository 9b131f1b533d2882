"""One segmented scan, cut into the parts from which the rules make boxes."""

import tomllib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import nibabel
import numpy as np

from pectus_tf.labels.propose.upright import Upright
from pectus_tf.result import InputError
from pectus_tf.scans import read_scan
from pectus_tf.scans.nifti.header import RAS_TO_LPS

BONE_SEGMENTS = (*range(25, 51), *range(69, 79), *range(91, 117))
"""In TotalSegmentator's numbering."""


@dataclass(frozen=True, eq=False)
class Atlas:
    """`parts` holds 1 + the index into `names`, and 0 where there is no part."""

    chest: Upright
    bones: np.ndarray
    parts: np.ndarray
    names: tuple[str, ...]


def read_atlas(scan: Path, segments: Path, recipe: Path) -> Atlas:
    chest = Upright.of(read_scan(scan))
    points = np.stack(np.meshgrid(chest.z_mm, chest.y_mm, chest.x_mm, indexing="ij")[::-1], -1)
    try:
        image: Any = nibabel.load(segments)
        ijk = nibabel.affines.apply_affine(np.linalg.inv(RAS_TO_LPS @ image.affine), points)
        values = np.asarray(image.dataobj)[tuple(np.moveaxis(np.rint(ijk).astype(int), -1, 0))]
        fields = tomllib.loads(recipe.read_text("utf-8-sig"))
        if fields["format"] != 1:
            raise ValueError(f"its format is {fields['format']}")
        names = tuple(dict.fromkeys(part["name"] for part in fields["parts"]))
        parts = np.zeros(values.shape, np.uint8)
        for part in fields["parts"]:
            parts[_mask(part, values, chest.hu, points)] = 1 + names.index(part["name"])
    except (LookupError, TypeError, ValueError, nibabel.filebasedimages.ImageFileError) as error:
        raise InputError(f"{segments} and {recipe} make no atlas of {scan}: {error!r}") from error
    return Atlas(chest, np.isin(values, BONE_SEGMENTS), parts, names)


def _mask(
    part: dict[str, Any], segments: np.ndarray, hu: np.ndarray, points: np.ndarray
) -> np.ndarray:
    low_hu, high_hu = part.get("hu", (-np.inf, np.inf))
    mask = (low_hu <= hu) & (hu <= high_hu)
    if "segments" in part:
        mask &= np.isin(segments, part["segments"])
    if "box" in part:
        mask[mask] = _in_box(points[mask], *part["box"])
    if "tubes" in part:
        balls = np.vstack([_balls(np.array(tube, float)) for tube in part["tubes"]])
        centres, radii = balls[:, :3], balls[:, 3:]
        mask &= _in_box(points, (centres - radii).min(0), (centres + radii).max(0))
        mask[mask] = (np.linalg.norm(points[mask] - centres[:, None], axis=2) <= radii).any(0)
    return mask


def _in_box(points: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.all((low <= points) & (points <= high), axis=-1)


def _balls(tube: np.ndarray) -> np.ndarray:
    return np.vstack([tube, *(np.linspace(start, end, 10) for start, end in pairwise(tube))])
