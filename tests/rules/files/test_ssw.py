import pytest

from rules.errors import InvalidDataError
from rules.files.mtf import read_mtf
from rules.files.ssw import MAX_SSW_TAG_COUNT, read_ssw
from tests.rules.files.samples import MTF, SSW, replace_once


def test_both_formats_give_the_same_design():
    assert read_ssw(SSW.encode()) == read_mtf(MTF.encode())


def test_a_namespace_is_ignored_and_not_expanded():
    data = replace_once(SSW, "<mech ", f'<mech xmlns="{"n" * 100_000}" a:b="" ')
    assert read_ssw(data) == read_ssw(SSW.encode())


@pytest.mark.parametrize("ampersand", ["&", "&amp;", "&#38;"])
def test_an_ampersand_may_be_bare(ampersand):
    assert read_ssw(replace_once(SSW, "BCH-1", f"B {ampersand} C")).name == "Bûcheron B & C"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Fusion Engine", "XL Engine", "^XL engine: not in the Introductory rules"),
        ("Biped", "Quad", "Quad"),
        ('omnimech="FALSE"', 'omnimech="TRUE"', "OmniMech"),
        ('commandconsole="FALSE"', 'commandconsole="TRUE"', "Command Console"),
        ('fcsa4="FALSE"', 'fcsa4="TRUE"', "Artemis IV"),
        ("Standard Jump Jet", "Improved Jump Jet", "Improved jump jets"),
        ("<armor>", "<enhancement><type>MASC</type></enhancement><armor>", "MASC"),
        ("<actuators", '<multislot name="Tracks"><location/></multislot><actuators', "Tracks"),
        ("<actuators", "<partialwing/><actuators", "Partial wing"),
        ("(IS) SRM-6", "(IS) Streak SRM-6", "Streak"),
        ('index="6"', 'index="4"', "does not fit at index 4 of the left torso"),
        ('index="6"', 'index="-1"', "does not fit at index -1"),
        ('number="8"', 'number="999999"', "does not fit"),
        (">HD<", ">Tail<", "no such location"),
        ('rating="210"', 'rating="215"', "rating is 215"),
        ('tons="70"', "", '"tons" in <mech> is missing'),
        ("</mech>", "", "not valid XML"),
        ("<mech ", '<!DOCTYPE mech [<!ENTITY a "b">]><mech ', "DOCTYPE"),
        ("<mech ", '<!DOC\x01TYPE mech [<!ENTITY a "b">]><mech ', "DOCTYPE"),
        pytest.param(
            "<armor>", "<a/>" * MAX_SSW_TAG_COUNT + "<armor>", "too many XML tags", id="tags"
        ),
    ],
)
def test_an_error_names_its_cause(old, new, reason):
    with pytest.raises(InvalidDataError, match=reason):
        read_ssw(replace_once(SSW, old, new))
