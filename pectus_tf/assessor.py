"""From files to results, with the models loaded once."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from hashlib import sha256
from os import PathLike
from pathlib import Path

from pectus_tf.blocks import AxialBlock, SagittalBlock
from pectus_tf.pipeline import Pipeline
from pectus_tf.result import Assessment, Result
from pectus_tf.runtimes import Network
from pectus_tf.runtimes.choice import chosen_networks
from pectus_tf.scans import LateDamageError, Scan, Source, Volume, find_scan, find_scans
from pectus_tf.series import first_found, or_raised
from pectus_tf.settings import AXIAL, SAGITTAL


class Assessor:
    """Measures scans. One assessor serves one thread at a time."""

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        runtime: str = "litert",
        *,
        server: str | None = None,
    ) -> None:
        """Loads the models in the folder `model`, by default the shipped ones, or a server's."""
        self._with_networks = chosen_networks((SAGITTAL, AXIAL), model, runtime, server)
        self._with_networks(self._use)

    @property
    def identity(self) -> str:
        """Differs whenever the same scan could give another result."""
        from importlib.metadata import version

        networks = self.pipeline.sagittal.network, self.pipeline.axial.network
        parts = version("pectus-tf"), [(each.version, each.settings) for each in networks]
        return sha256(repr(parts).encode()).hexdigest()

    def assess(
        self,
        path: str | PathLike[str],
        *,
        level_z_mm: float | None = None,
        series_uid: str | None = None,
        orientation: str | None = None,
    ) -> Assessment:
        """Measures the one scan at `path`, or raises RefusedError."""
        source = find_scan(Path(path), series_uid=series_uid, orientation=orientation)
        return or_raised(self.result_of(source, level_z_mm))

    def assess_all(self, path: str | PathLike[str]) -> Iterator[Result]:
        """One Assessment or Refusal for each scan under `path`."""
        return map(self.result_of, find_scans(Path(path)))

    def result_of(self, source: Source, level_z_mm: float | None = None) -> Result:
        """The result of `assess_source`, for which only the slices in the views are decoded."""
        try:
            return first_found(source, partial(self._assess_scan, level_z_mm), lazily=True)[0]
        except LateDamageError:
            pass  # Outside this block, the traceback no longer holds the first volume.
        return self.assess_source(source, level_z_mm)[0]

    def assess_source(
        self, source: Source, level_z_mm: float | None = None
    ) -> tuple[Result, Scan | None]:
        """The first series that can be measured, with its scan; else the best one's refusal."""
        return first_found(source, partial(self._assess_scan, level_z_mm))

    def assess_volume(self, volume: Volume, level_z_mm: float | None = None) -> Assessment:
        """If a server changes a model meanwhile, the scan starts again on the new one."""
        return self._with_networks(
            lambda *networks: self._use(*networks).assess(volume, level_z_mm)
        )

    def _assess_scan(self, level_z_mm: float | None, scan: Scan) -> Assessment:
        return replace(self.assess_volume(scan, level_z_mm), patient=scan.patient)

    def _use(self, sagittal: Network, axial: Network) -> Pipeline:
        self.pipeline = Pipeline(SagittalBlock(sagittal), AxialBlock(axial))
        return self.pipeline


def assess(path: str | PathLike[str], *, level_z_mm: float | None = None) -> Assessment:
    """Measures one scan with the shipped models, or raises RefusedError."""
    return Assessor().assess(path, level_z_mm=level_z_mm)
