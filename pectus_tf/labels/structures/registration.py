"""Deformable registration of one chest to another: by the lungs first, then by tissue."""

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from pectus_tf.labels.propose.upright import PIXEL_MM, Upright

FAT, SOFT, BONE = 0.45, 1.0, 1.6
STAGES = ((12.0, 60, 1.3), (7.0, 50, 1.3), (4.0, 25, 1.3))
"""Voxel size in mm, iterations, and the smoothing of the field in voxels."""


def register(scan: Upright, atlas: Upright, atlas_bones: np.ndarray) -> sitk.Image:
    """The displacement from each point of the scan to its place in the atlas."""
    affine = _fit_lungs(scan, atlas)
    fixed, moving = as_image(scan, _tissues(scan)), as_image(atlas, _tissues(atlas))
    lungs = as_image(scan, scan.lungs), as_image(atlas, atlas.lungs)
    grid = _coarse(lungs[0], 10)
    field = _demons(_lung_distance(grid), _lung_distance(_coarse(lungs[1], 10)), affine, 40, 1.8)
    # Contrast agent is as bright as bone, so only what lies near the atlas's bones counts as bone.
    near_bone = _coarse(as_image(atlas, atlas_bones), 8) > 0.01
    moving = _with_bone(moving, as_image(atlas, atlas_bones) > 0)
    for voxel_mm, iterations, smoothing in STAGES:
        carry = _transform(field)
        seen = _with_bone(fixed, sitk.Resample(near_bone, fixed, carry, sitk.sitkNearestNeighbor))
        images = _coarse(seen, voxel_mm), _coarse(moving, voxel_mm)
        field = _demons(*images, carry, iterations, smoothing)
    return field


def carried(values: np.ndarray, atlas: Upright, scan: Upright, field: sitk.Image) -> np.ndarray:
    """Whole numbers on the atlas's grid, moved to the scan's."""
    source, target = as_image(atlas, values), as_image(scan, scan.lungs)
    moved = sitk.Resample(source, target, _transform(field), sitk.sitkNearestNeighbor)
    return sitk.GetArrayFromImage(moved).astype(np.uint8)


def as_image(chest: Upright, values: np.ndarray) -> sitk.Image:
    image = sitk.GetImageFromArray(values.astype(np.float32))
    image.SetOrigin([float(axis[0]) for axis in (chest.x_mm, chest.y_mm, chest.z_mm)])
    image.SetSpacing([PIXEL_MM, PIXEL_MM, chest.step_mm])
    return image


def _tissues(chest: Upright) -> np.ndarray:
    """Air around the body counts as fat, so that muscle meets muscle however stout the patient."""
    hu = ndimage.uniform_filter(chest.hu, (1, 3, 3))
    tissue = np.interp(hu, [-70, 10, 110, 260], [FAT, SOFT, SOFT, BONE]).astype(np.float32)
    return np.where(chest.lungs, np.float32(0), tissue)


def _with_bone(tissues: sitk.Image, where: sitk.Image) -> sitk.Image:
    return sitk.Minimum(tissues, sitk.Cast(where, sitk.sitkFloat32) * BONE + SOFT)


def _fit_lungs(scan: Upright, atlas: Upright) -> sitk.Transform:
    def extent(chest: Upright) -> np.ndarray:
        k, j, i = np.nonzero(chest.lungs[:, ::2, ::2])
        along = chest.x_mm[2 * i], chest.y_mm[2 * j], chest.z_mm[k]
        return np.percentile(along, [1, 99], axis=1)

    ours, theirs = extent(scan), extent(atlas)
    stretch = np.ptp(theirs, axis=0) / np.ptp(ours, axis=0)
    shift = theirs.mean(0) - stretch * ours.mean(0)
    return sitk.AffineTransform(np.diag(stretch).ravel().tolist(), shift.tolist())


def _lung_distance(lungs: sitk.Image) -> sitk.Image:
    distance = sitk.SignedMaurerDistanceMap(lungs > 0.5, False, False, True)
    return sitk.Clamp(distance, sitk.sitkFloat32, -30, 30) / 30


def _coarse(image: sitk.Image, voxel_mm: float) -> sitk.Image:
    binned = sitk.BinShrink(image, [max(round(voxel_mm / mm), 1) for mm in image.GetSpacing()])
    size = np.ceil(np.multiply(binned.GetSize(), binned.GetSpacing()) / voxel_mm).astype(int)
    return sitk.Resample(
        binned,
        size.tolist(),
        outputOrigin=binned.GetOrigin(),
        outputSpacing=[voxel_mm] * 3,
        useNearestNeighborExtrapolator=True,
    )


def _transform(field: sitk.Image) -> sitk.Transform:
    return sitk.DisplacementFieldTransform(sitk.Cast(field, sitk.sitkVectorFloat64))


def _demons(
    fixed: sitk.Image, moving: sitk.Image, start: sitk.Transform, iterations: int, smoothing: float
) -> sitk.Image:
    """Only what is added to `start` is smoothed, so a later stage never undoes an earlier one."""
    warped = sitk.Resample(moving, fixed, start, useNearestNeighborExtrapolator=True)
    demons = sitk.FastSymmetricForcesDemonsRegistrationFilter()
    demons.SetNumberOfIterations(iterations)
    demons.SetStandardDeviations(smoothing)
    demons.SetIntensityDifferenceThreshold(0.05)
    whole = sitk.CompositeTransform([start, _transform(_padded(demons.Execute(fixed, warped)))])
    grid = fixed.GetSize(), fixed.GetOrigin(), fixed.GetSpacing()
    return _padded(sitk.TransformToDisplacementField(whole, sitk.sitkVectorFloat32, *grid))


def _padded(field: sitk.Image) -> sitk.Image:
    """Beyond its grid a field moves nothing, and a finer grid reaches a little farther."""
    vectors = np.pad(sitk.GetArrayViewFromImage(field), [(3, 3)] * 3 + [(0, 0)], "edge")
    padded = sitk.GetImageFromArray(vectors, isVector=True)
    padded.SetSpacing(field.GetSpacing())
    padded.SetOrigin(field.TransformIndexToPhysicalPoint([-3] * 3))
    return padded
