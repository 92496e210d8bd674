"""Generate random missions that use every part of the mission language."""

import tomli_w

from rules.errors import InvalidDataError
from rules.files.sheet import read_sheet
from rules.mech import Ban
from scenarios.files.library import read_scenario
from scenarios.missions.schema import COMPARISONS, CompassDirection, Status, Trigger

SHEET = read_sheet("\n".join(["Yard", *[". . w . ~1 . . .", ". r . . .1 . W ."] * 4]))
SIDES = ["Reds", "Blues"]
LIGHT_FORCE = {"designs": ["Wasp WSP-1A", "Panther PNT-9R"], "most": 2}


def generate_mission(rng):
    while True:
        try:
            return read_scenario(tomli_w.dumps(_generate_file_data(rng)), {"yard": lambda: SHEET})
        except InvalidDataError:
            continue


def _generate_region(rng):
    name = rng.choice(["camp", "crate", "trap", "spy", "here", "it", "Reds", "Blues zone", "A0404"])
    return rng.choice([name, {"around": name}, {"outside": name}, {"terrain": "woods"}])


def _generate_mech_filter(rng):
    keys = {
        "name": rng.choice(["spy", "marked", "it", "Hero"]),
        "side": rng.choice(SIDES),
        "in": _generate_region(rng),
        "is": str(rng.choice(list(Status))),
        "is_not": str(rng.choice(list(Status))),
        "carrying": "crate",
        "sees": "crate",
    }
    return dict(rng.sample(sorted(keys.items()), rng.randint(0, 2)))


def _generate_condition(rng, may_roll):
    measure = rng.choice(["count", "tons", "battle_value", "widest"])
    return rng.choice(
        [
            {measure: _generate_mech_filter(rng), rng.choice(COMPARISONS): rng.randint(0, 3)},
            {"score": rng.choice(SIDES), "at_least": rng.randint(2, 9)},
            {"markers": "trap", "less_than": 2},
            {"not": {"some": _generate_mech_filter(rng)}},
            {"turn": rng.choice([2, "spy"])},
            {"roll": 7} if may_roll else {"from_turn": 3},
        ]
    )


def _generate_rule(rng):
    trigger = rng.choice([trigger for trigger in Trigger if trigger is not Trigger.OWN_DEPLOYMENT])
    rule = {"when": str(trigger), "mechs": _generate_mech_filter(rng)}
    if rng.random() < 0.4:
        rule["if"] = _generate_condition(rng, trigger is not Trigger.ALWAYS)
    if trigger is Trigger.ALWAYS:
        modifiers = {"walk": rng.randint(-9, 2), "to_hit": -2, "to_be_hit": 1, "cooling": -5}
        return rule | {"then": rng.choice([modifiers, {"ban": str(rng.choice(list(Ban)))}])}
    effects = [
        *({"heat": 9}, {"heat": -5}, {"damage": rng.choice([5, 90])}, {"piloting_roll": 3}),
        *({"shut_down": rng.random() < 0.5}, {"score": 1}, {"message": "*Hm*"}),
        *({key: rng.choice(SIDES)} for key in ("joins", "commanded_by")),
        *({key: "marked"} for key in ("label", "unlabel")),
        *({key: rng.choice(["crate", "trap"])} for key in ("take", "drop", "place", "remove")),
        *({"reveal": rng.choice(["spy", "trap"])}, {"arrive": "help"}),
        *([{"stop": True}] * 4 if trigger is Trigger.ENTERS else []),
    ]
    if rng.random() < 0.25:
        rule["markers"] = rng.choice(["crate", "trap"])
        effects += [
            {key: str(rng.choice(list(CompassDirection)))} for key in ("move", "spread")
        ] * 3
    if rng.random() < 0.3:
        rule["once"] = rng.choice(["each", "in all"])
    return rule | {"then": rng.sample(effects, 2)}


def _generate_file_data(rng):
    bid = rng.choice(["tons", "battle value", "turns", "none"])
    hero = {"design": "Commando COM-2D", "name": "Hero", "heat": 6, "armor_percent": 40}
    hero |= rng.choice([{}, {"hex": "A0104"}, {"shut_down": True}, {"lost": "LL"}])
    reinforcement = {"name": "help", "force": LIGHT_FORCE} | rng.choice([{}, {"turn": 2}])
    triggers = ["own deployment", "deployed", "turn start", "weapon attacks", "turn end"]

    def generate_choice(fields):
        side, is_secret = rng.choice(SIDES), rng.random() < 0.8
        return fields | {"side": side, "secret": is_secret, "when": rng.choice(triggers)}

    return {
        **{"format": 1, "name": "Invented", "summary": "", "bid": bid, "turns": rng.randint(3, 6)},
        "deployment": rng.choice(["in order", "secret", "by turns"]),
        "board": [{"letter": "A", "sheet": "yard"}],
        "sides": [
            {"name": "Reds", "tag": "R", "zone": {"edge": "west", "depth": 2}, "mechs": [hero]}
            | {
                "force": LIGHT_FORCE | rng.choice([{}, {"tons": 40}]),
                "reinforcements": [reinforcement],
            },
            {"name": "Blues", "tag": "B", "zone": "east edge", "force": LIGHT_FORCE}
            | {"bid_for": bid != "none"},
        ],
        "places": {"camp": {"around": "middle"}},
        "markers": {"crate": {"at": "camp", "height": rng.choice([0, 2])}},
        "choices": {
            "spy": generate_choice({"mechs": 1, "turn": [1, 3]}),
            "trap": generate_choice({"hexes": 3}),
        },
        "rules": [
            {"when": "deployed", "mechs": "Hero", "then": {"label": "marked"}},
            *(_generate_rule(rng) for _ in range(rng.randint(2, 7))),
        ],
        "victory": [
            {
                "winner": rng.choice([*SIDES, "draw"]),
                "if": {"from_turn": 3, "all": [_generate_condition(rng, False)]},
            }
        ],
    }
