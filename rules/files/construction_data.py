"""The design that a .mul file embeds in `<construction_data>`: an .mtf, gzipped, in base64."""

import gzip
import zlib
from base64 import b64decode, b64encode

from rules.design import Design
from rules.equipment.levels import Level
from rules.errors import InvalidDataError
from rules.files.mtf import MAX_MTF_LINE_COUNT, read_mtf
from rules.files.text import MEGABYTE, check_file_size, read_file_text

MAX_DECOMPRESSED_BYTES = 2 * MEGABYTE
MAX_STORED_CHARACTERS = 32_000  # since a saved force keeps the text, to export it
_MAX_LINE_LENGTH = 200
_IMAGE_KEYS = ("icon:", "fluffimage:")
_GZIP_WBITS = 16 + zlib.MAX_WBITS
_CORRUPT_MESSAGE = "Its <construction_data> is damaged or truncated."


def read_construction_data(encoded: str) -> tuple[Design, str]:
    """Return the design in `encoded`, and its data re-encoded without images or long prose.

    Raise `InvalidDataError` if it is invalid.
    """
    text = read_file_text(_decompress_data(encoded), MAX_DECOMPRESSED_BYTES, MAX_MTF_LINE_COUNT)
    lines = (line.strip()[:_MAX_LINE_LENGTH] for line in text.split("\n"))
    # Blank lines stay, since MegaMek's reader depends on them.
    text = "\n".join(line for line in lines if not line.lower().startswith(_IMAGE_KEYS))
    if len(text) > MAX_STORED_CHARACTERS:
        raise InvalidDataError(
            f"Its text is too long: the limit is {MAX_STORED_CHARACTERS:,} characters."
        )
    data = text.encode()
    return read_mtf(data, Level.STANDARD), b64encode(gzip.compress(data, mtime=0)).decode()


def _decompress_data(encoded: str) -> bytes:
    decompressor = zlib.decompressobj(_GZIP_WBITS)
    try:
        data = decompressor.decompress(b64decode(encoded), MAX_DECOMPRESSED_BYTES + 1)
    except ValueError, zlib.error:
        raise InvalidDataError(_CORRUPT_MESSAGE) from None
    check_file_size(len(data), MAX_DECOMPRESSED_BYTES)
    if not decompressor.eof:
        raise InvalidDataError(_CORRUPT_MESSAGE)
    return data
