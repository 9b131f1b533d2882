"""Proposing the surfaces of a chest from its scan and a few hints."""

import numpy as np

from pectus_tf.labels.propose.hints import Hints, guide_xy_mm
from pectus_tf.labels.propose.spine import propose_spine
from pectus_tf.labels.propose.sternum import propose_sternum
from pectus_tf.labels.propose.upright import Upright
from pectus_tf.labels.propose.wall import propose_wall
from pectus_tf.labels.surfaces import Surfaces
from pectus_tf.lungs import LUNG_EDGE_HU
from pectus_tf.result import RefusedError


def propose_surfaces(chest: Upright, hints: Hints) -> Surfaces:
    """From just above the manubriosternal joint to below the xiphoid, as far as the scan goes."""
    joint_z, end_z, tip_z = hints.heights_z_mm
    chest = chest.between(min(tip_z - 30, end_z - 50) - chest.step_mm, joint_z + 17)
    if not chest.z_mm[0] <= end_z <= chest.z_mm[-1]:
        raise RefusedError(
            "no_chest", f"The sternal body's end, z = {end_z:.0f} mm, is off the scan."
        )
    guide = guide_xy_mm(hints.sternum_lps_mm, chest.z_mm)
    if np.median(chest.sample(guide[0, :, None], guide[1, :, None] - 4)) < LUNG_EDGE_HU:
        raise RefusedError("no_chest", "The sternum's hints lie in air. Are they LPS millimetres?")
    sternum = propose_sternum(chest, hints)
    spine = propose_spine(chest, hints, sternum[:, 1])
    wall = propose_wall(chest, hints, sternum, spine)
    wall, sternum, spine = (
        np.dstack([xy_mm, np.tile(chest.z_mm[:, None], xy_mm.shape[1])])
        for xy_mm in (wall, sternum, spine[:, None])
    )
    landmarks = np.vstack([guide_xy_mm(sternum[:, 1], hints.heights_z_mm), hints.heights_z_mm]).T
    return Surfaces(wall, sternum, spine, landmarks)
