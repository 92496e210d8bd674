"""Small files that would cost far more time or memory than any real one."""

from io import BytesIO
from zipfile import ZipFile, ZipInfo

import pytest

from rules.errors import InvalidDataError
from rules.files import zips
from rules.files.board import parse_board_file
from rules.files.mtf import read_mtf
from rules.files.sheet import read_sheet
from rules.files.ssw import read_ssw
from rules.files.zips import read_zip
from scenarios.files.library import read_built_in_text, read_scenario
from tests.rules.files.samples import MTF, SSW, make_zip


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"k{number}{'.a' * 99} = 1\n" for number in range(200)),
        "".join(f"[k{number}]\n" for number in range(11_000)),
        "sides = [" + "{}," * 6_000 + "]",
        "format = 0x" + "f" * 300_000,
    ],
    ids=["dotted keys", "tables", "list", "number"],
)
def test_a_scenario_with_far_too_many_keys_is_refused_unparsed(text):
    with pytest.raises(InvalidDataError, match="the limit is 10,000 keys and values"):
        read_scenario(text)


def test_comments_and_max_designs_do_not_make_a_scenario_too_long():
    text = read_built_in_text("shiny-beast")
    beast = text[text.index("[designs.") :]
    more = "".join(beast.replace("Shiny Beast", f"Beast {number}") for number in range(49))
    config = read_scenario(text + more + "# One, two, three. a = [b]\n" * 10_000)
    assert len(config.scenario.designs) == 50


def test_a_design_may_hold_a_picture_but_not_endless_lines():
    pictured = f"{MTF}fluffimage:{'QUJD' * 1_000_000}\n"
    assert read_mtf(pictured.encode()) == read_mtf(MTF.encode())
    with pytest.raises(InvalidDataError, match="the limit is 5,000 lines"):
        read_mtf((MTF + "a:b\n" * 5_000).encode())


@pytest.mark.parametrize(
    "padding",
    ["&" * 5_000, "<a " + " ".join(f'b{number}=""' for number in range(5_000)) + "/>"],
    ids=["entities", "attributes"],
)
def test_attributes_and_entities_count_as_tags(padding):
    with pytest.raises(InvalidDataError, match="too many XML tags"):
        read_ssw(SSW.replace("<armor>", f"{padding}<armor>").encode())


def test_a_map_of_endless_variety_or_size_is_refused():
    hexes = "".join(f'hex 0101 0 "t{number}:1"\n' for number in range(16_000))
    with pytest.raises(InvalidDataError, match="15,000 different hexes"):
        parse_board_file(f"size 160 100\n{hexes}".encode())
    with pytest.raises(InvalidDataError, match="40,000 hexes"):
        read_sheet("Wide\n" + ". " * 40_001)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.mtf", MTF + "a:b\n" * 1_000),
        ("a.mtf", MTF.replace("\n", "\r") + "a:b\r" * 1_000),
        ("a.mtf", b"\x81" * 10_000),
        ("a.ssw", SSW + "<!---->" * 1_000),
        ("a.ssw", SSW + " " * 20_000),
    ],
    ids=range(5),
)
def test_the_designs_in_a_zip_share_one_parse_budget(monkeypatch, name, content):
    monkeypatch.setattr(zips, "MAX_PARSE_COST", 2_000)
    assert len(list(read_zip(make_zip({name: content})))) == 1
    with pytest.raises(InvalidDataError, match="designs are too long"):
        list(read_zip(make_zip({f"one/{name}": content, f"two/{name}": content})))


def test_a_zip_of_padded_designs_is_refused_before_it_is_unpacked():
    with pytest.raises(InvalidDataError, match="too large unpacked"):
        next(read_zip(make_zip({f"{number}.mtf": "a:b\n" * 199_000 for number in range(60)})))


def test_a_zip_whose_list_of_files_is_padded_is_refused():
    data = BytesIO()
    with ZipFile(data, "w") as archive:
        for number in range(70):
            entry = ZipInfo(f"{number}.mtf")
            entry.comment = b" " * 60_000
            archive.writestr(entry, MTF)
    with pytest.raises(InvalidDataError, match="list of files is too long"):
        next(read_zip(data.getvalue()))


def test_a_zip_as_large_as_the_full_library_is_read():
    prose = "history:" + "It was built in great numbers. " * 200 + "\n" * 60
    advanced = MTF.replace("210 Fusion", "210 XL") + prose
    files = {f"meks/{number}.mtf": advanced for number in range(4_500)} | {"last.mtf": MTF}
    *refused, (_, design) = read_zip(make_zip(files))
    assert len(refused) == 4_500
    assert design.name == "Bûcheron BCH-1"
