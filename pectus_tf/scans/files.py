"""Files on disk and in zips, behind one type. A zip is read in place and never unpacked."""

import os
import struct
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple, cast

from isal import isal_zlib

from pectus_tf.result import RefusedError
from pectus_tf.scans import limits

if TYPE_CHECKING:
    from zipfile import ZipInfo

_NAME_LENGTHS_AT = 26  # in a zip entry's local header
_SYSTEM_FOLDERS = {"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found", ".git"}


class File(NamedTuple):
    """A file, or with `entry` a member of the zip at `path`, as it was when it was found."""

    path: str
    size: int
    stamp: int  # from the times of its last change, or the entry's checksum
    entry: "ZipInfo | None" = None

    @classmethod
    def at(cls, path: str) -> "File":
        status = os.stat(path)  # noqa: PTH116, since Path would respell what the user gave
        # Copying and unpacking can set the first of these times back, but not the second.
        return cls(path, status.st_size, status.st_mtime_ns + status.st_ctime_ns)

    @property
    def name(self) -> str:
        if self.entry is None:
            return self.path
        inner = self.entry.filename
        return f"{self.path}/{inner if inner.isprintable() else repr(inner)[1:-1]}"

    @property
    def folder(self) -> str:
        return os.path.dirname(self.name)  # noqa: PTH120, at a tenth of Path's cost

    def open(self) -> IO[bytes]:
        stream = open(self.path, "rb")  # noqa: PTH123, SIM115
        if self.entry is None:
            return stream
        import zipfile

        # Opening the entry directly spares each slice a pass over the zip's directory.
        try:
            stream.seek(self.entry.header_offset + _NAME_LENGTHS_AT)
            stream.seek(sum(struct.unpack("<HH", stream.read(4))), os.SEEK_CUR)
            member = zipfile.ZipExtFile(stream, "r", self.entry, close_fileobj=True)
        except Exception:
            stream.close()
            raise
        if self.entry.compress_type == zipfile.ZIP_DEFLATED:
            member._decompressor = isal_zlib.decompressobj(-15)  # type: ignore[attr-defined]
        return cast("IO[bytes]", member)

    def head(self, count: int) -> bytes:
        with self.open() as stream:
            return stream.read(count)


def unreadable(name: str, error: OSError) -> RefusedError:
    return RefusedError(
        "unreadable",
        f"{name} cannot be opened: {error.strerror or error}. Check the path and its permissions.",
    )


def walk(folder: str, *, deep: bool = True) -> Iterator[File | tuple[str, RefusedError]]:
    """Every file under a folder in name order, and each place that cannot be listed, with why."""
    waiting, seen = [folder], set()
    while waiting:
        folder = waiting.pop()
        try:
            if (real := Path(folder).resolve()) in seen:
                continue
            seen.add(real)
            with os.scandir(folder) as listing:
                entries = list(islice(listing, limits.MAX_FILES + 1))
        except OSError as error:
            yield folder, unreadable(folder, error)
            continue
        if len(entries) > limits.MAX_FILES:
            yield folder, limits.too_many_files(folder)
            continue
        below = []
        for entry in sorted(entries, key=lambda entry: entry.name):
            try:
                if _is_clutter(entry.name):
                    continue
                if entry.is_dir():
                    below.append(entry.path)
                elif entry.is_file() or not Path(entry.path).exists():  # A dead link raises.
                    yield File.at(entry.path)
            except OSError as error:
                yield entry.path, unreadable(entry.path, error)
        if deep:
            waiting += reversed(below)


def zip_entries(path: str) -> list[File]:
    import zipfile

    try:
        with Path(path).open("rb") as stream:
            # ZipFile parses every entry before it tells how many there are.
            end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
            if end and end[zipfile._ECD_ENTRIES_TOTAL] > limits.MAX_FILES:  # type: ignore[attr-defined]
                raise limits.too_many_files(path)
            entries = zipfile.ZipFile(stream).infolist()
    except PermissionError as error:
        raise unreadable(path, error) from None
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError, struct.error):
        raise RefusedError(
            "damaged", f"{path} is not a whole zip: it is cut short or damaged. Copy it again."
        ) from None
    if (size := sum(entry.file_size for entry in entries)) > limits.MAX_UNPACKED_BYTES:
        raise RefusedError(
            "too_large",
            f"{path} unpacks to {size / 1e9:,.0f} GB; the limit is "
            f"{limits.MAX_UNPACKED_BYTES / 1e9:.0f} GB. Unpack it and give the folder.",
        )
    # Only these two methods inflate piece by piece, in bounded memory.
    methods = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
    if any(entry.flag_bits & 1 or entry.compress_type not in methods for entry in entries):
        raise RefusedError(
            "unsupported",
            f"{path} has a password, or a compression other than deflate. "
            "Unpack it and give the folder.",
        )
    return [
        File(path, entry.file_size, entry.CRC, entry)
        for entry in sorted(entries, key=lambda entry: entry.filename)
        if entry.file_size or not entry.filename.endswith("/")
        if not any(map(_is_clutter, entry.filename.split("/")))
    ]


def _is_clutter(name: str) -> bool:
    """What systems leave on a disc, often under the name of the file that it shadows."""
    return name.startswith(("._", ".Trash")) or name in _SYSTEM_FOLDERS
