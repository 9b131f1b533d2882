"""Invertible 3-D warps, built from steps that each move one coordinate monotonically.

Labels go forward; an image is read backward, at the points of the view that needs it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.random import Generator

from pectus_tf.scans import AIR_HU, Volume

Coordinates = list[np.ndarray]
"""x, y and z as separate arrays, which NumPy works through faster than interleaved points."""


class Step(Protocol):
    def forward(self, xyz: Coordinates) -> Coordinates: ...

    def backward(self, xyz: Coordinates) -> Coordinates: ...


@dataclass(frozen=True, eq=False)
class Affine:
    """Takes `source` to `target`, and vectors from there through `matrix`."""

    matrix: np.ndarray
    source: np.ndarray
    target: np.ndarray

    @classmethod
    def rolling(cls, roll_deg: float, source: np.ndarray, target: np.ndarray) -> "Affine":
        cos, sin = np.cos(np.radians(roll_deg)), np.sin(np.radians(roll_deg))
        return cls(np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]), source, target)

    def forward(self, xyz: Coordinates) -> Coordinates:
        shift = self.target - self.matrix @ self.source
        return list(self.matrix.astype(xyz[0].dtype) @ xyz + shift.astype(xyz[0].dtype)[:, None])

    def backward(self, xyz: Coordinates) -> Coordinates:
        return Affine(np.linalg.inv(self.matrix), self.target, self.source).forward(xyz)


@dataclass(frozen=True)
class Push:
    """Moves along one axis by `amount(x, y, z)`, whose slope on that axis must stay below 1."""

    axis: int
    amount: Callable[..., np.ndarray]

    @classmethod
    def rippling(
        cls, axis: int, sizes_mm: Mapping[float, float], sharpest: float, rng: Generator
    ) -> "Push":
        """Random waves. `sizes_mm` maps each one's usual millimetres a radian to its most."""
        spreads = [[1 / length_mm] for length_mm in sizes_mm]
        waves = rng.normal(0, spreads, (len(spreads), 3)).clip(-sharpest, sharpest)
        phases, sizes = rng.uniform(0, 7, len(waves)), rng.uniform(0, [*sizes_mm.values()])
        parts = np.column_stack([waves, phases, sizes]).tolist()

        def amount(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
            return np.sum([mm * np.sin(a * x + b * y + c * z + at) for a, b, c, at, mm in parts], 0)

        return cls(axis, amount)

    def forward(self, xyz: Coordinates) -> Coordinates:
        moved = list(xyz)
        for _ in range(60):
            previous = moved[self.axis]
            moved[self.axis] = xyz[self.axis] + self.amount(*moved)
            if np.abs(moved[self.axis] - previous).max() < 0.005:
                break
        return moved

    def backward(self, xyz: Coordinates) -> Coordinates:
        moved = list(xyz)
        moved[self.axis] = xyz[self.axis] - self.amount(*xyz)
        return moved


@dataclass(frozen=True)
class Squeeze:
    """Presses the front wall towards the back. The wall keeps its thickness; what is inside gives.

    `shape(x, z)` gives the y of the front, the y of the back, and how far the front moves.
    """

    shape: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]

    def forward(self, xyz: Coordinates) -> Coordinates:
        x, y, z = xyz
        front, back, depth = self.shape(x, z)
        return [x, y + depth * ((back - y) / (back - front)).clip(0, 1), z]

    def backward(self, xyz: Coordinates) -> Coordinates:
        x, y, z = xyz
        front, back, depth = self.shape(x, z)
        return [x, y - depth * ((back - y) / (back - front - depth)).clip(0, 1), z]


@dataclass(frozen=True)
class Warp:
    steps: tuple[Step, ...]

    def forward(self, points: np.ndarray) -> np.ndarray:
        xyz = list(np.moveaxis(points, -1, 0).reshape(3, -1))
        for step in self.steps:
            xyz = step.forward(xyz)
        return np.array(xyz).T.reshape(points.shape)

    def backward(self, points: np.ndarray) -> np.ndarray:
        xyz = list(np.moveaxis(points, -1, 0).reshape(3, -1))
        for step in reversed(self.steps):
            xyz = step.backward(xyz)
        return np.array(xyz).T.reshape(points.shape)


@dataclass(frozen=True)
class Warped:
    """A volume seen through a warp. Its box holds the moved ends of the source's three axes."""

    source: Volume
    warp: Warp

    @property
    def bounds_lps_mm(self) -> np.ndarray:
        middle = self.source.bounds_lps_mm.mean(0)
        half = np.diag(np.ptp(self.source.bounds_lps_mm, axis=0)) / 2
        faces = self.warp.forward(np.vstack([middle - half, middle + half]))
        return np.array([faces.min(0), faces.max(0)])

    @property
    def spacing_lps_mm(self) -> np.ndarray:
        return self.source.spacing_lps_mm

    def hu_at(self, points_lps_mm: np.ndarray, outside: float = AIR_HU) -> np.ndarray:
        return self.source.hu_at(self.warp.backward(points_lps_mm), outside)
