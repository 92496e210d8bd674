"""Invariants of every reader, for any encoding or corruption of a file."""

import random
import re
from dataclasses import replace
from functools import partial

import pytest

from rules.errors import InvalidDataError
from rules.files.board import MAX_BOARD_BYTES, read_board
from rules.files.mtf import MAX_MTF_BYTES, read_mtf
from rules.files.ssw import MAX_SSW_BYTES, read_ssw
from rules.files.text import MAX_LINE_COUNT
from tests.rules.files.samples import BOARD, MTF, SSW

READERS = {
    "mtf": (read_mtf, MTF, MAX_MTF_BYTES),
    "ssw": (read_ssw, SSW, MAX_SSW_BYTES),
    "board": (partial(read_board, name="Glade"), BOARD, MAX_BOARD_BYTES),
}
JUNK = [
    b"",
    b"0",
    b"-1",
    b"999999",
    b"9" * 5000,
    b"\x1b[2J",
    b"\xff",
    b"\n",
    b":",
    b'"',
    b"<",
    b"&",
]
JUNK += [text.encode() for text in ("²", "\u202e", "İ", "&#0;", "&#xD800;", "x" * 3000)]

pytestmark = pytest.mark.parametrize("kind", READERS)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings_do_not_matter(kind, ending):
    read, text, _ = READERS[kind]
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"):
        assert read(text.replace("\n", ending).encode(encoding)) == read(text.encode()), encoding


@pytest.mark.parametrize(
    "retype",
    [
        str.upper,
        str.lower,
        lambda text: " \n" + text.replace("\n", " \t\n\n  "),
        lambda text: text.replace(" ", " \t ").replace(":", " : ").replace(">", "> "),
    ],
)
def test_case_and_spacing_do_not_matter(kind, retype):
    read, text, _ = READERS[kind]
    clean, retyped = read(text.encode()), read(retype(text).encode())
    assert retyped.name.lower() == clean.name.lower()
    assert replace(retyped, name=clean.name) == clean


def test_files_that_are_not_worth_parsing(kind):
    read, text, max_bytes = READERS[kind]
    for reason, data in {
        "too large": text.encode().ljust(max_bytes + 1),
        "too long": text.encode() + b"\n" * MAX_LINE_COUNT,
        "empty": b"\xef\xbb\xbf\r\n",
        "not a text file": b"PK\x03\x04\x14\0\x08\x08 and so on",
        "This is not": b"Dear organizer,",
    }.items():
        with pytest.raises(InvalidDataError, match=reason):
            read(data)


def mutate_text(text: str, rng: random.Random) -> bytes:
    pieces = re.split(rb"(\W)" if rng.random() < 0.5 else rb"(\d+|\n)", text.encode())
    for _ in range(rng.randint(1, 3)):
        new = rng.choice([rng.choice(JUNK), rng.choice(pieces), rng.randbytes(2)])
        pieces[rng.randrange(len(pieces))] = new
    data = b"".join(pieces)
    return data[: rng.randrange(len(data))] if rng.random() < 0.05 else data


def test_a_damaged_file_is_read_or_refused_in_a_short_clean_line(kind):
    read, text, _ = READERS[kind]
    rng, outputs = random.Random(1), []
    for _ in range(600):
        try:
            outputs.append(read(mutate_text(text, rng)).name)
        except InvalidDataError as error:
            outputs.append(str(error))
    assert [line for line in outputs if len(line) > 800 or not line.isprintable()] == []
    assert len(set(outputs)) > 50
