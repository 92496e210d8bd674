"""Listing the files in zips, and in the zips inside them, within limits on memory and work."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from io import BufferedReader, BytesIO
from shutil import copyfileobj
from typing import IO, NamedTuple, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from rules.errors import InvalidDataError
from rules.files.mtf import MAX_MTF_BYTES
from rules.files.text import MEGABYTE
from rules.files.zips import CORRUPT_ZIP_ERRORS, is_ignored_entry, is_zip

# These three limits are totals for one `library add`.
MAX_NESTED_ZIP_BYTES = 100 * MEGABYTE  # a nested zip is held in memory
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_ENTRY_COUNT = 200_000
MAX_DIRECTORY_BYTES = 12 * MEGABYTE  # of one zip's central directory
MAX_DEPTH = 2  # MegaMek zips its designs, so a zip of MegaMek has two levels
MAX_FILE_BYTES = MAX_MTF_BYTES  # the highest limit of any reader

# zipfile raises RuntimeError if encrypted
READ_ERRORS = (OSError, RuntimeError, *CORRUPT_ZIP_ERRORS)


class SourceFile(NamedTuple):
    path: str
    open: Callable[[], IO[bytes]]
    size_bytes: int = 0  # as declared in the zip; zipfile never returns more
    rejection_reason: str = ""  # if not empty, the file must not be opened


class _DirectoryLimitReader(BufferedReader):
    """Rejects reads over `MAX_DIRECTORY_BYTES` until `is_directory_loaded` is set.

    zipfile loads the central directory in one read, and builds an object for each entry.
    """

    is_directory_loaded = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.is_directory_loaded and (size or 0) > MAX_DIRECTORY_BYTES:
            limit = MAX_DIRECTORY_BYTES / MEGABYTE
            raise InvalidDataError(f"Its list of files is too long: the limit is {limit:g} MB.")
        return super().read(size)


class ArchiveWalker:
    """Lists the paths that satisfy `is_relevant`. `exit_stack` closes the opened zips."""

    def __init__(self, is_relevant: Callable[[str], bool], exit_stack: ExitStack) -> None:
        self._is_relevant, self._exit_stack = is_relevant, exit_stack
        self._nested_bytes = self._unpacked_bytes = self._entry_count = 0

    def walk_files(self, files: Iterable[SourceFile], depth: int = 0) -> Iterator[SourceFile]:
        """Yield each relevant file in `files`, recursing into zips, and each rejected zip."""
        for file in files:
            if is_ignored_entry(file.path):
                continue
            if not is_zip(file.path):
                if self._is_relevant(file.path):
                    yield file
                continue
            try:
                entries = self._list_entries(file, depth)
            except InvalidDataError as error:
                yield file._replace(rejection_reason=str(error))
            except READ_ERRORS:
                yield file._replace(
                    rejection_reason="It is not a zip, or it is damaged or cut short."
                )
            else:
                yield from self.walk_files(entries, depth + 1)

    def _list_entries(self, file: SourceFile, depth: int) -> list[SourceFile]:
        if file.rejection_reason:
            raise InvalidDataError(file.rejection_reason)
        if depth == MAX_DEPTH:
            raise InvalidDataError(
                f"It is nested too deeply: the limit is {MAX_DEPTH} levels of zips."
            )
        with ExitStack() as zip_stack:
            stream = self._load_nested_zip(file) if depth else file.open()
            source = zip_stack.enter_context(_DirectoryLimitReader(cast(BytesIO, stream)))
            archive = zip_stack.enter_context(ZipFile(source))
            source.is_directory_loaded = True
            entries = archive.infolist()
            self._count_entries(entries)
            self._exit_stack.push(zip_stack.pop_all())
        return [
            SourceFile(
                f"{file.path}/{entry.filename}",
                partial(archive.open, entry),
                entry.file_size,
                _get_rejection_reason(entry),
            )
            for entry in entries
        ]

    def _load_nested_zip(self, file: SourceFile) -> IO[bytes]:
        """Copy `file` into memory, since each seek in a nested zip would decompress it again."""
        if self._nested_bytes + file.size_bytes > MAX_NESTED_ZIP_BYTES:
            raise InvalidDataError(
                "It is too large for a zip inside a zip: the limit is "
                f"{MAX_NESTED_ZIP_BYTES / MEGABYTE:g} MB in all. Extract it, and add it by itself."
            )
        self._nested_bytes += file.size_bytes
        buffer = BytesIO()
        with file.open() as source:
            copyfileobj(source, buffer)
        return buffer

    def _count_entries(self, entries: list[ZipInfo]) -> None:
        """Add `entries` to the totals. Raise `InvalidDataError` if that exceeds a limit."""
        entry_count = self._entry_count + len(entries)
        unpacked_bytes = self._unpacked_bytes + sum(
            entry.file_size
            for entry in entries
            if self._is_relevant(entry.filename) and not _get_rejection_reason(entry)
        )
        if entry_count > MAX_ENTRY_COUNT:
            raise InvalidDataError(
                f"It holds too many files: the limit is {MAX_ENTRY_COUNT:,} in all."
            )
        if unpacked_bytes > MAX_UNPACKED_BYTES:
            raise InvalidDataError(
                "Its designs and maps are too large unpacked: the limit is "
                f"{MAX_UNPACKED_BYTES / MEGABYTE:g} MB in all."
            )
        self._entry_count, self._unpacked_bytes = entry_count, unpacked_bytes


def _get_rejection_reason(entry: ZipInfo) -> str:
    """Return the reason that `entry` must not be opened, or an empty string."""
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others have unbounded output
        return "It is compressed with neither Store nor Deflate: extract the zip first."
    if entry.file_size > MAX_FILE_BYTES and not is_zip(entry.filename):
        return f"The file is too large: the limit is {MAX_FILE_BYTES / MEGABYTE:g} MB."
    return ""
