"""Formatting a mission as sentences, from the same models that the rules enforce."""

from collections.abc import Iterable

from rules.formatting import format_list
from scenarios.definition.scenario import Scenario
from scenarios.definition.sides import capitalize_first
from scenarios.missions.regions import Region, add_article, format_region
from scenarios.missions.schema import (
    DRAW,
    IT,
    Amount,
    Effect,
    Goal,
    MechSet,
    MissionChoice,
    MissionRule,
    Requirement,
    Status,
    Trigger,
)

_STATUS_TEXTS = {
    Status.FIELDED: "fielded, even if now gone",
    Status.GONE: "destroyed or off the board",
    Status.LEFT: "gone off any edge",
    **{
        Status(f"left {direction}"): f"gone off the {direction} edge"
        for direction in ("north", "south", "east", "west")
    },
    Status.HANDED: "with a working hand",
    Status.MOVED: "having moved this turn",
    Status.RAN: "having run this turn",
    Status.JUMPED: "having jumped this turn",
    Status.FIRED: "having fired this turn",
    Status.HIT: "hit this turn",
}
STATUS_DEFINITIONS = {
    Status.INTACT: "Intact means not destroyed, and with at least one leg.",
    Status.ACTIVE: "Active means not destroyed, not shut down, and with at least one leg.",
    Status.CRIPPLED: "Crippled means a side torso or a leg gone, two engine hits, an engine and a "
    "gyro hit, both sensors hit, four pilot hits, or no weapon left that can fire.",
}
_TIME_TRIGGER_TEXTS = {
    Trigger.ALWAYS: "at all times",
    Trigger.OWN_DEPLOYMENT: "after deploying",
    Trigger.DEPLOYED: "once both sides have deployed",
    Trigger.TURN_START: "at the start of each turn",
    Trigger.MOVEMENT: "as each Movement Phase starts",
    Trigger.WEAPONS: "as each Weapon Attack Phase starts",
    Trigger.PHYSICAL: "as each Physical Attack Phase starts",
    Trigger.HEAT: "as each Heat Phase starts",
    Trigger.TURN_END: "at the end of each turn",
}
_VERBS = {
    "having": "has",
    "not having": "has not",
    "with a": "has a",
    "not with a": "has no",
    "hit": "was hit",
    "not hit": "was not hit",
    "gone": "has gone",
}
_EVENT_TRIGGER_TEXTS = {
    Trigger.ENTERS: "enters a hex",
    Trigger.ENDS_MOVE: "ends its move",
    Trigger.LEAVES: "leaves the board",
}


def _join_phrases(parts: Iterable[str], conjunction: str = "and") -> str:
    return format_list(filter(None, parts), conjunction)


def _to_verb_phrase(qualifier: str) -> str:
    """Convert `qualifier` to a verb phrase: `having fired` to `has fired`, `prone` to
    `is prone`.
    """
    for prefix, verb in _VERBS.items():
        if qualifier.startswith(prefix):
            return verb + qualifier.removeprefix(prefix)
    return f"is {qualifier}"


class MissionFormatter:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._sides = {side.name: side for side in scenario.sides}

    def _format_name(self, name: str) -> str:
        if name in self._sides:
            return f"any of {self._sides[name].possessive} 'Mechs"
        if (side := self._sides.get(name.removesuffix(" zone"))) and name.endswith(" zone"):
            return f"{side.possessive} zone"
        choice = self._scenario.choices.get(name)
        if name in self._scenario.markers or (choice and choice.hexes):
            return f"a hex with a “{name}” marker"
        return add_article(name)

    def format_region(self, region: Region) -> str:
        return format_region(region, self._format_name)

    def format_mechs(self, selector: MechSet, singular: bool = False) -> str:
        """Format `selector` as `the Scouts' 'Mechs (prone)`.

        If `singular`, format it as `a 'Mech of the Scouts (prone)`.
        """
        noun, qualifiers = self._get_noun_and_qualifiers(selector, singular)
        return f"{noun} ({', '.join(qualifiers)})" if qualifiers else noun

    def _format_existence(self, selector: MechSet, exists: bool) -> str:
        """Format `selector` as `a 'Mech of the Scouts is prone`, or its negation unless
        `exists`.
        """
        noun, qualifiers = self._get_noun_and_qualifiers(selector, singular=True)
        qualifiers = qualifiers or [Status.ON_BOARD]
        predicate = _join_phrases(map(_to_verb_phrase, qualifiers))
        if exists:
            return f"{noun} {predicate}"
        if selector.any:
            return f"it is not so that [{noun} {predicate}]"
        if noun.startswith("a 'Mech"):
            return f"no {noun.removeprefix('a ')} {predicate}"
        opposites = (
            qualifier[4:] if qualifier.startswith("not ") else f"not {qualifier}"
            for qualifier in qualifiers
        )
        return f"{noun} {_join_phrases(map(_to_verb_phrase, opposites), 'or')}"

    def _get_noun_and_qualifiers(self, selector: MechSet, singular: bool) -> tuple[str, list[str]]:
        side = self._sides.get(selector.side or selector.name or "")
        name = None if selector.name in self._sides else selector.name
        qualifiers = [_STATUS_TEXTS.get(status, status) for status in selector.is_]
        qualifiers += [f"not {_STATUS_TEXTS.get(status, status)}" for status in selector.is_not]
        qualifiers += [f"carrying {add_article(selector.carrying)}"] if selector.carrying else []
        qualifiers += [self.format_region(selector.in_)] if selector.in_ else []
        qualifiers += (
            [f"in sight of a hex {self.format_region(selector.sees)}".replace("a hex in ", "")]
            if selector.sees
            else []
        )
        qualifiers += (
            [f"not {self.format_mechs(selector.except_, True)}"] if selector.except_ else []
        )
        choice = self._scenario.choices.get(name or "")
        if singular and name and choice and choice.mechs > 1:
            noun = f"a 'Mech among {add_article(name)}"
            qualifiers += [f"of {side.display_name}"] if side else []
        elif name and (name == IT or not self._is_label(name)):
            noun = add_article(name)
            qualifiers += [f"of {side.display_name}"] if side else []
        else:
            noun = "a 'Mech" if singular else "the 'Mechs"
            if side:
                noun = (
                    f"a 'Mech of {side.display_name}" if singular else f"{side.possessive} 'Mechs"
                )
            noun += f" marked “{name}”" if name else ""
        if selector.any:
            alternatives = _join_phrases(
                (self.format_mechs(alternative, singular) for alternative in selector.any),
                "or" if singular else "and",
            )
            if not (side or name or qualifiers):
                return alternatives, []
            qualifiers.append(f"among {alternatives}")
        return noun, qualifiers

    def _is_label(self, name: str) -> bool:
        return any(effect.label == name for rule in self._scenario.rules for effect in rule.then)

    def format_amount(self, amount: Amount) -> str:
        sets = {"number": amount.count, "tonnage": amount.tons, "Battle Value": amount.battle_value}
        parts = [
            f"the {measure} of {self.format_mechs(selector)}"
            for measure, selector in sets.items()
            if selector
        ]
        if amount.name:
            built_in_names = {"turn": "the turn's number", "bid": "the Winning Bid"}
            parts.append(
                built_in_names.get(amount.name, f"the one chosen for {add_article(amount.name)}")
            )
        parts += (
            [f"the widest range among {self.format_mechs(amount.widest)}"] if amount.widest else []
        )
        parts += [f"the number of “{amount.markers}” markers"] if amount.markers else []
        parts += [f"{self._sides[amount.score].possessive} score"] if amount.score else []
        text = " plus ".join(parts)
        if text and amount.percent != 100:
            text = f"{'half' if amount.percent == 50 else f'{amount.percent}% of'} {text}"
        if amount.plus or not text:
            text = (
                f"{text} {'plus' if amount.plus > 0 else 'less'} {abs(amount.plus)}"
                if text
                else str(amount.plus)
            )
        return f"{text} less {self.format_amount(amount.minus)}" if amount.minus else text

    def _format_turn(self, amount: Amount) -> str:
        if amount.name in self._scenario.choices and amount == Amount(name=amount.name):
            return "the chosen turn"
        if amount == Amount(name="bid"):
            return "the turn of the Winning Bid"
        return (
            f"turn {self.format_amount(amount)}"
            if not amount.has_measure
            else f"the turn numbered as {self.format_amount(amount)}"
        )

    def format_requirement(self, requirement: Requirement) -> str:
        parts = [f"it is {self._format_turn(requirement.turn)}"] if requirement.turn else []
        parts += (
            [f"it is {self._format_turn(requirement.from_turn)} or later"]
            if requirement.from_turn
            else []
        )
        parts += (
            [f"it is {self._format_turn(requirement.until_turn)} or earlier"]
            if requirement.until_turn
            else []
        )
        parts += [
            f"{self.format_amount(requirement)} is {comparison.replace('_', ' ')} "
            f"{self.format_amount(other)}"
            for comparison, other in requirement.comparisons
        ]
        parts += [self._format_existence(requirement.some, True)] if requirement.some else []
        parts += [self._format_existence(requirement.none, False)] if requirement.none else []
        parts += map(self.format_requirement, requirement.all)
        parts += (
            [f"it is not so that [{self.format_requirement(requirement.not_)}]"]
            if requirement.not_
            else []
        )
        parts += (
            [f"either {', or '.join(map(self.format_requirement, requirement.any))}"]
            if requirement.any
            else []
        )
        parts += (
            [f"2D6 rolls at least {self.format_amount(requirement.roll)}"]
            if requirement.roll
            else []
        )
        return ", and ".join(parts)

    def _list_mech_effects(self, effect: Effect) -> list[str]:
        """Return a verb phrase for each key of `effect` that applies to a 'Mech."""
        table = "" if effect.table == "full" else f" on the {effect.table} table"
        roll = f" at {effect.piloting_roll:+}" if effect.piloting_roll else ""
        phrases = {
            "stop": "stops there",
            "heat": f"{'gains' if effect.heat > 0 else 'sheds'} {abs(effect.heat)} heat",
            "damage": f"takes {effect.damage} damage in groups of 5{table}",
            "piloting_roll": f"makes a piloting roll{roll}",
            "shut_down": "shuts down" if effect.shut_down else "starts up",
            "joins": f"joins {self._format_side(effect.joins)}",
            "commanded_by": f"is commanded by {self._format_side(effect.commanded_by)} "
            "until the turn "
            "ends",
            "label": f"is marked “{effect.label}”",
            "unlabel": f"is no longer marked “{effect.unlabel}”",
            "take": f"takes {add_article(effect.take or '')}",
            "drop": f"drops {add_article(effect.drop or '')}",
            "score": "" if effect.side else f"scores {effect.score} for its side",
            "walk": f"has {effect.walk:+} walking MP",
            "to_hit": f"attacks at {effect.to_hit:+} to hit",
            "to_be_hit": f"is attacked at {effect.to_be_hit:+} to hit",
            "cooling": f"sheds {effect.cooling:+} heat a turn",
            "ban": f"is barred from {_join_phrases(effect.ban)}",
        }
        return [
            phrase for key, phrase in phrases.items() if phrase and key in effect.specified_keys
        ]

    def _format_side(self, name: str | None) -> str:
        return self._sides[name].display_name if name else ""

    def format_effect(self, effect: Effect, subject: str = IT) -> str:
        parts = [f"{add_article(name)} is revealed" for name in effect.reveal]
        if phrases := self._list_mech_effects(effect):
            parts.append(
                f"{f'each of {self.format_mechs(effect.to)}' if effect.to else subject} "
                f"{_join_phrases(phrases)}"
            )
        if effect.place:
            location_text = self.format_region(effect.at) if effect.at else "there"
            parts.append(f"a “{effect.place}” marker is placed {location_text}")
        if direction := effect.move or effect.spread:
            distance_text = f"{effect.hexes} hex{'' if effect.hexes == 1 else 'es'} {direction}"
            exception_text = (
                f", unless it would be {self.format_region(effect.avoiding)}"
                if effect.avoiding
                else ""
            )
            parts.append(
                f"the marker {'moves' if effect.move else 'spreads'} "
                f"{distance_text}{exception_text}"
            )
        parts += [f"that “{effect.remove}” marker is removed"] if effect.remove else []
        parts += (
            [f"{self._sides[effect.side].format_with_verb('score')} {effect.score}"]
            if effect.side and effect.score
            else []
        )
        parts += [f"{add_article(effect.arrive)} arrives"] if effect.arrive else []
        parts += ["a message is posted"] if effect.message and not parts else []
        return "; ".join(parts)

    def format_rule(self, rule: MissionRule) -> str:
        subject = self.format_mechs(rule.mechs or MechSet(), singular=True)
        events = [
            _EVENT_TRIGGER_TEXTS.get(trigger, trigger)
            for trigger in rule.when
            if trigger.is_mech_event
        ]
        times = [_TIME_TRIGGER_TEXTS[trigger] for trigger in rule.when if not trigger.is_mech_event]
        if events and rule.mechs and rule.mechs.in_:
            subject = self.format_mechs(rule.mechs.model_copy(update={"in_": None}), singular=True)
            event_text = f"{events[-1]} {self.format_region(rule.mechs.in_)}"
            events[-1] = event_text.replace("a hex in a hex", "a hex")
        clauses = [
            _join_phrases(
                [*times, f"when {subject} {_join_phrases(events, 'or')}" if events else ""], "or"
            )
        ]
        clauses += [f"for each “{rule.markers}” marker"] if rule.markers else []
        clauses += [f"for {subject}"] if rule.mechs and not events else []
        clauses += [f"if {self.format_requirement(rule.if_)}"] if rule.if_ else []
        once_texts = {
            None: "",
            "in all": " This happens only once.",
            "each": " This happens once for each.",
        }
        effects_text = "; ".join(self.format_effect(effect) for effect in rule.then)
        return f"{capitalize_first(', '.join(clauses))}: {effects_text}.{once_texts[rule.once]}"

    def format_picks(self, choice: MissionChoice, count: int | None = None) -> str:
        """Format what `choice` asks for. `count` overrides its number of picks."""
        count, span = count or choice.mechs or choice.hexes, choice.turn or choice.number
        parts = [f"{count} of {self.format_mechs(choice.of or MechSet())}"] if choice.mechs else []
        if choice.hexes:
            parts.append(
                f"{count} hex{'' if count == 1 else 'es'} "
                f"{self.format_region(choice.in_ or Region())}"
            )
        if span:
            suffix = " for each" if count > 1 else ""
            parts.append(
                f"a {'turn' if choice.turn else 'number'} from {span[0]} to {span[1]}{suffix}"
            )
        return ", and ".join(parts)

    def format_choice(self, name: str, choice: MissionChoice) -> str:
        condition_text = f", if {self.format_requirement(choice.if_)}" if choice.if_ else ""
        picks = (
            f"{self._sides[choice.side].format_with_verb('pick')} "
            f"{add_article(name)}{' in secret' if choice.secret else ''}"
        )
        return (
            f"{capitalize_first(_TIME_TRIGGER_TEXTS[choice.when])}{condition_text}, {picks}: "
            f"{self.format_picks(choice)}."
        )

    def format_goal(self, goal: Goal, verb: str = "win") -> str:
        outcome = (
            "it is a draw"
            if goal.winner == DRAW
            else self._sides[goal.winner].format_with_verb(verb)
        )
        return f"{outcome} if {self.format_requirement(goal.if_)}"
