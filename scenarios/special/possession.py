"""Possession: each turn one side takes over one of the other's 'Mechs."""

from collections.abc import Iterator
from typing import Literal

from rules.attacks.weapon_to_hit import check_weapon_ready
from rules.board import Board
from rules.errors import IllegalOrder
from rules.mech import Limits, Mech
from scenarios.definition.spec import Clause, ClauseSource
from scenarios.model.events import Possessed
from scenarios.model.interfaces import HasSides, RuleContext, RuleView
from scenarios.model.orders import Order, Possess
from scenarios.model.state import Decision, DecisionKind, Phase, PossessionState
from scenarios.special.base import SpecialRule

POSSESSED_LIMITS = Limits(
    "A possessed 'Mech", no_ramming=True, no_edge=True, no_ejection=True, heat_capped=True
)


class Possession(SpecialRule):
    decision_kind = DecisionKind.POSSESS
    task_description = "pick a 'Mech to possess"
    button_label = "Possess"
    is_keepable = True
    kind: Literal["possession"]

    def _list_candidates(self, view: RuleView) -> tuple[str, ...]:
        side = view.scenario.get_side_index(self.side)
        return tuple(mech.tag for mech in view.battlefield.survivors if mech.side != side)

    def get_decision(self, view: RuleView) -> Decision | None:
        state = view.state
        if state.phase is not Phase.START or state.possession.turn == state.turn:
            return None
        candidates = self._list_candidates(view)
        return (
            Decision(view.get_captain_seat(self.side), self.decision_kind, candidates)
            if candidates
            else None
        )

    def check_order(self, view: RuleView, order: Order) -> None:
        assert isinstance(order, Possess)
        if order.mech not in (candidates := self._list_candidates(view)):
            raise IllegalOrder(
                f"That 'Mech cannot be possessed. Pick from: {', '.join(candidates)}."
            )

    def perform_order(self, game: RuleContext, seat: int, order: Order) -> None:
        assert isinstance(order, Possess)
        game.update_plans(seat, keep_choice=order.keep)
        self._possess_mech(game, order.mech)

    def _possess_mech(self, game: RuleContext, tag: str) -> None:
        side = game.get_view().scenario.get_side_index(self.side)
        game.update_mech(tag, controller=side, limits=POSSESSED_LIMITS)
        game.update_state(possession=PossessionState(tag, game.state.turn))
        game.emit_event(Possessed(tag, side))

    def on_phase_start(self, game: RuleContext, phase: Phase) -> None:
        if phase is Phase.START and len(candidates := self._list_candidates(game.get_view())) == 1:
            self._possess_mech(game, candidates[0])
        elif phase is Phase.HEAT and (tag := game.state.possession.tag):
            game.update_mech(tag, controller=game[tag].side, limits=Limits())

    def create_default_order(self, view: RuleView, entropy: str) -> Possess:
        """Pick the previously possessed 'Mech if it is standing and mobile, else the best armed."""

        def score_mech(mech: Mech) -> tuple[bool, bool, int]:
            weapons = enumerate(mech.design.weapons)
            damage = sum(
                mount.weapon.full_damage
                for index, mount in weapons
                if mech.is_weapon_working(index)
            )
            return not (mech.immobile or mech.prone), mech.tag == view.state.possession.tag, damage

        return Possess(
            max((view.battlefield[tag] for tag in self._list_candidates(view)), key=score_mech).tag
        )

    def get_keepable_tag(self, view: RuleView) -> str | None:
        return view.state.possession.tag

    def get_planned_order(self, game: RuleContext, view: RuleView, seat: int) -> Order | None:
        if not (view.plans.keep_choice and view.state.possession.tag):
            return None
        mech = view.battlefield[view.state.possession.tag]
        weapons = range(len(mech.design.weapons))
        stop_conditions = {
            "destroyed": mech.destroyed,
            "immobile": mech.immobile,
            "prone": mech.prone,
            "weaponless": not any(_can_fire(mech, index) for index in weapons),
        }
        if stop_reason := next((name for name in stop_conditions if stop_conditions[name]), None):
            game.update_plans(
                seat, keep_choice=False, notice=f"{mech} is {stop_reason}, so pick again."
            )
            return None
        return Possess(mech.tag, keep=True)

    def iter_validation_errors(
        self, board: Board, max_enemy_count: int, limit_text: str
    ) -> Iterator[str]:
        if max_enemy_count < 2:
            yield f"side: {limit_text}, so possession would leave that player none."

    def could_move_enemies(self) -> bool:
        return True

    def iter_secret_lines(self, view: RuleView) -> Iterator[str]:
        if view.plans.keep_choice and (tag := view.state.possession.tag):
            yield f"You keep possessing **{view.battlefield[tag]}** in later turns."

    def build_briefing(self, scenario: HasSides) -> tuple[str, list[Clause]]:
        index = scenario.get_side_index(self.side)
        possessing_side, enemy_side = scenario.sides[index], scenario.sides[1 - index]
        return "Possession", [
            Clause(
                f"Before each Initiative {possessing_side.format_with_verb('pick')} one of "
                f"{enemy_side.possessive} 'Mechs, "
                "to command until the Heat Phase."
            ),
            Clause(
                "It may not charge, make a death from above, eject, attack itself, leave the "
                "board or move to an edge hex. Its weapons may not take the heat it builds up "
                "that turn above its number of heat sinks."
            ),
            Clause(
                f"It moves as one of {possessing_side.possessive} side. It may attack either "
                "side, both "
                f"players may attack it, and for victory it is still {enemy_side.possessive}.",
                ClauseSource.RULING,
            ),
            Clause(
                "In an edge hex it may stay and turn, but no step, landing or push may take it "
                "into one. The heat limit is the design's sinks, against this turn's movement, "
                "attempts to stand, engine hits and weapons. Movement is never capped, and a "
                "weapon that makes no heat may always fire.",
                ClauseSource.RULING,
            ),
        ]


def _can_fire(mech: Mech, index: int) -> bool:
    try:
        check_weapon_ready(mech, index)
    except IllegalOrder:
        return False
    return True
