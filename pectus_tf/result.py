"""What a scan yields: an Assessment or a Refusal, and their JSON."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from math import inf
from typing import Any, Literal

FORMAT = 1
DISCLAIMER = "Research software, not validated on pectus patients: check the measuring lines."
THRESHOLDS = {"haller": (3.25,), "correction": (10.0, 28.0), "asymmetry": ()}
"""The published values on which a decision can turn."""

Point = tuple[float, float, float]


class InputError(Exception):
    """A config, label file, model or folder that the user gave cannot be used."""


class CodedError(Exception):
    """A reason code for programs, and a message for people."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


class RefusedError(CodedError):
    """The scan cannot be measured, for a reason that lies in the scan."""


@dataclass(frozen=True)
class Notice:
    """A warning that goes with a result."""

    code: str
    message: str


@dataclass(frozen=True)
class Series:
    """Which DICOM series was measured, and why. It names no patient."""

    study_uid: str
    series_uid: str
    description: str
    chosen_because: str


@dataclass(frozen=True)
class Patient:
    """Header fields that identify a person. They reach output only when the user asks."""

    name: str
    id: str
    birth_date: str


@dataclass(frozen=True)
class Indices:
    """Silva 2022, eq. 1 to 3. There is no Haller index when APD is not positive."""

    haller: float | None
    correction: float
    asymmetry: float


@dataclass(frozen=True)
class Distances:
    """Chest width, sternum to spine, virtual correction, and the depth of each hemithorax."""

    tcd_mm: float
    apd_mm: float
    vcd_mm: float
    rapd_mm: float
    lapd_mm: float

    @property
    def indices(self) -> Indices:
        return Indices(
            haller=self.tcd_mm / self.apd_mm if self.apd_mm > 0 else None,
            correction=(self.vcd_mm - self.apd_mm) / self.vcd_mm * 100,
            asymmetry=self.rapd_mm / self.lapd_mm * 100,
        )


@dataclass(frozen=True)
class Level:
    z_mm: float
    rule: Literal["deepest_depression", "sternal_body_end", "given"]


@dataclass(frozen=True)
class Depression:
    """The hollow in the inner chest wall.

    offset_mm: of the skin's deepest point, to the patient's left. None if the skin has no hollow.
    is_open_ended: it runs on beyond the planes that could be read, so its length and volume
        are lower bounds.
    """

    depth_mm: float
    offset_mm: float | None
    length_mm: float
    volume_ml: float
    is_open_ended: bool


@dataclass(frozen=True)
class StandardLevel:
    z_mm: float
    haller: float | None
    asymmetry: float


@dataclass(frozen=True)
class Further:
    """What the report adds to the three indices. A chest of normal depth has no `depression`.

    roll_deg: positive when the patient's left side lies lower.
    torsion_deg: positive when the sternum's right edge lies deeper.
    """

    edge_haller: float | None
    roll_deg: float
    torsion_deg: float | None
    depression: Depression | None
    standard_levels: Mapping[str, StandardLevel]


@dataclass(frozen=True)
class Assessment:
    """A measured scan.

    axis: the two keypoints whose line the distances are parallel or perpendicular to.
    heights_z_mm: the sternal landmarks that the sagittal network found.
    intervals: for each index, the range that held the true value in 95 % of simulated
        deformities. Breathing is excluded. An upper end of None is open. Empty for models
        that were never calibrated, and for a corrected result.
    further: None unless they were asked for, as a report, DICOM output and a comparison do.
    automatic: in a corrected result, what the networks gave on their own.
    """

    distances: Distances
    level: Level
    keypoints_lps_mm: Mapping[str, Point]
    axis: tuple[str, str]
    sternum_edges_lps_mm: Mapping[str, Point]
    heights_z_mm: Mapping[str, float]
    intervals: Mapping[str, tuple[float, float | None]]
    warnings: tuple[Notice, ...]
    models: Mapping[str, int]
    source: str = ""
    series: Series | None = None
    patient: Patient | None = field(default=None, repr=False)
    status: Literal["ok"] = "ok"
    further: Further | None = None
    automatic: "Result | None" = None

    @property
    def is_corrected(self) -> bool:
        return self.automatic is not None

    @property
    def indices(self) -> Indices:
        return self.distances.indices

    def interval_holds(self, index: str, value: float) -> bool:
        low, high = self.intervals[index]
        return low <= value <= (inf if high is None else high)

    def thresholds_spanned(self, index: str) -> list[float]:
        """The published thresholds that lie within this index's interval."""
        thresholds = THRESHOLDS[index] if index in self.intervals else ()
        return [at for at in thresholds if self.interval_holds(index, at)]

    def to_dict(self, identify: bool = False) -> dict[str, Any]:
        return _common(self, identify) | {
            "indices": asdict(self.indices),
            "intervals_95": dict(self.intervals),
            "distances_mm": {k.removesuffix("_mm"): v for k, v in asdict(self.distances).items()},
            "level": asdict(self.level),
            "keypoints_lps_mm": dict(self.keypoints_lps_mm),
            "sternum_edges_lps_mm": dict(self.sternum_edges_lps_mm),
            "axis": self.axis,
            "warnings": [asdict(warning) for warning in self.warnings],
            "models": dict(self.models),
            "further": self.further and asdict(self.further),
            "corrected": self.is_corrected,
            "automatic": self.automatic and self.automatic.to_dict(),
        }


@dataclass(frozen=True)
class Refusal:
    """A scan without a result: `refused` is the scan's fault, `failed` ours or a server's."""

    source: str
    reason: str
    message: str
    status: Literal["refused", "failed"] = "refused"
    series: Series | None = None
    patient: Patient | None = field(default=None, repr=False)

    def to_dict(self, identify: bool = False) -> dict[str, Any]:
        return _common(self, identify) | {"reason": self.reason, "message": self.message}


Result = Assessment | Refusal


def to_json(result: Result, identify: bool = False) -> str:
    return json.dumps(result.to_dict(identify), allow_nan=False)


def _common(result: Result, identify: bool) -> dict[str, Any]:
    series = asdict(result.series) if result.series else None
    common = {"format": FORMAT, "source": result.source, "series": series, "status": result.status}
    return common | ({"patient": asdict(result.patient)} if identify and result.patient else {})
