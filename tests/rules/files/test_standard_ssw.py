"""An invented OmniMech, in the format that Skunk Werks writes."""

import pytest

from rules.battle_value import compute_battle_value
from rules.equipment.levels import Level
from rules.errors import InvalidDataError
from rules.files.design_toml import read_design
from rules.files.ssw import read_configurations, read_ssw
from rules.locations import ARMOR_FACES


def format_locations(*slots):
    return "".join(f'<location index="{slot[2:]}">{slot[:2]}</location>' for slot in slots)


def format_items(**gear):
    return "".join(
        f"<equipment><name>{name}</name>{format_locations(slot)}</equipment>"
        for slot, name in gear.items()
    )


def format_loadout(name, arms, artemis, gear):
    return f"""<loadout name="{name}" fcsa4="{artemis}"><actuators lla="TRUE" lh="TRUE" rla="{arms}"
    rh="{arms}"/><heatsinks number="11"><type>Double Heat Sink</type>
    {format_locations("LL4")}</heatsinks>
    {gear}</loadout>"""


PRIME = format_items(RA2="(CL) Ultra AC/5", RA5="(CL) @ Ultra AC/5", RT0="(CL) Targeting Computer")
MISSILES = format_items(LA4="(CL) LRM-10", LA6="(CL) @ LRM-10 (Artemis IV Capable)")
ARMOR = "".join(f"<{face}>8</{face}>" for face in map(str.lower, ARMOR_FACES))
SSW = f"""<?xml version="1.0" encoding ="UTF-8"?>
<mech name="Heron" model="" tons="50" omnimech="TRUE"><techbase>Clan</techbase><year>3050</year>
<motive_type>Biped</motive_type><mech_type>BattleMech</mech_type>
<structure><type>Endo-Steel</type>{format_locations(*(f"LT{n}" for n in range(5, 12)))}</structure>
<engine rating="250" lsstart="0" rsstart="10">XL Engine</engine><gyro>Standard Gyro</gyro>
<cockpit><type>Standard Cockpit</type></cockpit>
<enhancement><type>MASC</type>{format_locations("CT10")}</enhancement>
<armor><type>Standard Armor</type>{ARMOR}</armor>
<baseloadout><actuators lla="TRUE" lh="TRUE" rla="TRUE" rh="TRUE"/>
<heatsinks number="10"><type>Double Heat Sink</type></heatsinks>
{format_items(HD3="(CL) ER Small Laser")}</baseloadout>
{format_loadout("Prime", "FALSE", "FALSE", PRIME)}{format_loadout("A", "TRUE", "TRUE", MISSILES)}
{format_loadout("X", "TRUE", "FALSE", format_items(LA4="(CL) Streak LRM-5"))}</mech>""".encode()


def test_each_configuration_is_a_design_with_the_base_s_fixed_gear():
    prime, second = read_configurations(SSW, Level.STANDARD)
    assert (prime.name, second.name) == ("Heron Prime", "Heron A")
    assert second.artemis_units
    assert second.ammo[0].kind == "Artemis"
    gear = {"HD": ["Clan ER Small Laser"], "CT": ["Clan MASC"], "LL": ["Clan Double Heat Sink"]}
    gear |= {"RA": ["Clan Ultra AC/5", "Clan Ultra AC/5 ammo"], "RT": ["Clan Targeting Computer"]}
    table = {"tons": 50, "walk": 5, "heat_sinks": 11, "armor": [8] * 11, "arm_actuators": [4, 2]}
    table |= {"tech_base": "Clan", "engine": "XL", "gear": gear}
    same = read_design("Heron", table | dict.fromkeys(("endo_steel", "double_sinks", "omni"), True))
    assert (prime.systems, compute_battle_value(prime)) == (
        same.systems,
        compute_battle_value(same),
    )


def test_it_is_refused_by_name_under_the_introductory_rules_or_with_gear_from_outside():
    with pytest.raises(InvalidDataError, match=r"Clan technology.*not in the Introductory rules"):
        read_ssw(SSW)
    with pytest.raises(InvalidDataError, match="XXL engine: not in the Standard rules"):
        read_ssw(SSW.replace(b"XL Engine", b"XXL Engine"), Level.STANDARD)
