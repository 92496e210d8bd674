import struct
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.errors import InvalidDataError
from rules.files import zips
from rules.files.zips import read_zip
from tests.rules.files.samples import MTF, SSW, make_zip

# Field offsets within a central directory entry.
FLAGS, PACKED, UNPACKED = 8, 20, 24


def patch_entry(data, field_offset, value):
    """Return the zip `data` with `value` at `field_offset` of its first directory entry."""
    offset, struct_format = (
        data.index(b"PK\x01\x02") + field_offset,
        "<H" if field_offset == FLAGS else "<I",
    )
    return (
        data[:offset]
        + struct.pack(struct_format, value)
        + data[offset + struct.calcsize(struct_format) :]
    )


def read_results(data):
    return {path: getattr(result, "name", None) or str(result) for path, result in read_zip(data)}


def test_each_file_gets_a_design_or_an_error_and_os_metadata_is_ignored():
    data = make_zip(
        {
            "mechs/": "",
            "mechs/3025/Bûcheron.MTF": MTF.encode("utf-16"),
            "../../b.ssw": SSW,
            "xl.mtf": MTF.replace("210 Fusion", "210 XL"),
            "tank.blk": "<BlockVersion>",
            "more.zip": make_zip({"a.mtf": MTF}),
            "big.ssw": " " * 1_000_001,
            "__MACOSX/mechs/a.mtf": "\0\5\26\7",
            "mechs\\._a.mtf": "\0\5\26\7",
            "mechs/.DS_Store": "\0",
        }
    )
    assert read_results(data) == {
        "mechs/3025/Bûcheron.MTF": "Bûcheron BCH-1",
        "../../b.ssw": "Bûcheron BCH-1",
        "xl.mtf": "XL engine: not in the Introductory rules.",
        "tank.blk": "This is not a design: its name must end in .mtf or .ssw.",
        "more.zip": "A zip inside a zip is not opened. Send it by itself.",
        "big.ssw": "The file is too large: the limit is 1 MB.",
    }


SINGLE_FILE_ZIP = make_zip({"a.mtf": MTF})


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "not a zip"),
        (MTF.encode(), "not a zip"),
        (SINGLE_FILE_ZIP[:-30], "cut short"),
        (make_zip({}), "no .mtf or .ssw"),
        (make_zip({"in.zip": SINGLE_FILE_ZIP}), "zip inside a zip"),
        (patch_entry(SINGLE_FILE_ZIP, FLAGS, 1), "password"),
        (make_zip({"a.mtf": MTF}, ZIP_BZIP2), "unusual way"),
        (patch_entry(SINGLE_FILE_ZIP, UNPACKED, 40_000_001), "limit is 40 MB in all"),
        (patch_entry(SINGLE_FILE_ZIP, PACKED, 10_000), "overlap"),
        (patch_entry(SINGLE_FILE_ZIP, UNPACKED, 100), "a.mtf is not what its header says"),
        (patch_entry(SINGLE_FILE_ZIP, UNPACKED, 0), "a.mtf is not what its header says"),
    ],
    ids=range(11),
)
def test_an_invalid_zip_is_rejected_entirely(data, reason):
    with pytest.raises(InvalidDataError, match=reason):
        read_results(data)


def test_a_zip_past_a_limit_is_refused_unread(monkeypatch):
    many = BytesIO()
    with ZipFile(many, "w", ZIP_DEFLATED) as archive:
        for number in range(zips.MAX_ENTRY_COUNT + 1):
            archive.mkdir(str(number))
    monkeypatch.setattr(zips, "MAX_DESIGN_FILE_COUNT", 1)
    with pytest.raises(InvalidDataError, match="too many designs"):
        read_results(make_zip({"a.mtf": "", "b.ssw": ""}))
    monkeypatch.setattr(zips, "ZipFile", None)
    with pytest.raises(InvalidDataError, match="the limit is 30,000"):
        read_results(many.getvalue())
    with pytest.raises(InvalidDataError, match="the limit is 40 MB"):
        read_results(bytes(zips.MAX_ZIP_BYTES + 1))


@settings(max_examples=300, deadline=None)
@given(st.dictionaries(st.integers(-80, 40), st.integers(0, 255), max_size=4))
def test_corrupt_headers_give_the_right_design_or_an_error(damage):
    data = bytearray(SINGLE_FILE_ZIP)
    for offset, byte in damage.items():
        data[offset] = byte
    try:
        results = [result for _, result in read_zip(bytes(data))]
    except InvalidDataError:
        return
    assert all(
        isinstance(design, InvalidDataError) or design.name == "Bûcheron BCH-1"
        for design in results
    )
