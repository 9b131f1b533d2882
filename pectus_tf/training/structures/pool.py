"""Renders warped copies of the labelled scans, with their boxes, to a disk cache."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy import ndimage
from scipy.spatial.transform import Rotation
from tqdm import tqdm

from pectus_tf.labels.corpus import LabelledScan
from pectus_tf.labels.structures.corpus import read_boxed
from pectus_tf.lungs import find_lungs
from pectus_tf.result import InputError
from pectus_tf.scans import Scan
from pectus_tf.simulate.acquisition import voxel_grid
from pectus_tf.simulate.deformity import Funnel
from pectus_tf.simulate.warp import Affine, Push, Squeeze, Step, Warp, Warped
from pectus_tf.structure_settings import BlockSettings
from pectus_tf.structure_views import Block
from pectus_tf.structures import IS_FLAT, STRUCTURES, Boxes, stacked
from pectus_tf.training.pool import cached_rows
from pectus_tf.views import Frame

FUNNEL_SHARE = 0.25


def record_type(view: BlockSettings) -> np.dtype:
    """Corners are in voxels, and NaN where a structure is absent or not known."""
    return np.dtype(
        [
            ("hu", np.int16, view.shape[:3]),
            ("corners_px", np.float32, (len(STRUCTURES), 2, 3)),
            ("is_known", bool, len(STRUCTURES)),
            ("voxel_mm", np.float32),
        ]
    )


def cached_pool(
    cache: Path, scans: list[LabelledScan], view: BlockSettings, count: int, seed: int
) -> list[np.void]:
    """`count` records a scan, the first of them unwarped. They stay on disk."""
    pool: list[np.void] = []
    for scan in tqdm(scans, "Rendering", unit="scan", disable=None):
        recipe = f"{scan.id} {view} {count} {seed}".encode() + scan.label_path.read_bytes()
        digest = hashlib.sha256(recipe).hexdigest()[:16]
        rows = _rows(scan, view, count, np.random.default_rng(int(digest, 16)))
        pool += cached_rows(cache / f"structures-{digest}", record_type(view), rows)
    return pool


def _rows(
    labelled: LabelledScan, view: BlockSettings, count: int, rng: Generator
) -> Iterator[tuple]:
    scan, boxes = read_boxed(labelled)
    if (lungs := find_lungs(scan)) is None:
        raise InputError(f"{labelled.scan_path} shows no lungs. Remove its label file.")
    corners = stacked(boxes)
    is_known = [label in boxes for label in STRUCTURES]
    block = Block.around(lungs, view)
    yield block.sample(scan).round(), block.to_px(corners), is_known, block.voxel_mm
    smooth = _smoothed(scan, block.voxel_mm / 4)
    for _ in range(count - 1):
        warp = _random_warp(lungs, boxes, rng)
        hu = block.sample(Warped(smooth, warp), smooth=False)
        yield hu.round(), block.to_px(moved_boxes(corners, warp)), is_known, block.voxel_mm


def moved_boxes(corners: np.ndarray, warp: Warp) -> np.ndarray:
    """Each box follows the ellipse inside it, as an organ would, and is made flat again."""
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    circle = np.zeros((len(corners), len(turns), 3))
    for ring, structure in zip(circle, STRUCTURES.values(), strict=True):
        ring[:, structure.in_plane] = np.column_stack([np.cos(turns), np.sin(turns)])
    rings = corners.mean(1, keepdims=True) + circle * np.diff(corners, axis=1) / 2
    has_box = np.isfinite(rings).all((1, 2))
    rings[has_box] = warp.forward(rings[has_box])
    extent = np.stack([rings.min(1), rings.max(1)], axis=1)
    return np.where(IS_FLAT[:, None], rings.mean(1, keepdims=True), extent)


def _smoothed(scan: Scan, sigma_mm: float) -> Scan:
    """One sample of this is as blurred as a voxel of `Block.sample`, at a quarter of the cost."""
    spacing_mm = np.maximum(scan.spacing_lps_mm, 1.5)
    planes, ijk_to_lps = voxel_grid(scan.bounds_lps_mm, spacing_mm)
    hu = np.array([scan.hu_at(plane) for plane in planes])
    return Scan.from_affine(ndimage.gaussian_filter(hu, sigma_mm / spacing_mm[::-1]), ijk_to_lps)


def _random_warp(lungs: Frame, boxes: Boxes, rng: Generator) -> Warp:
    """Another build, posture and size; the size stands for a poor first guess of the frame."""
    centre = lungs.centre_lps_mm
    stretch = rng.uniform([0.95, 0.78, 0.86], [1.05, 1.14, 1.14]) * np.exp(rng.normal(0, 0.07))
    turn = Rotation.from_rotvec(rng.normal(0, [2, 2, 5]), degrees=True).as_matrix()
    steps: list[Step] = [Affine(np.eye(3) / lungs.scale, centre, np.zeros(3))]
    sternum, spine = boxes.get("SternumSagittal"), boxes.get("SpineCoronal")
    if sternum is not None and spine is not None and rng.random() < FUNNEL_SHARE:
        sternum_end, back = (np.array([sternum[0], spine[0]]) - centre) / lungs.scale
        steps.append(_funnel(sternum_end, back, rng))
    steps += [Push.rippling(axis, {110: 9, 70: 5, 45: 3.5, 30: 2}, 0.06, rng) for axis in range(3)]
    steps.append(Affine(turn * stretch * lungs.scale, np.zeros(3), centre + rng.normal(0, 4, 3)))
    return Warp(tuple(steps))


def _funnel(sternum_end: np.ndarray, spine: np.ndarray, rng: Generator) -> Squeeze:
    (end_x, end_y, end_z), back_y = sternum_end.tolist(), float(spine[1]) - 15
    funnel, depth_mm = Funnel.random(rng), rng.uniform(0.1, 0.55) * (back_y - end_y)

    def shape(x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        front, back = np.full_like(x, end_y + 20), back_y + (np.abs(x - end_x) - 25).clip(0, 45)
        depth = funnel.push_mm(x - end_x, z - end_z, depth_mm)
        return front, back, np.minimum(depth, 0.75 * (back - front))

    return Squeeze(shape)
