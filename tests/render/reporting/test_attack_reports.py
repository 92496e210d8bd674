"""A report accounts for every hit, so that none looks like a referee error."""

import random
import re
from dataclasses import replace

import pytest

from bot.matches.post_scheduling import split_event_spans
from render.reporting.reports import format_phase_report, format_report, split_by_phase
from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.physical_resolve import resolve_physicals
from rules.attacks.weapon_plan import Shot, Volley, plan_volley
from rules.attacks.weapon_resolve import resolve_volleys
from rules.events import BlowStruck, Heated, HitLocated, WeaponFired
from rules.locations import Location
from rules.mech import Blow, Mode, Ram
from rules.revisions import FIRST, use_revision
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.events import PhaseBegan, Rewound
from scenarios.model.orders import Concede, DeclareFire, DeclarePhysical
from scenarios.model.state import DecisionKind, Phase
from tests.render.report_helpers import (
    make_player_view,
    render_report_text,
    resolve_and_report,
    submit_and_get_events,
)
from tests.rules.helpers import (
    CENTER,
    FAIL,
    PASS,
    capture_rejection,
    find_weapon,
    make_battlefield,
    make_fall_dice,
    make_mech,
    make_roll,
    replace_activity,
    strip_armor,
    to_hex,
)
from tests.scenarios import random_play
from tests.scenarios.match_driver import (
    create_adjacent_mechs,
    create_distant_mechs,
    create_fire_order,
    create_spread_match,
)

SPARE_ROLLS = [PASS] * 9


def report_volley(attacker, target, weapons, dice, cells=None):
    volley = Volley("A", tuple(Shot(index, "B") for index in weapons))
    battlefield = make_battlefield(attacker, target, cells=cells)
    return resolve_and_report(battlefield, Phase.WEAPONS, resolve_volleys, [volley], dice=dice)


def report_physical_attacks(mechs, attacks, dice, cells=None):
    battlefield = make_battlefield(*mechs, cells=cells)
    return resolve_and_report(battlefield, Phase.PHYSICAL, resolve_physicals, attacks, dice=dice)[0]


def make_nearly_destroyed_mech(hex_name):
    target = strip_armor(make_mech("B", hex_name, "S"), "CT")
    return replace(target, structure={**target.structure, Location.CT: 1})


def test_hits_after_the_kill_are_distinguished_from_those_that_made_it():
    atlas = make_mech("A", "0508", "N", "Atlas")
    weapons = [find_weapon(atlas, name) for name in ("SRM 6", "AC/20")]
    text, log = report_volley(
        atlas, make_nearly_destroyed_mech("0505"), weapons, [PASS, PASS, CENTER, PASS]
    )
    assert (
        "hits with SRM 6 for **2 damage**, destroying it before the last missiles land; "
        "also hits with AC/20, but its target is already destroyed." in text
    )
    assert log.count("already destroyed, so no damage is rolled") == 1


def test_a_blow_that_comes_after_the_kill_says_so():
    mechs = (
        make_mech("A", "0506", "N"),
        make_nearly_destroyed_mech("0505"),
        make_mech("A2", "0504", "S"),
    )
    attacks = [PhysicalAttack("A", Blow.PUNCH, "B"), PhysicalAttack("A2", Blow.KICK, "B")]
    text = report_physical_attacks(mechs, attacks, [PASS, 3, *SPARE_ROLLS])
    assert "hits twice for **5 damage**, destroying it with the first" in text
    assert "kicks B Hunchback and hits, but its target is already destroyed" in text


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (make_roll(5), ", but cover stops 10 damage"),
        (CENTER, " for **5 damage** (cover stops 5 more)"),
    ],
)
def test_cover_is_named_when_it_stops_a_hit(second, expected):
    attacker = make_mech("A", "0508")
    lasers = [find_weapon(attacker, "Medium Laser", arm) for arm in ("LA", "RA")]
    dice = [PASS, make_roll(5), PASS, second]
    text, log = report_volley(attacker, make_mech("B", "0505", "S"), lasers, dice, {"0505": "~1"})
    assert f"hits with 2× Medium Laser{expected}." in text
    assert "behind cover" in log


@pytest.mark.parametrize(
    ("blow", "mode", "hexes", "expected"),
    [
        (Blow.CHARGE, Mode.RUN, 2, "**10 damage**, and itself takes **5 damage**."),
        (Blow.CHARGE, Mode.WALK, 0, "no damage, having had no run-up, and itself takes **5"),
        (Blow.DFA, Mode.JUMP, 2, "**15 damage**, and itself takes **10 damage** to its legs."),
    ],
)
def test_a_ram_says_what_it_cost_the_attacker(blow, mode, hexes, expected):
    ram = Ram(blow, "B", to_hex("0506"), to_hex("0505"))
    rammer = replace_activity(make_mech("A", "0506", "N"), ram=ram, mode=mode, hexes_moved=hexes)
    dice = [PASS, [2] * 5 if blow is Blow.DFA else [CENTER] * (hexes + 1), *SPARE_ROLLS]
    assert f"and hits for {expected}" in report_physical_attacks(
        [rammer, make_mech("B", "0505", "S")], [], dice
    )


def test_a_push_against_a_cliff_says_that_nobody_moved():
    mechs = make_mech("A", "0506", "N"), make_mech("B", "0505", "S")
    text = report_physical_attacks(
        mechs, [PhysicalAttack("A", Blow.PUSH, "B")], SPARE_ROLLS, {"0504": ".4"}
    )
    assert "pushes B Hunchback and hits, but cannot drive it back." in text


def test_a_mech_that_is_pushed_onto_another_says_what_that_did():
    mechs = make_mech("A", "0506", "N"), make_mech("B", "0505", "S"), make_mech("C", "0504")
    dice = [PASS, PASS, 3, 3, make_fall_dice(3), *SPARE_ROLLS]
    text = report_physical_attacks(
        mechs, [PhysicalAttack("A", Blow.PUSH, "B")], dice, {"0505 0506": ".2"}
    )
    assert "lands on C Hunchback for **10 damage**" in text


def test_a_pilots_injuries_follow_their_causes():
    attacker = make_mech("A", "0508")
    weapons = [find_weapon(attacker, name) for name in ("Small Laser", "AC/20")]
    dice = [PASS, make_roll(12), PASS, CENTER, PASS, FAIL, make_fall_dice(brace=FAIL), PASS]
    text, _ = report_volley(attacker, make_mech("B", "0505", "S"), weapons, dice)
    assert re.search(r"to the head \(hit 1 of 6\).*\*\*falls\*\*.*by the fall \(hit 2 of 6\)", text)


def test_a_critical_hit_says_where_and_that_a_bin_was_empty():
    attacker, target = (
        make_mech("A", "0508"),
        strip_armor(make_mech("B", "0505", "S", ammo=(0, 0)), "LT"),
    )
    dice = [PASS, make_roll(8), make_roll(8), 1]
    text, _ = report_volley(attacker, target, [find_weapon(attacker, "Small Laser")], dice)
    assert "takes a critical hit to its empty AC/20 ammo (LT)." in text


def test_a_rear_weapon_is_distinguished_from_the_front_one_in_its_location():
    centurion, behind = make_mech("A", "0505", "N", "Centurion"), make_mech("B", "0508")
    rear = [find_weapon(centurion, "Medium Laser", rear=True)]
    text, log = report_volley(centurion, behind, rear, FAIL)
    assert "misses with Medium Laser (rear)" in text
    assert "fires Medium Laser (CT, rear) at" in log
    with use_revision(FIRST):
        _, log = report_volley(centurion, behind, rear, FAIL)
    assert "fires Medium Laser (CT, front or rear) at" in log


def test_twin_weapons_are_distinguished_by_their_numbers():
    atlas, behind = make_mech("A", "0505", "N", "Atlas"), make_mech("B", "0508")
    twins = [index for index, mount in enumerate(atlas.design.weapons) if mount.rear]
    _, log = report_volley(atlas, behind, twins, [FAIL, FAIL])
    assert all(f"Medium Laser (CT, rear, no. {index + 1})" in log for index in twins)
    ahead, volley = (
        make_battlefield(atlas, make_mech("B", "0502")),
        Volley("A", (Shot(twins[1], "B"),)),
    )
    assert f"no. {twins[1] + 1}) cannot fire" in capture_rejection(plan_volley, ahead, volley)


def test_it_is_said_that_nobody_attacked_once_both_have_held_back():
    driver = create_spread_match(*create_adjacent_mechs()).play_until(DecisionKind.FIRE)
    assert "Nobody" not in render_report_text(driver, submit_and_get_events(driver, DeclareFire()))
    events = submit_and_get_events(driver, DeclareFire())
    assert render_report_text(driver, events) == "__Turn 1 · Weapon attacks__\nNobody fired."
    assert "Nobody" not in render_report_text(
        driver, submit_and_get_events(driver, DeclarePhysical())
    )
    assert "Nobody made a physical attack." in render_report_text(
        driver, submit_and_get_events(driver, DeclarePhysical())
    )


def test_a_turn_out_of_range_says_that_nobody_fired_without_a_post_of_its_own():
    driver = create_spread_match(*create_distant_mechs())
    start = len(driver.events)
    events = [PhaseBegan(1, Phase.MOVEMENT), *driver.end_turn().events[start:]]
    assert render_report_text(driver, events).count("Nobody") == 1
    assert len(split_event_spans(make_player_view(driver.match.get_view()), events)) == 1


def test_in_book_order_the_post_of_the_last_declaration_says_that_nobody_fired():
    driver = create_spread_match(*create_adjacent_mechs(), book=True).play_until(DecisionKind.FIRE)
    posts = []
    while driver.state.phase is Phase.WEAPONS:
        events = submit_and_get_events(driver, create_fire_order(driver.view.decision.mechs[0], ""))
        player_view = make_player_view(driver.match.get_view())
        posts += [
            format_report(player_view, events[start:end])
            for start, end in split_event_spans(player_view, events)
        ]
    assert sum("Nobody fired." in post for post in posts) == 1


def test_a_phase_that_was_conceded_or_undone_is_not_one_in_which_nobody_fired():
    driver = create_spread_match(*create_adjacent_mechs()).play_until(DecisionKind.FIRE)
    sealed = submit_and_get_events(driver, create_fire_order("W1", "H1", 0), 1)
    assert "Nobody" not in render_report_text(
        driver, [*sealed, PhaseBegan(1, Phase.PHYSICAL), Rewound(0)]
    )
    assert "Nobody" not in render_report_text(driver, submit_and_get_events(driver, Concede()))


def sum_reported(lines, unit):
    """Sum the amounts of `unit` in `lines`.

    Attack amounts are in bold, and fall amounts are not.
    """
    pattern = rf"\*\*(\d+) {unit}\*\*|\*\*falls\*\*[^*]*? for (\d+) {unit}"
    return sum(int(bold or fall) for line in lines for bold, fall in re.findall(pattern, line))


@pytest.mark.parametrize("key", ["duel", "shiny-beast", "spread-out"])
def test_what_reports_state_adds_up_to_the_events(key):
    total = 0
    for match, _, _, outcome in random_play.play_random_match(
        load_built_in_scenarios()[key], 1, random.Random(1), 7
    ):
        player_view = make_player_view(outcome.match.get_view())
        events = [PhaseBegan(match.state.turn, match.state.phase), *outcome.events]
        for began, phase_events in split_by_phase(events):
            lines = format_phase_report(player_view, began.phase, phase_events)
            text, hits = (
                "\n".join(lines),
                [hit for hit in phase_events if isinstance(hit, HitLocated)],
            )
            landed = sum(hit.points for hit in hits if not hit.wasted)
            # A fall is given in full, even if it destroys the 'Mech part-way.
            is_cut_short = re.search(r"\*\*falls\*\*.*\*\*destroyed\*\*", text)
            assert sum_reported(lines, "damage") == landed or is_cut_short, text
            stopped = re.findall(r"cover stops (\d+)|(\d+) damage is lost", text)
            assert sum(int("".join(groups)) for groups in stopped) == sum(
                hit.points for hit in hits if hit.wasted
            )
            assert sum_reported(lines, "heat") == sum(
                event.heat for event in phase_events if isinstance(event, Heated)
            )
            attackers = {
                roll.mech for roll in phase_events if isinstance(roll, WeaponFired | BlowStruck)
            }
            assert all(f"**{tag} " in text for tag in attackers)
            assert "no effect" not in text
            total += landed
    assert total > 50
