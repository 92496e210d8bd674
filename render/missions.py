"""Format a mission's briefing, events, choices and move warnings."""

from collections.abc import Iterator
from dataclasses import replace

from readmodels.escaping import escape_markdown_line
from render.text import format_count
from rules.events import Event
from rules.formatting import format_list
from rules.mech import Mech, Mode
from rules.moves.plan import MovePlan
from rules.moves.steps import Move
from scenarios.definition.scenario import Scenario
from scenarios.definition.sides import PresetMech, capitalize_first
from scenarios.definition.spec import Clause
from scenarios.missions.budget import WorkLimitExceeded
from scenarios.missions.checks import iter_parts
from scenarios.missions.evaluator import MissionEvaluator
from scenarios.missions.formatting import STATUS_DEFINITIONS, MissionFormatter
from scenarios.missions.modifiers import would_rule_apply
from scenarios.missions.regions import add_article
from scenarios.missions.schema import (
    MAX_TURN_COUNT,
    Amount,
    Goal,
    MechSet,
    MissionRule,
    Requirement,
    Status,
    Trigger,
)
from scenarios.missions.victory import get_elimination_index, has_scoring
from scenarios.model import events as ev
from scenarios.model.state import DecisionKind, Pick
from scenarios.model.view import View

_MAX_LISTED_COUNT = 8


def list_victory_clauses(scenario: Scenario) -> list[Clause]:
    formatter = MissionFormatter(scenario)
    wins = [
        formatter.format_goal(goal)
        if isinstance(goal, Goal)
        else f"{scenario.get_side(goal.winner).format_with_verb('win')} if "
        f"{goal.format_condition(scenario)}"
        for goal in scenario.victory
    ]
    wins.append("a side with no 'Mech on the board or still to come loses")
    lines = [f"At the end of each turn {wins[0]}.", *(f"Otherwise {win}." for win in wins[1:])]
    lines += _format_tiebreak_lines(scenario)
    mech_sets = [part for _, part in iter_parts(scenario) if isinstance(part, MechSet)]
    used_statuses = {
        status for mech_set in mech_sets for status in (*mech_set.is_, *mech_set.is_not)
    }
    lines += [meaning for status, meaning in STATUS_DEFINITIONS.items() if status in used_statuses]
    lines.append("A 'Mech that leaves the board does not come back.")
    return list(map(Clause, lines))


def _format_tiebreak_lines(scenario: Scenario) -> list[str]:
    formatter, turns = MissionFormatter(scenario), scenario.turns or MAX_TURN_COUNT
    last_turn = (Requirement(turn=Amount(plus=turns)), Requirement(from_turn=Amount(plus=turns)))
    if any(isinstance(goal, Goal) and goal.if_ in last_turn for goal in scenario.victory):
        leads = [formatter.format_goal(goal, "lead") for goal in scenario.ahead]
        return [f"If a tournament's round ends first, {'; or else '.join(leads)}."] if leads else []
    tiebreaks = [formatter.format_goal(goal) for goal in scenario.ahead]
    tiebreaks += ["the higher score wins"] if has_scoring(scenario) else []
    return [f"Undecided after turn {turns}, {'; or else '.join([*tiebreaks, 'it is a draw'])}."]


def list_rule_clauses(scenario: Scenario) -> list[Clause]:
    formatter = MissionFormatter(scenario)
    lines = [
        f"{capitalize_first(add_article(name))}: {formatter.format_region(region)}."
        for name, region in scenario.places.items()
    ]
    for name, kind in scenario.markers.items():
        details = (
            [f"starts {formatter.format_region(kind.at).replace(' or ', ' and ')}"]
            if kind.at
            else []
        )
        details += [f"blocks sight to {format_count(kind.height, 'level')}"] if kind.height else []
        lines += [f"A “{name}” marker {format_list(details)}."] if details else []
    lines += [formatter.format_choice(name, choice) for name, choice in scenario.choices.items()]
    return list(map(Clause, [*lines, *map(formatter.format_rule, scenario.rules)]))


def format_given_mech(mech: PresetMech) -> str:
    details = [f"piloted by {mech.pilot}"] if mech.pilot else []
    details += [f"Gunnery {mech.gunnery}"] if mech.gunnery is not None else []
    details += [f"Piloting {mech.piloting}"] if mech.piloting is not None else []
    details += [f"in {mech.hex} facing {mech.facing}"] if mech.hex else []
    details += [f"{mech.armor_percent}% of its armor"] if mech.armor_percent < 100 else []
    details += [f"a hit on its {escape_markdown_line(hit)}" for hit in mech.hits]
    details += [f"no {location}" for location in mech.lost]
    details += [
        f"{format_count(shots, 'shot')} of {escape_markdown_line(name)}"
        for name, shots in mech.ammo.items()
    ]
    details += [f"heat {mech.heat}"] if mech.heat else []
    details += [format_count(mech.pilot_hits, "pilot hit")] if mech.pilot_hits else []
    details += ["shut down"] * mech.shut_down + ["prone"] * mech.prone
    name = f"{mech.name}, " if mech.name else ""
    return (
        f"{name}{escape_markdown_line(mech.design)}{': ' if details else ''}{', '.join(details)}."
    )


def list_rules_for_choice(scenario: Scenario, choice_name: str) -> list[str]:
    """Return up to four rules and victory conditions whose text contains `choice_name`."""
    formatter = MissionFormatter(scenario)
    goals = [
        f"{capitalize_first(formatter.format_goal(goal))}."
        for goal in scenario.victory
        if isinstance(goal, Goal)
    ]
    return [
        text
        for text in (*map(formatter.format_rule, scenario.rules), *goals)
        if choice_name in text
    ][:4]


def format_pick(view: View, pick: Pick) -> str:
    parts = [str(view.battlefield[pick.mech])] if pick.mech else []
    parts += [view.board.format_hex(pick.hex)] if pick.hex else []
    if pick.number is not None:
        parts.append(f"{'turn ' if view.scenario.choices[pick.choice].turn else ''}{pick.number}")
    return ", ".join(parts)


def iter_own_pick_lines(view: View) -> Iterator[str]:
    picks = view.list_own_sealed(DecisionKind.CHOOSE, Pick)
    for name in view.scenario.choices:
        if pick_texts := sorted(format_pick(view, pick) for pick in picks if pick.choice == name):
            yield f"{capitalize_first(name)}: **{'; '.join(pick_texts)}**."


def iter_marker_lines(view: View) -> Iterator[str]:
    markers = view.state.mission.markers
    for name in dict.fromkeys(marker.name for marker in markers):
        locations = [
            f"carried by {view.battlefield[marker.carrier]}"
            if marker.carrier
            else view.board.format_hex(marker.hex)
            for marker in markers
            if marker.name == name
        ]
        overflow = (
            [f"{len(locations) - _MAX_LISTED_COUNT} more"]
            if len(locations) > _MAX_LISTED_COUNT
            else []
        )
        yield (
            f"{capitalize_first(name)}: {format_list([*locations[:_MAX_LISTED_COUNT], *overflow])}."
        )
    for pick in view.state.mission.picks:
        if not pick.hex:
            yield f"{capitalize_first(pick.choice)}: {format_pick(view, pick)}."


def list_mech_labels(view: View, mech: Mech) -> list[str]:
    """Return the name and pilot of `mech`, and the labels that mission rules gave it."""
    labels = (label for label, tag in view.state.mission.labels if tag == mech.tag)
    return [*filter(None, (mech.name, escape_markdown_line(mech.pilot))), *labels]


def describe_rule_effect(view: View, event: ev.RuleEffectApplied) -> str:
    value = event.value
    if isinstance(value, int):
        return {
            "stop": "is stopped",
            "heat": f"{'gains' if value > 0 else 'sheds'} {abs(value)} heat",
            "damage": f"takes **{value} damage**",
        }[event.effect]
    if event.effect in ("joins", "commanded_by"):
        verb = "joins" if event.effect == "joins" else "is commanded this turn by"
        return f"**{verb} {view.scenario.get_side(value).display_name}**"
    return {
        "label": f"is marked “{value}”",
        "unlabel": f"is no longer “{value}”",
        "take": f"**takes {add_article(value)}**",
        "drop": f"**drops {add_article(value)}**",
    }[event.effect]


def describe_mission_event(view: View, event: Event) -> str | None:
    label = view.board.format_hex
    match event:
        case ev.Picked(pick=pick, was_sealed=was_sealed):
            prefix = "🔓 Revealed" if was_sealed else "Chosen"
            return f"{prefix} for {add_article(pick.choice)}: **{format_pick(view, pick)}**."
        case ev.MarkerChanged(name=name, origin=origin, hex=hex):
            if hex is None:
                return (
                    f"{capitalize_first(name)}: gone{f' from {label(origin)}' if origin else ''}."
                )
            return f"{capitalize_first(name)}: now in {label(hex)}."
        case ev.Scored(side=side, points=points, total=total):
            return (
                f"⭐ {capitalize_first(view.scenario.sides[side].format_with_verb('score'))} "
                f"{points}: now **{total}**."
            )
        case ev.Announced(text=text):
            return f"📣 {escape_markdown_line(text)}"
        case ev.RulesStopped():
            return (
                "⚠️ This scenario's rules need more work than one order allows, so I have skipped "
                "the rest of them for this order."
            )
        case ev.MarkerLimitReached(limit=limit):
            return f"⚠️ The board has its limit of {limit:,} markers, so no more were placed."
    return None


def format_chance_roll(view: View, event: ev.ChanceRolled) -> str:
    check = event.check
    subject = (
        view.battlefield[event.mech]
        if event.mech
        else event.hex and view.board.format_hex(event.hex)
    )
    return (
        f"The scenario rolls{f' for {subject}' if subject else ''}: needs {check.target}, "
        f"rolled {check.roll}, {'yes' if check.passed else 'no'}."
    )


def explain_mission_result(view: View, condition_index: int) -> str:
    """Return why the mission ended, given the `condition_index` of its result.

    The index is that of a `Goal`, or of one of the two implicit conditions: a side eliminated, or
    the turn limit reached.
    """
    scenario = view.scenario
    if condition_index == get_elimination_index(scenario):
        return (
            "The other side has no 'Mech left" if view.battlefield.survivors else "No 'Mech is left"
        )
    if condition_index > get_elimination_index(scenario):
        scores = " to ".join(map(str, sorted(view.state.mission.scores, reverse=True)))
        ending = "The last turn has been played" + (
            f", at {scores}" if has_scoring(scenario) else ""
        )
        evaluator = MissionEvaluator(view)
        leads = (goal for goal in scenario.ahead if evaluator.evaluate_within_budget(goal.if_))
        return next(
            (
                f"{ending}, and {MissionFormatter(scenario).format_requirement(goal.if_)}"
                for goal in leads
            ),
            ending,
        )
    goal = scenario.victory[condition_index]
    assert isinstance(goal, Goal)
    return capitalize_first(MissionFormatter(scenario).format_requirement(goal.if_))


def format_exit_warning(view: View, move: Move) -> str:
    mech_sets = (part for _, part in iter_parts(view.scenario) if isinstance(part, MechSet))
    tracks_exits = any(
        status.startswith(Status.LEFT) for mech_set in mech_sets for status in mech_set.is_
    )
    return (
        "It cannot come back." if tracks_exits and not move.eject else "It will count as destroyed."
    )


def list_move_warnings(view: View, plan: MovePlan) -> list[str]:
    """Return a warning for each mission rule that `plan` triggers, as far as `view` shows."""
    lines = dict[str, None]()
    try:
        for line in _iter_move_warnings(view, plan):
            lines[line] = None
    except WorkLimitExceeded:
        return [
            *list(lines)[:_MAX_LISTED_COUNT],
            "📜 Other rules may apply: there are too many to try.",
        ]
    return list(lines)[:_MAX_LISTED_COUNT]


def _iter_move_warnings(view: View, plan: MovePlan) -> Iterator[str]:
    origin = view.battlefield[plan.end.tag].hex
    entered_hexes = [hex for hex in plan.end.trail[1:] if plan.end.hex != origin]
    trigger_points = [
        (Trigger.ENTERS, hex)
        for hex in (entered_hexes[-1:] if plan.mode is Mode.JUMP else entered_hexes)
    ]
    trigger_points += [
        (trigger, plan.end.hex) for trigger in (Trigger.ENDS_MOVE, Trigger.ALWAYS, Trigger.TURN_END)
    ]
    formatter, known_evaluator = (
        MissionFormatter(view.scenario),
        MissionEvaluator.from_player_view(view),
    )
    for trigger, hex in trigger_points:
        rules = [
            rule
            for rule in view.scenario.rules
            if trigger in rule.when and _is_relevant_to_move(rule, trigger)
        ]
        mechs = view.battlefield.replace_mech(replace(plan.end, hex=hex)).mechs
        evaluator = MissionEvaluator(
            view.replace_state(mechs=mechs), known_evaluator.hidden_picks, known_evaluator.context
        )
        for rule in rules:
            if would_rule_apply(evaluator, rule, evaluator.view.battlefield[plan.end.tag]):
                prefix_by_trigger = {
                    Trigger.ALWAYS: "There",
                    Trigger.TURN_END: "If it is still so at the turn's end",
                }
                prefix = prefix_by_trigger.get(trigger, f"In {view.board.format_hex(hex)}")
                chance = ", on a roll" if rule.if_ and rule.if_.roll else ""
                effects_text = "; ".join(formatter.format_effect(effect) for effect in rule.then)
                yield f"📜 {prefix}{chance}: {effects_text}."


def _is_relevant_to_move(rule: MissionRule, trigger: Trigger) -> bool:
    return trigger is not Trigger.TURN_END or bool(rule.mechs)
