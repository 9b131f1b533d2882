"""A training config: a preset's name, a TOML file, or the JSON that a run saved."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, TypeAdapter, ValidationError

from pectus_tf.labels.surfaces import HEIGHTS
from pectus_tf.measure.chest import KEYPOINTS, STERNUM_EDGES
from pectus_tf.networks.settings import NetworkSettings
from pectus_tf.result import InputError
from pectus_tf.settings import AXIAL, SAGITTAL, MeasureSettings, Strict, ViewSettings

PRESETS = ("compact", "paper")
T = TypeVar("T")


@dataclass(frozen=True)
class DataSettings(Strict):
    validation_share: PositiveFloat
    cases_per_scan: PositiveInt
    slices_per_case: PositiveInt
    phantom_share: NonNegativeFloat


@dataclass(frozen=True)
class AugmentSettings(Strict):
    """Each change has `chance`. Shift is a share of the view; limits hold in both directions.

    upside_down_share: views whose rows are reversed, in which the network must find nothing.
    twisted_repeats: how often a slice whose sternum is twisted by over 35° comes in each pass.
    """

    chance: float
    shift: float
    rotation_deg: float
    scale: float
    slice_mm: tuple[float, float] | None = None
    slice_upsampling: Literal["nearest", "bilinear"] = "nearest"
    noise_hu: float = 0
    contrast: float = 0
    mirror: bool = False
    upside_down_share: float = 0
    twisted_repeats: PositiveInt = 1


@dataclass(frozen=True)
class FitSettings(Strict):
    """`plateau` cuts the rate by its factor after `patience` epochs without a new least loss.

    steps: batches an epoch; one pass over the pool when it is left out.
    precision: `auto` is mixed float16 on a GPU, and float32 without one.
    """

    batch: PositiveInt
    epochs: PositiveInt
    learning_rate: PositiveFloat
    schedule: Literal["plateau", "cosine"]
    steps: PositiveInt | None = None
    patience: int | None = None
    plateau_factor: PositiveFloat = 1 / 3
    stop_patience: int | None = None
    weight_decay: float | None = None
    precision: Literal["auto", "float32", "mixed_float16", "mixed_bfloat16"] = "auto"


@dataclass(frozen=True)
class Block(Strict):
    """One of the paper's two blocks: a view, a network and its training."""

    points: tuple[str, ...]
    sigma_mm: PositiveFloat
    view: ViewSettings
    network: NetworkSettings
    augment: AugmentSettings
    fit: FitSettings

    def __post_init__(self) -> None:
        coarsest = self.network.stride * 2 ** (len(self.network.filters) - 1)
        if self.view.rows % coarsest or self.view.columns % coarsest:
            raise ValueError(f"the view's rows and columns must be multiples of {coarsest}")
        axial = self.view.orientation == "axial"
        if axial and self.network.flatten != "never":
            raise ValueError("an axial network needs two-dimensional maps: flatten must be never")
        needed, optional = (KEYPOINTS, STERNUM_EDGES) if axial else (("level",), HEIGHTS)
        if not set(needed) <= set(self.points) <= {*needed, *optional}:
            raise ValueError(
                f"points must hold {', '.join(needed)} and may add {', '.join(optional)}"
            )


@dataclass(frozen=True)
class Config(Strict):
    format: Literal[1]
    seed: int
    data: DataSettings
    measure: MeasureSettings
    sagittal: Block
    axial: Block

    @property
    def blocks(self) -> dict[str, Block]:
        return {SAGITTAL: self.sagittal, AXIAL: self.axial}

    def to_json(self) -> bytes:
        return TypeAdapter(Config).dump_json(self, indent=1)


def read_config(source: str | Path, base: Config | None = None) -> Config:
    """With `base`, or a preset under `extends`, the file need hold only what differs from it."""
    tables = read_tables(source)
    if (preset := tables.pop("extends", None)) is not None:
        if preset not in PRESETS:
            raise InputError(f"{source} extends {preset!r}. Name one of: {', '.join(PRESETS)}.")
        base = read_config(preset)
    return validated(Config, overlaid(base, tables) if base else tables, source)


def read_tables(source: str | Path) -> dict[str, Any]:
    """A TOML or JSON file, or the shipped config of that name."""
    shipped = files("pectus_tf.configs") / f"{source}.toml"
    path = shipped if isinstance(source, str) and shipped.is_file() else Path(source)
    try:
        text = path.read_text("utf-8-sig")
        return dict((json if path.name.endswith(".json") else tomllib).loads(text))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"{source} cannot be read as a config ({error}). Give a TOML file in UTF-8, "
            f"or one of: {', '.join(PRESETS)}."
        ) from None


def overlaid(base: Config, changes: Mapping[str, Any]) -> dict[str, Any]:
    def merged(old: Any, new: Any) -> Any:
        if isinstance(old, dict) and isinstance(new, dict):
            return old | {key: merged(old.get(key), value) for key, value in new.items()}
        return new

    return merged(asdict(base), changes)


def validated(kind: type[T], tables: Mapping[str, Any], source: str | Path) -> T:
    """Refuses a misspelt key, or a wrong value, by its name."""
    try:
        return TypeAdapter(kind).validate_python(tables)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise InputError(f"{source} is not a valid config. {'; '.join(faults)}.") from None
