import pytest

from rules.design import AmmoBin, Mount, Part
from rules.errors import InvalidDataError
from rules.files.gear import Gear, find_introductory_gear
from rules.files.mtf import read_mtf
from rules.locations import Location
from tests.rules.files.samples import BODY, MTF, replace_once

HD, CT, LT, RT, LA, RA, _, _ = Location
CLEAN = read_mtf(MTF.encode())


def test_a_design_keeps_its_figures_and_its_layout():
    assert (CLEAN.name, CLEAN.tons, CLEAN.walk, CLEAN.jump) == ("Bûcheron BCH-1", 70, 3, 1)
    assert [CLEAN.armor[face] for face in ("RT", "LTR", "RTR", "CTR")] == [14, 3, 4, 5]
    assert CLEAN.weapons == (
        Mount("Machine Gun", HD),
        Mount("SRM 6", LT),
        Mount("SRM 6", LT),
        Mount("Medium Laser", LT, rear=True),
        Mount("AC/20", RT),
    )
    assert CLEAN.get_slots(Part.WEAPON, 2) == ((LT, 2), (LT, 3))
    assert CLEAN.get_slots(Part.WEAPON, 3) == ((LT, 6),)
    assert CLEAN.get_slots(Part.WEAPON, 4) == ((RT, 0), (RT, 1), *((RA, n) for n in range(3, 11)))
    assert CLEAN.ammo[1:] == (AmmoBin("AC/20", RT, 5), AmmoBin("Machine Gun", RT, 100))
    assert CLEAN.has_part(Part.HAND, LA)
    assert not CLEAN.has_part(Part.HAND, RA)


def test_an_ac20_can_be_split_into_the_center_torso():
    text = MTF.replace("Autocannon/20", "-Empty-").replace("Jump Jet\n-Empty-", "Jump Jet\nISAC20")
    design = read_mtf(
        replace_once(text, "Right Torso:\n" + "-Empty-\n" * 2, "Right Torso:\n" + "ISAC20\n" * 9)
    )
    assert Mount("AC/20", CT) in design.weapons


PROSE = "Overview:No XL engine.\nChassis: Birch\nMass: 70 tons\nArmor: Oak\nCockpit: cramped\n"


@pytest.mark.parametrize(
    "text",
    [
        f"# licence\ngenerator:x\nchassis:Bûcheron\nuuid:1\nmodel:BCH-1\nquirk:a:b\n{BODY}",
        f"Version:1.1\nGenerator:Skunk Werks\nBûcheron\nBCH-1\n{BODY}",
        f"Version:1.3\nBûcheron BCH-1\n\nmul id:7\n{BODY}",
        f"Copied from a forum\n{MTF}",
        MTF.replace("Life Support\n" + "-Empty-\n" * 6, "Life Support\n"),
        MTF.replace("Machine Gun\nSensors\nLife Support", "Sensors\nLife Support\nMachine Gun"),
        MTF.replace("Autocannon/20", "ISAC20 (Split)"),
        MTF.replace("Hatchet\n", "Hatchet\n# note\n"),
        MTF.replace("LA Armor:", "LA Armor:Standard(Inner Sphere):"),
        MTF.replace("Mass:70", f"{PROSE}Mass:70"),
        f"{MTF}{PROSE}Mass: 20\nHead:\nGauss Rifle\nEngine: 300 XL\n",
        MTF.replace("û", "u\u0302").replace(" - Half", " – Half\0"),
    ],
    ids=range(12),
)
def test_every_dialect_and_quirk_gives_the_same_design(text):
    assert read_mtf(text.encode()) == CLEAN


@pytest.mark.parametrize(
    ("gear", "names"),
    [
        (Gear(Part.WEAPON, "PPC"), ["ISPPC", "Particle Cannon"]),
        (Gear(Part.WEAPON, "AC/5"), ["Auto Cannon/5", "ISAC5", "AC/5"]),
        (Gear(Part.WEAPON, "Vehicle Flamer"), ["Flamer (Vehicle)", "ISVehicleFlamer"]),
        (Gear(Part.AMMO, "Machine Gun", 200), ["ISMG Ammo (200)", "IS Ammo MG - Full"]),
        (Gear(Part.AMMO, "Machine Gun", 100), ["ISMG Ammo (100)", "IS Machine Gun Ammo (1/2 ton)"]),
        (None, ["CLLRM15", "(CL) LRM-15", "ISSRM2 (OS)", "Medium Laser (armored)", "weapon"]),
    ],
)
def test_spellings(gear, names):
    assert {find_introductory_gear(name) for name in names} == {gear}


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("210 Fusion Engine", "210 XL Engine(IS)", "^XL engine: not in the Introductory rules"),
        ("10 Single", "10 IS Double", "Double heat sinks"),
        ("Config:Biped", "Config:Quad", "Quad"),
        ("TechBase:Inner Sphere", "TechBase:Clan", "Clan technology"),
        ("LA Armor:", "LA Armor:Reactive:", "Reactive armor"),
        ("Weapons:1", "Overview:Tight.\nCockpit:Small Cockpit", "Small cockpit"),
        ("Medium Laser (R)", "ISERMediumLaser", "ISERMediumLaser"),
        ("Medium Laser (R)", "Cargo:SIZE:1.0", "Cargo"),
        ("Mass:70", "Mass:15", "15 tons"),
        ("Mass:70", "Mass:heavy", 'whole number, not "heavy"'),
        ("HD Armor:9", "", '"HD Armor:" is missing'),
        ("HD Armor:9", "HD Armor:10", "head takes 0 to 9"),
        ("Engine:210", "Engine:215", "rating is 215"),
        ("Jump MP:1", "Jump MP:3", "Jump is given as 3"),
        ("SRM 6\n", "-Empty-\n", "fills 2 slots, not 1"),
        ("Gyro", "-Empty-", "gyro slots in the center torso must number 4, not 3"),
        ("Left Leg:", "Right Leg:", "right leg is listed twice"),
        ("Left Leg:", "", '"Left Leg:" and its slots are missing'),
        ("Bûcheron\nBCH-1", "", "no name"),
    ],
)
def test_an_error_names_its_cause(old, new, reason):
    with pytest.raises(InvalidDataError, match=reason):
        read_mtf(replace_once(MTF, old, new))


def test_a_file_cut_off_in_its_last_block_is_refused():
    with pytest.raises(InvalidDataError, match="ends partway"):
        read_mtf(MTF[: MTF.rindex("Heat Sink")].encode())
