"""Format a scenario's briefing from the same `MatchConfig` that the engine enforces."""

from functools import lru_cache
from operator import attrgetter

from readmodels.escaping import escape_markdown_line
from render.missions import format_given_mech, list_rule_clauses, list_victory_clauses
from render.text import format_tally, paginate_lines, truncate_text
from rules.battle_value import compute_battle_value
from rules.design import Design, Mount
from rules.equipment.levels import INTRODUCTORY
from rules.formatting import format_list
from rules.hexes import Hex
from scenarios.definition import rosters
from scenarios.definition.match_config import AttackOrder, MatchConfig
from scenarios.definition.scenario import BidUnit, Scenario
from scenarios.definition.sides import MAX_MECH_COUNT, Side, capitalize_first
from scenarios.definition.spec import Clause, ClauseSource
from scenarios.files.library import load_built_in_scenarios
from scenarios.missions.regions import add_article
from scenarios.model.state import PublicState
from scenarios.model.view import View
from scenarios.phases.bidding import (
    MAX_BID_TONS,
    UNDERBID_TONS,
    format_bid,
    get_bid_decrement,
    get_bid_unit,
    get_max_opening_bid,
)

FOOTNOTE = (
    "Our ruling: Batchall's decision where the scenario's text is silent. "
    "Our default: a setting that the text does not give."
)
MAX_FIELD_LENGTH = 1024  # Discord's limit
_BOARD_HEADING, _MAX_SHEET_LIST_LENGTH = "Board and turns", 450
_PAVING_TEXT = (
    "A step along a road or bridge costs 1 MP plus any change of level. There is no skidding."
)
_RUBBLE_TEXT = "Rubble costs 2 MP, and a piloting roll unless you jump in."
_SETTING_GETTERS = {
    "designs": attrgetter("force.designs"),
    "pilots": attrgetter("piloting", "gunnery"),
    "zone": attrgetter("zone"),
}
_SEALED_MOVEMENT_CLAUSES = [
    Clause("All plot their moves at once, in secret. They are played in the order of Initiative."),
    Clause(
        "A move that an earlier one blocks goes as far as it can. A charge or death from above "
        "follows its target, if that has moved first."
    ),
]
_TEAM_CLAUSES = [
    Clause("The captain presses Ready, bids and makes the side's choices."),
    Clause(
        "Each player picks 'Mechs with a share of the budget, or is dealt some of the captain's "
        "picks. The Team button shows your teammates' orders, and lets you stand in or leave."
    ),
]
_BASIS_PREFIXES = {
    ClauseSource.TEXT: "",
    ClauseSource.RULING: "*Our ruling:* ",
    ClauseSource.DEFAULT: "*Our default:* ",
}


def format_briefing(config: MatchConfig) -> list[tuple[str, str]]:
    """Return the briefing for `config` as (heading, text) embed fields."""
    scenario, level = config.scenario, config.rules_level
    sections = [
        (
            "Victory",
            list_victory_clauses(scenario)
            if scenario.is_mission
            else _list_standard_victory_clauses(config),
        ),
        ("Bidding", _list_bidding_clauses(config)),
        *(_format_side_section(config, index) for index in range(len(scenario.sides))),
        *(rule.build_briefing(scenario) for rule in scenario.special),
        ("Special rules", list_rule_clauses(scenario)),
        (
            "Rules level",
            []
            if level == INTRODUCTORY
            else [Clause(f"{level}."), *_list_tech_base_clauses(config)],
        ),
        ("Sealed movement", _SEALED_MOVEMENT_CLAUSES if config.has_sealed_movement else []),
        ("Teams", _TEAM_CLAUSES if config.has_teams else []),
        (_BOARD_HEADING, _list_board_clauses(config)),
    ]
    fields = []
    for heading, clauses in sections:
        lines = [f"- {_BASIS_PREFIXES[clause.source]}{clause.text}" for clause in clauses]
        is_paged = scenario.is_mission or heading == _BOARD_HEADING
        texts = paginate_lines(lines, MAX_FIELD_LENGTH) if is_paged else ["\n".join(lines)]
        fields += [
            (f"{heading}, continued" if page_index else heading, text)
            for page_index, text in enumerate(texts)
            if text
        ]
    return fields


def _list_tech_base_clauses(config: MatchConfig) -> list[Clause]:
    sides = (side for side in config.scenario.sides if side.force.tech_base)
    return [
        Clause(f"{capitalize_first(s.format_with_verb('pick'))} only {s.force.tech_base} designs.")
        for s in sides
    ]


def format_design_line(design: Design) -> str:
    return f"{format_design_stats(design)}, {compute_battle_value(design):,} BV"


def format_design_stats(design: Design) -> str:
    """Return the statistics of `design`, such as `50 t, 4/6/0, 160 armor, 13 sinks`."""
    moves = f"{design.walk}/{design.run}/{design.jump}"
    sinks = f"{design.heat_sinks}{' double' * design.systems.double_sinks} sinks"
    return f"{design.tons} t, {moves}, {sum(design.armor.values())} armor, {sinks}"


def format_armament(design: Design) -> str:
    return _format_mounts(design.weapons)


@lru_cache(maxsize=1024)  # autocomplete calls this for every design on each keystroke
def _format_mounts(weapons: tuple[Mount, ...]) -> str:
    sorted_mounts = sorted(weapons, key=lambda mount: -mount.weapon.full_damage)
    return format_tally([mount.short_name for mount in sorted_mounts]) or "no weapons"


def _list_standard_victory_clauses(config: MatchConfig) -> list[Clause]:
    scenario = config.scenario
    wins = [
        f"{scenario.get_side(condition.winner).format_with_verb('win')} if "
        f"{condition.format_condition(scenario)}."
        for condition in scenario.conditions
    ]
    counting_terms = dict.fromkeys(condition.counting for condition in scenario.conditions)
    return [
        Clause(f"At the end of each turn {wins[0]}"),
        *(Clause(f"Otherwise {win}") for win in wins[1:]),
        *(Clause(f"{term.capitalize()} means {term.description}.") for term in counting_terms),
        Clause(
            "There is no turn limit, and you may concede. If neither side can still win, it is a "
            "draw. A 'Mech that leaves the board, or whose pilot ejects, counts as destroyed.",
            ClauseSource.RULING,
        ),
    ]


def _list_bidding_clauses(config: MatchConfig) -> list[Clause]:
    side = config.scenario.sides[config.scenario.bid_side]
    if not config.scenario.has_bid:
        return [Clause("There is no bid. A coin gives out the sides.")]
    if config.scenario.bid_unit is not BidUnit.TONS:
        view = View(config, PublicState(seed_hash=""))
        bid_effect = (
            "that Battle Value at most" if get_bid_unit(view) == "BV" else "that as the Winning Bid"
        )
        return [
            Clause(
                "A coin picks the opener, who bids up to "
                f"{format_bid(view, get_max_opening_bid(view))}. In "
                f"turn, bid at least {format_bid(view, get_bid_decrement(view))} less than your "
                "opponent, or "
                f"drop out. The last bidder plays {side.display_name}, with {bid_effect}."
            )
        ]
    mech_limit_text = (
        f" A force is at most {MAX_MECH_COUNT} 'Mechs." if side.force.most == MAX_MECH_COUNT else ""
    )
    return [
        Clause(
            f"A coin picks the opener. In turn, bid at least {UNDERBID_TONS} tons less than your "
            f"opponent, or drop out. The last bidder plays {side.display_name}, with at most that "
            "tonnage."
        ),
        Clause(
            f"The opener must bid. A bid is whole tons, buys at least one 'Mech, and is at most "
            f"{MAX_BID_TONS:,}.{mech_limit_text}",
            ClauseSource.RULING,
        ),
    ]


def _is_built_in_default(side: Side, setting_name: str) -> bool:
    """Return whether `side` has a built-in default value for `setting_name`.

    An exported file keeps its `defaults` list after the values are edited, so both the list and the
    value must match a built-in side.
    """
    get_value = _SETTING_GETTERS[setting_name]
    built_in_sides = (
        other for config in load_built_in_scenarios().values() for other in config.scenario.sides
    )
    return setting_name in side.defaults and any(
        setting_name in other.defaults and get_value(other) == get_value(side)
        for other in built_in_sides
    )


def _is_default_board(scenario: Scenario) -> bool:
    """Return whether `scenario` uses a built-in scenario's board.

    The scenario must also have that built-in's name or its `defaults` lists, as an export does.
    """
    side_defaults = [side.defaults for side in scenario.sides]
    return any(
        built_in.board == scenario.board
        and (
            built_in.name == scenario.name
            or (any(side_defaults) and side_defaults == [s.defaults for s in built_in.sides])
        )
        for built_in in (config.scenario for config in load_built_in_scenarios().values())
    )


def _format_side_section(config: MatchConfig, index: int) -> tuple[str, list[Clause]]:
    side, roster = config.scenario.sides[index], rosters.list_roster(config, index)

    def get_basis(setting_name: str) -> ClauseSource:
        return (
            ClauseSource.DEFAULT if _is_built_in_default(side, setting_name) else ClauseSource.TEXT
        )

    scenario = config.scenario
    is_bought = side.bid_for and scenario.bid_unit is not BidUnit.TURNS
    clauses = [Clause(format_given_mech(mech)) for mech in side.mechs]
    clauses += (
        [Clause(_format_force_limits(side, is_bought))] if side.picks_mechs or is_bought else []
    )
    if len(roster) == 1:
        design_text = (
            f"{escape_markdown_line(roster[0].name)}: {format_design_line(roster[0])}, "
            f"{format_armament(roster[0])}."
        )
        clauses.append(Clause(design_text, get_basis("designs")))
    elif side.force.designs:
        design_list = ", ".join(
            f"{escape_markdown_line(design.name)} ({design.tons} t, "
            f"{compute_battle_value(design):,} BV)"
            for design in roster
        )
        clauses.append(Clause(f"The list is {design_list}.", get_basis("designs")))
    for wave in side.reinforcements:
        arriving_side = side.apply_reinforcement(wave)
        force_texts = [
            *map(format_given_mech, wave.mechs),
            *([_format_force_limits(arriving_side, False)] * arriving_side.picks_mechs),
        ]
        force_texts += (
            [f"The list is {escape_markdown_line(', '.join(wave.force.designs))}."]
            if wave.force.designs
            else []
        )
        arrival_text = f"on turn {wave.turn}" if wave.turn else "when a rule says"
        clauses.append(
            Clause(
                f"{capitalize_first(add_article(wave.name))} arrives {arrival_text}, "
                f"{arriving_side.zone}. {' '.join(force_texts)}"
            )
        )
    if side.uses_reserves:
        clauses.append(
            Clause("In a tournament, also the player's Reserves, up to the copies held.")
        )
    if scenario.library and (side.picks_mechs or is_bought) and not side.force.designs:
        clauses.append(Clause("Also any design in the host's library, if there is one."))
    buys_pilots = side.force.battle_value or (is_bought and scenario.bid is BidUnit.BATTLE_VALUE)
    pilots = f"Piloting {side.piloting}, Gunnery {side.gunnery}"
    other_skills_text = ", or other skills at their Battle Value" if buys_pilots else ""
    clauses.append(Clause(f"{pilots}{other_skills_text}.", get_basis("pilots")))
    together_text = ", each next to all the others" if side.together else ""
    order_by_deployment = {
        "secret": "in secret",
        "by turns": "by turns, once both secret forces are shown",
    }
    order = order_by_deployment.get(scenario.deployment, ("first", "second")[index])
    deployment_text = f"{side.format_with_verb('deploy')} {order}, {side.zone}{together_text}"
    if side.picks_mechs or is_bought or not all(mech.hex for mech in side.mechs):
        clauses.append(
            Clause(f"{capitalize_first(deployment_text)}, with any facing.", get_basis("zone"))
        )
    if side.together and side.force.most > 3:
        overflow_text = ", and more as tightly as they can" if side.force.most > 4 else ""
        clauses.append(
            Clause(f"Four 'Mechs stand in a diamond{overflow_text}.", ClauseSource.RULING)
        )
    return f"{capitalize_first(side.display_name)}{' (bid for)' if side.bid_for else ''}", clauses


def _format_force_limits(side: Side, is_bought: bool) -> str:
    force = side.force
    caps = ["the Winning Bid"] if is_bought else []
    caps += [f"{force.tons} tons"] if force.tons else []
    caps += [f"{force.battle_value:,} BV"] if force.battle_value else []
    tons, weight_limit_text = (
        " and ".join(caps),
        f"none over {force.heaviest} tons" if force.heaviest else "",
    )
    if force.most == 1:
        single_mech_text = (
            "One 'Mech from the scenario's list" if force.designs else "One Standard Design"
        )
        limit = (f", up to {tons}" if tons else "") + (
            f", {weight_limit_text}" if weight_limit_text else ""
        )
        return "One 'Mech." if len(force.designs) == 1 else f"{single_mech_text}{limit}."
    count = (f"{force.fewest} to " if force.fewest < force.most else "") + str(force.most)
    if (force.fewest, force.most) == (1, MAX_MECH_COUNT):
        count = "Any number of"
    source = "'Mechs from the scenario's list" if force.designs else "Standard Designs"
    limits = [f"up to {tons} in all"] if tons else []
    limits += [weight_limit_text] if weight_limit_text else []
    limits.append("repeats allowed" if force.repeats else "no design twice")
    return f"{count} {source}, {', '.join(limits)}."


def _list_board_clauses(config: MatchConfig) -> list[Clause]:
    board = config.board
    letters_by_sheet: dict[str, list[str]] = {}
    for part in board.parts:
        letters_by_sheet.setdefault(part.name, []).append(part.letter)
    # Truncate sheet names so that Discord's field limit does not cut off the rest of the section.
    max_name_length = _MAX_SHEET_LIST_LENGTH // len(letters_by_sheet)
    sheets = format_list(
        f"{escape_markdown_line(truncate_text(name, max_name_length))} ({', '.join(sheet_letters)})"
        for name, sheet_letters in letters_by_sheet.items()
    )
    fallback_terrain_by_sheet = {
        sheet.name: sheet.stand_ins for _, sheet in board.sheets if sheet.stand_ins
    }
    example = board.format_hex(Hex(max(1, board.width - 1), 1))
    attacks = Clause("Attacks are declared openly, one 'Mech at a time, in book order.")
    if config.attack_order is AttackOrder.SEALED:
        attacks = Clause(
            "Attacks are sealed: both players declare in secret, and the orders open together.",
            ClauseSource.DEFAULT,
        )
    return [
        Clause(
            f"{sheets}, {board.width} by {board.height} hexes in all. North is up. A hex is named "
            f"by sheet, column and row, like {example}. Only the outer ring is the edge.",
            ClauseSource.DEFAULT if _is_default_board(config.scenario) else ClauseSource.TEXT,
        ),
        *(
            Clause(
                f"On {escape_markdown_line(name)}, terrain outside the rules is played thus: "
                f"{escape_markdown_line(fallback_text)}."
            )
            for name, fallback_text in fallback_terrain_by_sheet.items()
        ),
        *([Clause(_PAVING_TEXT)] if any(tile.road for tile in board.tiles.values()) else []),
        *([Clause(_RUBBLE_TEXT)] if any(tile.rubble for tile in board.tiles.values()) else []),
        attacks,
    ]
