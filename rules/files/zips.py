"""A zip of design files. Nothing is unpacked to disk, so the paths in it are only labels."""

import zlib
from collections.abc import Iterator
from io import BytesIO
from struct import error as StructError
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from rules.design import Design
from rules.equipment.levels import Level
from rules.errors import InvalidDataError
from rules.files.designs import get_extension, get_max_design_bytes, is_design, read_design_file
from rules.files.text import MEGABYTE, check_file_size, sanitize_excerpt
from rules.files.xml_tree import MARKUP

MAX_ZIP_BYTES = 40 * MEGABYTE
MAX_ENTRY_COUNT = 30_000
MAX_DIRECTORY_BYTES = 4 * MEGABYTE  # of the zip's central directory
# These three are sized just above MegaMek's full library, of over 4,000 files.
MAX_DESIGN_FILE_COUNT = 6_000
MAX_UNPACKED_BYTES = 40 * MEGABYTE  # of design files: nothing else is unpacked
MAX_PARSE_COST = 1_200_000  # in lines or XML tags, which determine parse time
MAX_PATH_LENGTH = 200

_ENTRY_SIGNATURE = b"PK\x01\x02"
_ENCRYPTED = 0x41
_NESTED_ZIP_MESSAGE = "A zip inside a zip is not opened. Send it by itself."
_OS_METADATA_NAMES = ("__macosx", ".ds_store", "thumbs.db", "desktop.ini")
# The exceptions that zipfile raises when the data does not match the headers.
CORRUPT_ZIP_ERRORS = (
    BadZipFile, zlib.error, StructError, EOFError, ValueError, OverflowError, NotImplementedError
)  # fmt: skip


class _LimitedZipStream(BytesIO):
    """A stream that rejects an oversized central directory.

    zipfile loads the directory in one read, and is slow to parse a large one.
    """

    is_open = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.is_open and (size or 0) > MAX_DIRECTORY_BYTES:
            raise InvalidDataError(
                "The zip's list of files is too long. Zip the designs by themselves."
            )
        return super().read(size)


def is_zip(name: str) -> bool:
    return get_extension(name) == ".zip"


def read_zip(
    data: bytes, level: Level = Level.INTRODUCTORY
) -> Iterator[tuple[str, Design | InvalidDataError]]:
    """Yield the path of each file in `data`, with its design or its error.

    Raise `InvalidDataError` if the zip itself is invalid or exceeds a limit.
    """
    archive = _open_zip(data)
    entries = [entry for entry in archive.infolist() if not is_ignored_entry(entry.filename)]
    _check_entries([entry for entry in entries if is_design(entry.filename)], entries, len(data))
    parse_cost = 0
    for entry in entries:
        path = sanitize_excerpt(entry.filename, MAX_PATH_LENGTH)
        if error := _get_entry_error(entry):
            yield path, error
            continue
        unpacked = _unpack_entry(archive, entry)
        if (
            parse_cost := parse_cost + _estimate_parse_cost(entry.filename, unpacked)
        ) > MAX_PARSE_COST:
            raise InvalidDataError(
                f"The zip's designs are too long: the limit is {MAX_PARSE_COST:,} lines "
                "or XML tags "
                "in all."
            )
        yield path, _try_read_design(entry.filename, unpacked, level)


def _estimate_parse_cost(name: str, data: bytes) -> int:
    """Return the line or tag count of `data`, or an equivalent for its size if that is higher."""
    try:
        data.decode("utf-8")
        min_cost = 0
    except UnicodeDecodeError:
        min_cost = len(data) // 8
    if get_extension(name) == ".ssw":
        return max(min_cost, len(data) // 16, sum(map(data.count, MARKUP.encode())))
    return max(min_cost, data.count(b"\n"), data.count(b"\r"))


def _open_zip(data: bytes) -> ZipFile:
    check_file_size(len(data), MAX_ZIP_BYTES)
    # Counted before zipfile builds an object per entry, and regardless of the declared count.
    if data.count(_ENTRY_SIGNATURE) > MAX_ENTRY_COUNT:
        raise InvalidDataError(f"The zip holds too many files: the limit is {MAX_ENTRY_COUNT:,}.")
    try:
        archive = ZipFile(source := _LimitedZipStream(data))
    except InvalidDataError:
        raise
    except CORRUPT_ZIP_ERRORS:
        raise InvalidDataError("This is not a zip, or it is damaged or cut short.") from None
    source.is_open = True
    return archive


def is_ignored_entry(path: str) -> bool:
    """Return whether `path` is a directory, or macOS or Windows metadata."""
    parts = path.lower().replace("\\", "/").split("/")
    return (
        not parts[-1]
        or parts[-1].startswith("._")
        or any(part in _OS_METADATA_NAMES for part in parts)
    )


def _check_entries(designs: list[ZipInfo], entries: list[ZipInfo], size_bytes: int) -> None:
    if not designs:
        nested = any(is_zip(member.filename) for member in entries)
        raise InvalidDataError(
            "The zip holds no .mtf or .ssw file." + (f" {_NESTED_ZIP_MESSAGE}" if nested else "")
        )
    if len(designs) > MAX_DESIGN_FILE_COUNT:
        raise InvalidDataError(
            f"The zip holds too many designs: the limit is {MAX_DESIGN_FILE_COUNT:,}."
        )
    if any(member.flag_bits & _ENCRYPTED for member in designs):
        raise InvalidDataError("The zip has a password. Zip the files again without one.")
    # zipfile cannot bound the output of the other compression methods.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in designs):
        raise InvalidDataError(
            "The zip is packed in an unusual way. Zip the files again with Deflate."
        )
    if sum(member.file_size for member in designs) > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES // MEGABYTE
        raise InvalidDataError(
            f"The zip's designs are too large unpacked: the limit is {limit} MB in all."
        )
    if sum(member.compress_size for member in designs) > size_bytes:
        raise InvalidDataError("The zip is damaged: its files overlap.")


def _get_entry_error(entry: ZipInfo) -> InvalidDataError | None:
    if is_zip(entry.filename):
        return InvalidDataError(_NESTED_ZIP_MESSAGE)
    try:
        check_file_size(entry.file_size, get_max_design_bytes(entry.filename))
    except InvalidDataError as error:
        return error
    return None


def _try_read_design(name: str, data: bytes, level: Level) -> Design | InvalidDataError:
    try:
        return read_design_file(name, data, level)
    except InvalidDataError as error:
        return error


def _unpack_entry(archive: ZipFile, entry: ZipInfo) -> bytes:
    try:
        with archive.open(entry) as file:
            # A size bounds decompression. A longer file then fails its checksum.
            return file.read(entry.file_size + 1)
    except CORRUPT_ZIP_ERRORS:
        name = sanitize_excerpt(entry.filename)
        raise InvalidDataError(f"The zip is damaged: {name} is not what its header says.") from None
