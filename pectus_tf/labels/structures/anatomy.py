"""A scan's parts as clouds of points: carried from the atlas, then tightened on the scan."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage, signal

from pectus_tf.labels.propose.upright import PIXEL_MM, Upright
from pectus_tf.scans import AIR_HU, TISSUE_HU

Parts = dict[str, np.ndarray]
"""By name, points of shape (n, 3) in LPS millimetres."""

SIDES = ("right", "left")
_ORGANS = ("liver", "spleen", "right_kidney", "left_kidney")
_BONES = ("right_scapula", "left_scapula", "sternum")
_AIRWAY_HU = -780


def parts_of(chest: Upright, carried: np.ndarray, names: Sequence[str]) -> Parts:
    hu = ndimage.uniform_filter(chest.hu, (1, 3, 3))
    masks = {name: carried == 1 + number for number, name in enumerate(names)}
    for name in _ORGANS:
        masks[name] = _solid(masks[name] & (hu > -20))
    for name in _BONES:
        masks[name] &= hu > 90
    for side in SIDES:
        masks[f"{side}_pectoralis"] &= hu > -30
    parts = {name: _points(chest, mask) for name, mask in masks.items()}
    parts |= _airway(chest, parts)
    for name in (f"{side}_humerus" for side in SIDES):
        if len(parts[name]):
            parts[name] = _humeral_head(chest, parts[name].mean(0))
    lungs = chest.lungs & ~ndimage.maximum_filter(masks["trachea"], (9, 9, 9))
    # The line from the spine to the sternum parts the lungs, however the patient lies.
    back, front = parts["spine"].mean(0), parts["sternum"].mean(0)
    middle_x = back[0] + (chest.y_mm - back[1]) * (front[0] - back[0]) / (front[1] - back[1])
    leftward = chest.x_mm - middle_x[:, None]
    central = ("heart", "left_ventricle", "descending_aorta", "ascending_aorta")
    shadow = np.any([masks[name].any(0) for name in central], axis=0)
    shadow = ndimage.binary_dilation(shadow, iterations=6)
    for side, half in zip(SIDES, (leftward < -12, leftward > 12), strict=True):
        lung = _solid(lungs & half)
        parts[f"{side}_lung"] = _points(chest, lung)
        parts[f"{side}_diaphragm"] = _floor(chest, lung, shadow | (np.abs(leftward) < 35))
    parts["heart"] = np.vstack([parts["heart"], parts["left_ventricle"]])
    parts["pulmonary_artery"] = np.vstack([parts["pulmonary_trunk"], parts["pulmonary_branches"]])
    return parts


def _points(chest: Upright, mask: np.ndarray) -> np.ndarray:
    k, j, i = np.unravel_index(np.flatnonzero(mask), mask.shape)
    return np.column_stack([chest.x_mm[i], chest.y_mm[j], chest.z_mm[k]])


def _solid(mask: np.ndarray) -> np.ndarray:
    """The largest piece, without the thin bridges that join it to its neighbours."""
    solid = np.zeros_like(mask)
    for box in ndimage.find_objects(mask.view(np.uint8)):
        pieces, _ = ndimage.label(ndimage.grey_opening(mask[box], (1, 3, 3)))
        solid[box] = pieces == 1 + np.argmax(np.bincount(pieces.ravel(), minlength=2)[1:])
    return solid


def _floor(chest: Upright, lung: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """The lung's underside, away from its rim and from where it rests on the mediastinum."""
    tall = lung.sum(0) * chest.step_mm > 50
    j, i = np.nonzero(ndimage.binary_erosion(tall, iterations=round(10 / PIXEL_MM)) & ~hidden)
    return np.column_stack([chest.x_mm[i], chest.y_mm[j], chest.z_mm[lung.argmax(0)[j, i]]])


def _airway(chest: Upright, parts: Parts) -> Parts:
    """Follows the trachea's air up, and down to its fork. Where that fails, the atlas's stands."""
    carried_z_mm = parts["carina"][:, 2].mean()
    upper = parts["trachea"][np.abs(parts["trachea"][:, 2] - carried_z_mm - 45) < 5]
    if not len(upper):
        return {}
    x, y, z = upper.mean(0)
    start, trachea = int(np.searchsorted(chest.z_mm, z)), np.zeros_like(chest.lungs)
    for levels in (range(start, len(chest.hu)), range(start, -1, -1)):
        lumen = np.hypot(chest.x_mm - x, chest.y_mm[:, None] - y) < 5
        for k in levels:
            pieces, _ = ndimage.label(ndimage.binary_opening(chest.hu[k] < _AIRWAY_HU))
            areas_mm2 = np.bincount(pieces.ravel()) * PIXEL_MM**2
            joined = [n for n in np.unique(pieces[lumen]) if n and 35 < areas_mm2[n] < 1200]
            if not joined or chest.z_mm[k] < carried_z_mm - 25:
                break
            if len(joined) > 1 and chest.z_mm[k] < carried_z_mm + 25:
                j, i = np.mean(ndimage.center_of_mass(pieces > 0, pieces, joined), 0) * PIXEL_MM
                carina = np.array([[chest.x_mm[0] + i, chest.y_mm[0] + j, chest.z_mm[k]]])
                return {"carina": carina, "trachea": _points(chest, trachea)}
            trachea[k] = lumen = np.isin(pieces, joined)
    return {}


def _humeral_head(chest: Upright, near: np.ndarray) -> np.ndarray:
    """The centre of the best ball of bone nearby, which may lie beyond the scan."""
    steps_mm = np.arange(-56, 57, 2.0)
    offsets = np.stack(np.meshgrid(*[steps_mm] * 3, indexing="ij"), -1)
    origin = chest.x_mm[0], chest.y_mm[0], chest.z_mm[0]
    ijk = (near + offsets - origin) / [PIXEL_MM, PIXEL_MM, chest.step_mm]
    hu = ndimage.map_coordinates(chest.hu, ijk.T[::-1], order=1, cval=AIR_HU).T
    seen, radius_mm = hu > TISSUE_HU, np.linalg.norm(offsets, axis=-1)
    bone = ((hu - 70) / 80).clip(0, 1)

    def mean_bone(inner_mm: float, outer_mm: float) -> np.ndarray:
        shell = ((inner_mm <= radius_mm) & (radius_mm < outer_mm))[13:-13, 13:-13, 13:-13] * 1.0
        total, count = (signal.fftconvolve(each, shell, "same") for each in (bone, seen))
        return total / (count + 0.15 * shell.sum())

    score = np.max([mean_bone(r - 7, r) - mean_bone(r + 1, r + 6) for r in (19, 21.5, 24)], axis=0)
    best = np.argmax(np.where(radius_mm < 32, score, -1))
    return near + offsets.reshape(-1, 3)[best][None]
