"""The base class of both attack phases: collects declarations, sealed or in book order."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Volley
from rules.errors import IllegalOrder
from rules.mech import Mech
from scenarios.model.orders import Order
from scenarios.model.state import Decision, DecisionKind
from scenarios.model.view import View
from scenarios.phases.sealing import (
    collect_sealed_order,
    create_sealed_decisions,
    reveal_sealed_orders,
)
from scenarios.phases.turn_order import (
    check_mech_in_decision,
    create_turn_decisions,
    pop_pending_side,
    select_eligible_mechs,
)
lazy from scenarios.engine.match_context import MatchContext


class AttackPhase[D: (Volley, PhysicalAttack)](ABC):
    decision_kind: DecisionKind

    @abstractmethod
    def get_declarations(self, order: Order) -> tuple[D, ...]: ...

    @abstractmethod
    def create_pass(self, tag: str) -> D:
        """Return the declaration by which the 'Mech `tag` makes no attack."""

    @abstractmethod
    def is_participant(self, view: View, mech: Mech) -> bool:
        """Return whether `mech` takes a turn in the declaration order."""

    @abstractmethod
    def has_choice(self, view: View, mech: Mech) -> bool: ...

    @abstractmethod
    def check_declarations(self, view: View, declarations: Sequence[D]) -> None: ...

    @abstractmethod
    def record_declaration(self, game: MatchContext, declaration: D) -> None:
        """Record `declaration` when it becomes public."""

    @abstractmethod
    def resolve_attacks(self, game: MatchContext) -> None:
        """Roll all declared attacks, and enter the next phase."""

    def check_order(self, view: View, order: Order) -> None:
        assert view.decision
        declarations = self.get_declarations(order)
        tags = [declaration.mech for declaration in declarations]
        for declaration in declarations:
            mech = view.battlefield[declaration.mech]
            declared = mech.tag in view.state.declared
            is_undeclared = view.can_command(mech) and not (declared or mech.destroyed)
            if is_undeclared and mech.tag not in view.decision.mechs:
                # The specific error is more useful than "has no attack to make".
                self.check_declarations(view, [declaration])
            reason = "has already declared" if declared else "has no attack to make"
            check_mech_in_decision(view, mech.tag, reason)
        if len(set(tags)) < len(tags):
            raise IllegalOrder("Each 'Mech makes one declaration.")
        if not view.is_sealed and len(tags) != 1:
            raise IllegalOrder("This match is in book order: declare for one 'Mech at a time.")
        self.check_declarations(view, declarations)

    def perform_order(self, game: MatchContext, seat: int, order: Order) -> None:
        view = game.get_view()
        if not view.is_sealed:
            self._take_turn(game, self.get_declarations(order)[0])
            return
        if orders := collect_sealed_order(game, seat, order):
            self._play_sealed_orders(game, orders)

    def _play_sealed_orders(self, game: MatchContext, orders: dict[int, Order]) -> None:
        """Play the declarations of the sealed `orders` in book order."""
        queue = [
            declaration for order in orders.values() for declaration in self.get_declarations(order)
        ]
        pending_mechs = self._list_pending_mechs(game.get_view())
        while pending_mechs:
            eligible = [mech.tag for mech in select_eligible_mechs(game, pending_mechs)]
            declaration = next(
                (declared for declared in queue if declared.mech in eligible),
                self.create_pass(eligible[0]),
            )
            self._take_turn(game, declaration)
            pending_mechs = [mech for mech in pending_mechs if mech.tag != declaration.mech]
        self.resolve_attacks(game)

    def _take_turn(self, game: MatchContext, declaration: D) -> None:
        self.record_declaration(game, declaration)
        game.update_state(declared=(*game.state.declared, declaration.mech))
        pop_pending_side(game)

    def _list_pending_mechs(self, view: View) -> list[Mech]:
        undeclared = (
            mech for mech in view.battlefield.survivors if mech.tag not in view.state.declared
        )
        return [mech for mech in undeclared if self.is_participant(view, mech)]

    def run_step(self, game: MatchContext) -> list[Decision]:
        view = game.get_view()
        pending_mechs = self._list_pending_mechs(view)
        if view.is_sealed:
            mechs_with_choice = [mech for mech in pending_mechs if self.has_choice(view, mech)]
            decisions = create_sealed_decisions(view, self.decision_kind, mechs_with_choice)
            if not all(decision.answered for decision in decisions):
                return decisions
            if decisions:  # the last pending player has left
                self._play_sealed_orders(game, reveal_sealed_orders(game, self.decision_kind))
                return []
        if view.is_sealed or not pending_mechs:
            self.resolve_attacks(game)
            return []
        eligible = select_eligible_mechs(game, pending_mechs)
        if decisions := create_turn_decisions(
            view, self.decision_kind, eligible, lambda mech: self.has_choice(view, mech)
        ):
            return decisions
        self._take_turn(game, self.create_pass(eligible[0].tag))
        return []
