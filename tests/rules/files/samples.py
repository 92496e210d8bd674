"""One invented design in every format, and a small map."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

_SLOTS = {
    "Left Arm": ["Shoulder", "Upper Arm Actuator", "Lower Arm Actuator", "Hand Actuator"]
    + ["Hatchet"] * 5,
    "Right Arm": ["Shoulder", "Upper Arm Actuator", "Lower Arm Actuator"] + ["Autocannon/20"] * 8,
    "Left Torso": ["SRM 6"] * 4 + ["IS Ammo SRM-6", "-Empty-", "Medium Laser (R)"],
    "Right Torso": ["Autocannon/20"] * 2 + ["IS Ammo AC/20", "IS Machine Gun Ammo - Half"],
    "Center Torso": ["Fusion Engine"] * 3 + ["Gyro"] * 4 + ["Fusion Engine"] * 3 + ["Jump Jet"],
    "Head": ["Life Support", "Sensors", "Cockpit", "Machine Gun", "Sensors", "Life Support"],
    "Left Leg": ["Hip", "Upper Leg Actuator", "Lower Leg Actuator", "Foot Actuator", "Heat Sink"],
    "Right Leg": ["Hip", "Upper Leg Actuator", "Lower Leg Actuator", "Foot Actuator", "Heat Sink"],
}
_ARMOR = {"LA": 11, "RA": 12, "LT": 13, "RT": 14, "CT": 20, "HD": 9, "LL": 15, "RL": 16}
_ARMOR |= {"RTL": 3, "RTR": 4, "RTC": 5}

BODY = "\n".join(
    [
        "Config:Biped\nTechBase:Inner Sphere\n\nMass:70\nEngine:210 Fusion Engine",
        "Structure:Standard\nMyomer:Standard\nHeat Sinks:10 Single\nWalk MP:3\nJump MP:1",
        "Armor:Standard(Inner Sphere)",
        *(f"{face} Armor:{points}" for face, points in _ARMOR.items()),
        "\nWeapons:1\n1 ISAC20, Right Arm, Ammo:5",
        *(
            "\n".join([f"\n{location}:", *slots, *["-Empty-"] * (12 - len(slots))])
            for location, slots in _SLOTS.items()
        ),
        "",
    ]
)
MTF = f"Version:1.0\nBûcheron\nBCH-1\n\n{BODY}"


def _format_item(name: str, location: str, index: int) -> str:
    location_xml = f'<location index="{index}">{location}</location>'
    return f"<equipment><name>{name}</name>{location_xml}</equipment>"


SSW = f"""<?xml version="1.0" encoding ="UTF-8"?>
<mech name="Bûcheron" model="BCH-1" tons="70" omnimech="FALSE">
<techbase>Inner Sphere</techbase><motive_type>Biped</motive_type>
<structure><type>Standard Structure</type></structure>
<engine rating="210">Fusion Engine</engine>
<cockpit><type commandconsole="FALSE">Standard Cockpit</type></cockpit>
<armor><type>Standard Armor</type><hd>9</hd><ct>20</ct><ctr>5</ctr><lt>13</lt><ltr>3</ltr>
<rt>14</rt><rtr>4</rtr><la>11</la><ra>12</ra><ll>15</ll><rl>16</rl></armor>
<baseloadout fcsa4="FALSE">
<actuators lla="TRUE" lh="TRUE" rla="TRUE" rh="FALSE"/>
<jumpjets number="1"><type>Standard Jump Jet</type><location index="10">CT</location></jumpjets>
<heatsinks number="10"><type>Single Heat Sink</type>
<location index="4">LL</location><location index="4">RL</location></heatsinks>
<equipment><name>(IS) Autocannon/20</name><splitlocation index="0" number="2">RT</splitlocation>
<splitlocation index="3" number="8">RA</splitlocation></equipment>
{_format_item("Hatchet", "LA", 4)}
{_format_item("(IS) SRM-6", "LT", 0)}
{_format_item("(IS) SRM-6", "LT", 2)}
{_format_item("@ SRM-6", "LT", 4)}
{_format_item("(R) (IS) Medium Laser", "LT", 6)}
{_format_item("(IS) @ AC/20", "RT", 2)}
{_format_item("@ Machine Gun (1/2)", "RT", 3)}
{_format_item("(IS) Machine Gun", "HD", 3)}
</baseloadout>
</mech>
"""

BOARD = """size 3 2
tag "Café"
hex 0101 0 "" ""
hex 0201 1 "woods:1;foliage_elev:2" "snow"
hex 0301 -2 "rough:1:63;woods:2" ""
hex 0102 1 "water:2" ""
hex 0202 0 "water:0" ""
hex 0302 3 "rough:1;ground_fluff:1:4" ""
end
"""


def replace_once(text: str, old: str, new: str) -> bytes:
    assert old in text
    return text.replace(old, new, 1).encode()


def make_named_mtf(chassis: str, model: str = "X-1", head_armor: int = 9) -> bytes:
    """Return the sample .mtf with `chassis` and `model`. `head_armor` varies the design."""
    body = BODY.replace("HD Armor:9", f"HD Armor:{head_armor}")
    return f"chassis:{chassis}\nmodel:{model}\n{body}".encode()


def make_zip(files: dict[str, str | bytes], method: int = ZIP_DEFLATED) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()
