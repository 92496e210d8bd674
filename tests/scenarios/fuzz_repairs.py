"""Fuzz matches with random organizer repairs."""

from dataclasses import replace

from rules.errors import IllegalOrder
from rules.hexes import FACINGS
from rules.locations import ARM_OF, Location, get_armor_face
from scenarios.engine.adjustments import apply_adjustment, list_hittable_slots
from scenarios.engine.match_engine import READY_IS_FINAL_MESSAGE
from scenarios.engine.repairs import apply_repair
from scenarios.model import orders
from scenarios.model.events import DiceRolled, MatchEnded, PhaseBegan, Readied
from scenarios.model.match import Match
from scenarios.model.plans import Plans
from scenarios.model.state import SEATS, DecisionKind, Result, Ruling
from scenarios.serialization import storage
from tests.scenarios.audit import check_dice, check_hashes
from tests.scenarios.fuzz_orders import OrderFuzzer


def generate_adjustment(view, rng):
    pick, mech = rng.choice, rng.choice(view.state.mechs)

    def pick_optional(*choices):
        return pick(choices) if rng.random() < 0.4 else None

    adjacent_hex = pick(list(pick(view.state.mechs).hex.list_neighbours()))
    points = pick_optional(0, 3), pick_optional(None, 0, 2), pick_optional(0, 1, 3)
    slots = pick_optional(None, *list_hittable_slots(mech)), pick_optional(None, *mech.crits)
    return pick(
        [
            orders.Reposition(
                mech.tag,
                pick_optional(adjacent_hex),
                pick_optional(*FACINGS),
                pick_optional(True, False),
            ),
            orders.SetDamage(mech.tag, pick(list(Location)), *points),
            orders.SetDamage(mech.tag, None, None, None, None, *slots),
            orders.SetDamage(
                mech.tag,
                pilot_hits=pick_optional(*range(7)),
                unconscious=pick_optional(True, False),
            ),
            orders.SetHeat(mech.tag, rng.randint(0, 35), pick_optional(True, False)),
            orders.SetAmmo(mech.tag, rng.randint(0, 1), rng.randint(0, 5)),
        ]
    )


def check_mech_consistency(mech) -> None:
    for location in Location:
        assert mech.has_location(location) or not mech.armor[get_armor_face(location)]
    assert all(
        mech.has_location(torso) or not mech.has_location(arm) for torso, arm in ARM_OF.items()
    )
    assert mech.destroyed or (mech.has_location(Location.HD) and mech.has_location(Location.CT))


class RepairFuzzer(OrderFuzzer):
    def play_match(self, turns: int) -> None:
        for _ in range(2):
            while not (state := self.match.state).result and (
                state.turn <= turns or not all(state.entropy)
            ):
                self._apply_random_repair() if self.rng.random() < 0.25 else self._play_step()
            if not self.match.state.result:
                self._submit_repair(orders.SetResult(Result(None, ruling=Ruling.DRAW)))
            if not self.counts["reopened"]:
                self._apply_random_rewind(seed="second")
                # A player's undo never reaches a finished position.
                self.history[-2] = self.history[-1]
                self.counts["reopened"] += 1
        self._audit_events()

    def _play_step(self) -> None:
        try:
            super()._play_step()
        except IllegalOrder as error:  # a player's undo may pick any position
            assert str(error) == READY_IS_FINAL_MESSAGE

    def _submit_repair(self, order):
        assert storage.load_order(storage.dump_order(order)) == order
        self.counts[type(order).__name__] += 1
        return self._run_step(lambda history: apply_repair(history[-1], order))

    def _apply_random_rewind(self, seed=None) -> None:
        recent = range(max(0, len(self.history) - 30), len(self.history))
        history_index = self.rng.choice(
            [number for number in recent if not self.history[number].state.result]
        )
        if seed or self.history[history_index].state.phase != "ready":
            outcome = self._run_step(
                lambda history: apply_repair(
                    history[-1], orders.Rewind(0), history[history_index], seed
                )
            )
            assert not any(isinstance(event, DiceRolled) for event in outcome.events)
            self.counts["Rewind"] += 1

    def _apply_random_repair(self) -> None:
        roll, match = self.rng.random(), self.match
        if roll < 0.04:
            self._apply_random_rewind()
        elif roll < 0.1:
            seat = self.rng.choice(SEATS)
            substitute_view = self._submit_repair(orders.ReplacePlayer(seat)).match.get_view(seat)
            assert not substitute_view.secrets
            assert substitute_view.plans == Plans()
        elif match.state.deployed == 2:
            order = generate_adjustment(match.get_view(), self.rng)
            try:
                mech = apply_adjustment(match.get_view(), order)
            except IllegalOrder:
                return
            check_mech_consistency(mech)
            outcome = self._submit_repair(order)
            assert all(
                secret.decision_kind is DecisionKind.FAULTS
                for secret in outcome.match.private_state.secrets
            )
            self._check_no_plan_leak(match, order, outcome)

    @staticmethod
    def _check_no_plan_leak(match, order, outcome) -> None:
        """Assert that `order` gives the same events and public state without the plans."""
        plans = tuple(Plans(keep_choice=plan.keep_choice) for plan in match.private_state.plans)
        outcome_without_plans = apply_repair(
            Match(match.config, match.state, replace(match.private_state, plans=plans)), order
        )
        assert (outcome_without_plans.events, outcome_without_plans.match.state) == (
            outcome.events,
            outcome.match.state,
        )
        kinds = {type(event) for event in outcome.events}
        assert DiceRolled not in kinds or PhaseBegan in kinds  # only if play advances

    def _audit_events(self) -> None:
        events = [event for step_events in self.events_by_step for event in step_events]
        check_hashes(events)
        end = next(index for index, event in enumerate(events) if isinstance(event, MatchEnded))
        end += 1 + isinstance(events[end + 1], DiceRolled)
        first, second = events[:end], events[end:]
        assert sum(isinstance(event, Readied) for event in second) == 2
        rolled = check_dice(first)
        assert all(event.first > rolled for event in second if isinstance(event, DiceRolled))
