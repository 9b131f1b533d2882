"""A random chest shape: a funnel or none, on a build that differs from the source's everywhere.

The steps work in a frame in which the spine's front is the z axis, z is 0 at the end of the
sternal body, x runs to the patient's left and y to the back.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from pectus_tf.labels.keypoints import chests_at, cut
from pectus_tf.labels.surfaces import Surfaces
from pectus_tf.simulate.warp import Affine, Push, Squeeze, Step, Warp

Curve = Callable[[np.ndarray], np.ndarray]

# Half-width, and length above and below the deepest point, in millimetres.
FUNNEL_SHAPES = {
    "cup": ((28, 55), (35, 80), (25, 65)),
    "saucer": ((55, 90), (60, 120), (40, 90)),
    "trench": ((28, 55), (100, 170), (35, 90)),
}
FUNNEL_SHARES = (0.6, 0.27, 0.13)


@dataclass(frozen=True)
class Funnel:
    """A dent in the front wall, with a torsion of its floor."""

    x_mm: float
    z_mm: float
    right_mm: float
    left_mm: float
    above_mm: float
    below_mm: float
    steepness: float
    torsion_deg: float

    @classmethod
    def random(cls, rng: Generator) -> "Funnel":
        shapes = list(FUNNEL_SHAPES.values())
        width, above, below = shapes[rng.choice(len(shapes), p=FUNNEL_SHARES)]
        half_width, lean = rng.uniform(*width), rng.uniform(0.8, 1.25)
        return cls(
            x_mm=float(np.clip(rng.normal(-3, 9), -25, 25)),
            z_mm=float(np.clip(rng.normal(-6, 13), -30, 30)),
            right_mm=half_width * lean,
            left_mm=half_width / lean,
            above_mm=rng.uniform(*above),
            below_mm=rng.uniform(*below),
            steepness=rng.uniform(1.7, 2.8),
            torsion_deg=float(np.clip(rng.normal(0, 16), -38, 38)),
        )

    def push_mm(self, x: np.ndarray, z: np.ndarray, depth_mm: float) -> np.ndarray:
        """How far the wall moves back at x from the sternum and z from the end of its body."""
        across, up = x - self.x_mm, z - self.z_mm
        across = np.maximum(across / self.left_mm, across / -self.right_mm)
        along = _bell(np.maximum(up / self.above_mm, up / -self.below_mm))
        slope = float(np.tan(np.radians(self.torsion_deg))) * min(abs(depth_mm) / 25, 1)
        return along * (depth_mm * np.exp(-(across**self.steepness)) + slope * x * _bell(x / 32))


def random_warp(surfaces: Surfaces, rng: Generator) -> Warp:
    """Straightens the source, reshapes it, bends its spine anew and lays it down rolled."""
    chest = chests_at(surfaces, surfaces.landmarks[1:2, 2])[0]
    home, origin = chest.points_lps_mm["CP"], np.zeros(3)
    upright = Affine.rolling(-chest.roll_deg, home, origin)
    spine = Warp((upright,)).forward(surfaces.spine[:, 0])
    spine_x, spine_y = (_curve(spine[:, 2], spine[:, axis], smooth=4) for axis in (0, 1))
    straight = (upright, Push(0, lambda x, y, z: -spine_x(z)), Push(1, lambda x, y, z: -spine_y(z)))
    source = surfaces.moved(Warp(straight).forward)
    steps: tuple[Step, ...] = (
        *straight,
        *_inside(source, rng),
        _front_wall(source, rng),
        *_posture(spine_y, rng),
        # A little warp everywhere, so that warping is no sign of a funnel.
        *(Push.rippling(axis, {60: 3.5, 40: 2, 22: 0.9}, 0.1, rng) for axis in range(3)),
        Affine(np.diag(rng.uniform([0.85, 0.85, 0.85], [1.08, 1.05, 1.15])), origin, origin),
        Affine.rolling(float(np.clip(rng.normal(0, 4), -15, 15)), origin, home),
    )
    return Warp(steps)


def _inside(source: Surfaces, rng: Generator) -> list[Step]:
    """The heart goes left, the diaphragm up or down, and the sternum changes its width."""
    sternum_x, sternum_y, _ = (float(mm) for mm in source.landmarks[1])
    heart_mm, diaphragm_mm = rng.uniform(-5, 32), rng.uniform(-18, 18)
    widening = rng.uniform(-0.3, 0.2)

    def middle(y: np.ndarray) -> np.ndarray:
        return np.sin(np.pi * (y / sternum_y).clip(0, 1)) ** 2

    def widen(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
        return widening * (x - sternum_x) * _bell((x - sternum_x) / 35) * (y / sternum_y).clip(0, 1)

    return [
        Push(0, lambda x, y, z: heart_mm * middle(y) * _bell((x - 10) / 55) * _bell(z / 90)),
        Push(2, lambda x, y, z: diaphragm_mm * middle(y) * _bell(x / 75)),
        Push(0, widen),
    ]


def _front_wall(source: Surfaces, rng: Generator) -> Squeeze:
    """Flattening, a sternum that runs parallel to the spine, unequal sides, and the funnel."""
    sternum = source.sternum[:, 1]
    sternum_x, sternum_y = (_curve(sternum[:, 2], sternum[:, axis], smooth=3) for axis in (0, 1))
    wall = cut(source.wall, np.zeros(1))[0]
    wall = wall[np.argmin(wall[:, 0]) : np.argmax(wall[:, 0])]
    apd_mm = -float(source.landmarks[1, 1])
    # The wall moves as one from about its inner face; how much of it is squeezed varies.
    arch = _curve(np.sort(wall[:, 0]), wall[:, 1] + apd_mm + rng.uniform(-8, 10), smooth=1)
    kind = rng.choice(["funnel", "normal", "protruding"], p=[0.66, 0.3, 0.04])
    funnel = Funnel.random(rng)
    flat = rng.uniform(-0.05, 0.4) * (rng.random() < (0.8 if kind == "funnel" else 0.5))
    share = {"funnel": rng.uniform(0.1, 0.8), "normal": 0, "protruding": rng.uniform(-0.3, -0.1)}
    depth_mm = share[kind] * apd_mm * (1 - flat)
    unequal_mm = rng.normal(0, 6 if kind == "funnel" else 3)
    parallel = rng.uniform(0, 1) * (kind == "funnel" or rng.random() < 0.4)
    upper_y = float(sternum_y(np.array([rng.uniform(30, 70)]))[0])

    def shape(x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        middle_y = sternum_y(z)
        back = 50 * (1 - _bell(x / 45) ** 2) * (np.abs(x) / 40).clip(0, 1) ** 2 - 3
        front = np.minimum(middle_y + arch(x), back - 25)
        depth = (
            -flat * np.minimum(front, 0)
            + parallel * (1 - flat) * np.maximum(upper_y - middle_y, 0) * _bell(x / 110)
            + unequal_mm * np.tanh(x / 50)
            + funnel.push_mm(x - sternum_x(z), z, depth_mm)
        )
        room = 0.93 * (back - front)
        return front, back, depth / (1 + (np.maximum(depth, 0) / room) ** 8) ** 0.125

    return Squeeze(shape)


def _posture(kyphosis: Curve, rng: Generator) -> list[Step]:
    """A straighter back, a tilt, the ribs' slope, and at times a scoliosis."""
    kept = rng.uniform(0.1, 1.1)
    pitch, lean, rib_slope = (rng.normal(0, spread) for spread in (0.05, 0.03, 0.06))
    bend_mm = rng.normal(0, 12 if rng.random() < 0.3 else 3)
    apex_mm, wave_mm = rng.uniform(-60, 80), rng.uniform(45, 80)

    def sideways(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
        behind = (1 + np.tanh(y / 40 + 0.8)) / 2
        return lean * z + bend_mm * np.cos((z - apex_mm) / wave_mm) * behind * _bell(x / 110)

    return [
        Push(0, sideways),
        Push(2, lambda x, y, z: rib_slope * y),
        Push(1, lambda x, y, z: kept * kyphosis(z) + pitch * z),
    ]


def _bell(t: np.ndarray) -> np.ndarray:
    return np.exp(-np.minimum(t * t, 30))  # The limit keeps float32 away from slow denormals.


def _curve(at: np.ndarray, values: np.ndarray, smooth: float) -> Curve:
    values = gaussian_filter1d(values, smooth, mode="nearest")
    return lambda t: np.interp(t, at, values).astype(t.dtype)
