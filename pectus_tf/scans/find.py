"""Finds the scans in whatever a path holds, from headers alone."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pectus_tf.result import RefusedError
from pectus_tf.scans.files import File, unreadable, walk, zip_entries
from pectus_tf.scans.kinds import Kind, kind_of
from pectus_tf.scans.nifti.orientation import parse_orientation
from pectus_tf.scans.nifti.volume import halves_among, is_half, nifti_source
from pectus_tf.scans.refusals import is_unsupported, nothing_in, refused, unsupported
from pectus_tf.scans.scan import Scan
from pectus_tf.scans.source import Source, Unusable

if TYPE_CHECKING:
    from pectus_tf.scans.dicom.frames import Frame

MapFiles = Callable[[Callable[[File], Any], list[File]], Iterable[Any]]


def find_scans(
    path: str | os.PathLike[str],
    *,
    series_uid: str | None = None,
    orientation: str | None = None,
    map_files: MapFiles = map,
) -> list[Source]:
    """One source for each result that is owed, and at least one, in a stable order.

    Bad input raises nothing here: it becomes a source whose reading raises RefusedError.
    `series_uid` keeps only that DICOM series, and `orientation` applies only to NIfTI files.
    The headers are read through `map_files`, which may share them among processes.
    """
    name = os.fspath(path)
    orientation = parse_orientation(orientation) if orientation else None
    try:
        sources = list(_Search(series_uid, orientation, map_files).at(name))
    except OSError as error:
        return [refused(name, unreadable(name, error))]
    if series_uid:
        # What could not be opened may have held the series, so it is reported when none did.
        chosen = [source for source in sources if source.candidates[0].series]
        sources = chosen or [s for s in sources if isinstance(s.candidates[0], Unusable)]
    return sorted(sources, key=lambda source: source.name) or [nothing_in(name, series_uid)]


def find_scan(
    path: str | os.PathLike[str], *, series_uid: str | None = None, orientation: str | None = None
) -> Source:
    """The one scan at `path`, or RefusedError."""
    sources = find_scans(path, series_uid=series_uid, orientation=orientation)
    if len(sources) > 1:
        raise RefusedError(
            "several_scans",
            f"{os.fspath(path)} holds {len(sources)} scans. Give one of them, or choose a series "
            "by the UID that `pectus-tf series` lists.",
        )
    return sources[0]


def read_scan(
    path: str | os.PathLike[str], *, series_uid: str | None = None, orientation: str | None = None
) -> Scan:
    """The best volume of a path that holds one scan."""
    return find_scan(path, series_uid=series_uid, orientation=orientation).read()


@dataclass(frozen=True)
class _Search:
    series_uid: str | None
    orientation: str | None
    map_files: MapFiles

    def at(self, name: str) -> Iterator[Source]:
        if name and Path(name).is_dir():
            return self._among(name, walk(name))
        file = File.at(name)
        if not Path(name).is_file():
            raise OSError("it is a pipe or a device, not a file")
        folder = file.folder or os.curdir
        match kind_of(file, is_given=True):
            case Kind.ZIP:
                return self._in_zip(file)
            case Kind.NIFTI:
                halves = halves_among(walk(folder, deep=False)) if is_half(file) else {}
                return iter([nifti_source(file, self.orientation, halves)])
            case Kind.DICOMDIR:
                # The files are the truth: an index often lists what was since renamed or removed.
                return self._among(name, walk(folder))
            case Kind.DICOM:
                return self._around(file, folder)
            case Kind.UNSUPPORTED:
                return iter([unsupported(file)])
        return iter([])

    def _around(self, file: File, folder: str) -> Iterator[Source]:
        from pectus_tf.scans.dicom.studies import sources_around

        siblings = []
        for found in walk(folder, deep=False):
            if isinstance(found, File):
                siblings.append(found)
            elif found[0] == folder:
                return iter([refused(file.name, found[1])])
        seen = zip(siblings, self.map_files(_look_at, siblings), strict=True)
        dicom = [(sibling, frames) for sibling, (kind, frames) in seen if kind is Kind.DICOM]
        return sources_around(file, dicom, self.series_uid)

    def _among(
        self, name: str, found: Iterable[File | tuple[str, RefusedError]]
    ) -> Iterator[Source]:
        files = []
        for file in found:
            if isinstance(file, File):
                files.append(file)
            else:
                yield refused(*file)
        dicom, closed, discs, halves = [], [], [], halves_among(files)
        for file, (kind, frames) in zip(files, self.map_files(_look_at, files), strict=True):
            match kind:
                case Kind.DICOM:
                    dicom.append((file, frames))
                case Kind.DICOMDIR:
                    discs.append(os.path.join(file.folder, ""))  # noqa: PTH118
                case Kind.NIFTI:
                    yield nifti_source(file, self.orientation, halves)
                case Kind.ZIP if not file.entry:
                    for source in self._in_zip(file):
                        if is_unsupported(source):
                            closed.append(source)
                        else:
                            yield source
                case Kind.ZIP | Kind.UNSUPPORTED:
                    closed.append(unsupported(file))
        patients = set()
        if dicom:
            from pectus_tf.scans.dicom.studies import dicom_sources

            for source in dicom_sources(name, dicom, self.series_uid):
                patients.add(source.patient)
                yield source
        # On a disc, or beside one patient's images, what cannot be opened is a viewer program.
        if len(patients) != 1:
            on_a_disc = tuple(discs)
            yield from (source for source in closed if not source.name.startswith(on_a_disc))

    def _in_zip(self, file: File) -> Iterator[Source]:
        try:
            entries = zip_entries(file.path)
        except RefusedError as refusal:
            yield refused(file.name, refusal, file)
        else:
            yield from self._among(file.name, entries)


def _look_at(file: File) -> "tuple[Kind, list[Frame]]":
    if (kind := kind_of(file)) is not Kind.DICOM:
        return kind, []
    from pectus_tf.scans.dicom.frames import read_frames

    return kind, read_frames(file)
