"""The mutable state of a match while one order is applied."""

import hmac
import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from rules.battle import BattleContext
from rules.dice import Dice, SeededDice
from scenarios.model.events import (
    DiceRolled,
    MatchEnded,
    PhaseBegan,
    SecretOpened,
    SecretSealed,
    SeedRevealed,
)
from scenarios.model.match import Match
from scenarios.model.plans import Plans
from scenarios.model.scenario_rule import ScenarioRule
from scenarios.model.secret import Secret
from scenarios.model.state import Decision, DecisionKind, Phase, PublicState, Result
from scenarios.model.view import View
from scenarios.serialization.codec import load_tagged
from scenarios.serialization.sealed_text import dump_sealed_text


class MatchContext(BattleContext):
    def __init__(self, match: Match, dice: Dice | None = None) -> None:
        """`dice` overrides the match's seeded dice, for tests."""
        self.config, self.private_state, self._state = (
            match.config,
            match.private_state,
            match.state,
        )
        self.rules: list[ScenarioRule[MatchContext]] = []
        self._dice_override = dice
        self.first_turn = match.state.turn
        super().__init__(
            match.get_view().battlefield,
            dice or self._create_seeded_dice(),
            self.config.rules_level.level,
        )

    def _create_seeded_dice(self) -> SeededDice:
        return SeededDice(self.private_state.seed, self._state.entropy, self._state.counters.dice)

    def add_entropy(self, team: int, entropy: str) -> None:
        entropy_by_team = (
            (entropy, self._state.entropy[1]) if team == 0 else (self._state.entropy[0], entropy)
        )
        self.update_state(entropy=entropy_by_team)
        self.dice = self._dice_override or self._create_seeded_dice()

    @property
    def unflushed_state(self) -> PublicState:
        """The state without the changes still buffered in `battlefield` or in a rule."""
        return self._state

    @property
    def state(self) -> PublicState:
        for rule in self.rules:
            rule.flush_state(self)
        battlefield, state = self.battlefield, self._state
        board_contents = (state.mechs, state.sight_blocks, state.limbs)
        if board_contents != (battlefield.mechs, battlefield.sight_blocks, battlefield.limbs):
            self.update_state(
                mechs=battlefield.mechs,
                sight_blocks=battlefield.sight_blocks,
                limbs=battlefield.limbs,
            )
        return self._state

    def update_state(self, **changes: Any) -> None:
        self._state = replace(self._state, **changes)

    def update_counters(self, **changes: Any) -> None:
        self.update_state(counters=replace(self._state.counters, **changes))

    def count_secret_test(self, teams: Collection[int]) -> None:
        """Record that play was tested against a secret of each of `teams`."""
        if teams:
            counts = enumerate(self._state.counters.secret_tests)
            self.update_counters(
                secret_tests=tuple(count + (team in teams) for team, count in counts)
            )

    def roll_secret_dice(self) -> int:
        """Roll 2D6 from a separate sequence that no event or public counter exposes."""
        entropy = (*self._state.entropy, "secret")
        dice = SeededDice(self.private_state.seed, entropy, self.private_state.secret_dice_count)
        total = (self._dice_override or dice).roll_2d6()
        self.private_state = replace(self.private_state, secret_dice_count=dice.rolled)
        return total

    def get_view(self, seat: int | None = None) -> View:
        return Match(self.config, self.state, self.private_state).get_view(seat)

    def update_plans(self, seat: int, **changes: Any) -> None:
        self.set_plans(seat, replace(self.private_state.plans[seat], **changes))

    def set_plans(self, seat: int, plans: Plans) -> None:
        all_plans = self.private_state.plans
        self.private_state = replace(
            self.private_state, plans=(*all_plans[:seat], plans, *all_plans[seat + 1 :])
        )

    def enter_phase(self, phase: Phase) -> None:
        for rule in self.rules:
            rule.before_phase(self, phase)
        self.update_state(phase=phase, pending_sides=(), declared=(), volleys=(), physicals=())
        self.begin_phase()
        self.emit_event(PhaseBegan(self._state.turn, phase))
        for rule in self.rules:
            rule.on_phase_start(self, phase)

    def refresh_sight_blocks(self) -> None:
        """Set the battlefield's sight blocks to those of all rules."""
        sight_blocks = tuple(block for rule in self.rules for block in rule.list_sight_blocks(self))
        # Keep the old tuple if equal: a copy would be compared in full on every read of `state`.
        if sight_blocks != self.battlefield.sight_blocks:
            self.battlefield = replace(self.battlefield, sight_blocks=sight_blocks)

    def request_rule_decisions(self) -> list[Decision]:
        """Return the decisions of the first rule that requires any."""
        for rule in self.rules:
            if decisions := rule.request_decisions(self):
                return decisions
        return []

    def on_side_deployed(self, side: int) -> None:
        for rule in self.rules:
            rule.on_side_deployed(self, side)

    def has_entry_effect(self, tag: str) -> bool:
        return any(rule.has_entry_effect(self, tag) for rule in self.rules)

    def enter_hex(self, tag: str) -> bool:
        # Every rule runs, even if an earlier one ends the move.
        stop_requests = [rule.on_hex_entered(self, tag) for rule in self.rules]
        return any(stop_requests)

    def on_move_finished(self, tag: str) -> None:
        for rule in self.rules:
            rule.on_move_finished(self, tag)

    def end_turn(self) -> None:
        for rule in self.rules:
            rule.on_turn_end(self)

    def end_match(self, result: Result) -> None:
        """End the match with `result`, and reveal all remaining secrets and the seed."""
        self.update_state(result=result)
        self.enter_phase(Phase.OVER)
        for secret in (
            *self.private_state.retired,
            *self.private_state.withdrawn,
            *self.private_state.secrets,
        ):
            self.reveal_secret(secret)
        for seed in self.private_state.previous_seeds:
            self.emit_event(SeedRevealed(seed))
        self.private_state = replace(self.private_state, retired=(), previous_seeds=())
        self.emit_event(MatchEnded(result, self.private_state.seed))

    def seal_values(self, seat: int, decision_kind: DecisionKind, *values: object) -> None:
        """Store each of `values` as a secret of `seat`, with its own commitment."""
        new_secrets = [
            Secret(seat, decision_kind, self._generate_salt(), dump_sealed_text(value))
            for value in values
        ]
        # Sort by digest, so that revealing one secret discloses nothing about another.
        for secret in sorted(new_secrets, key=lambda secret: secret.commitment.digest):
            self.set_secrets((*self.private_state.secrets, secret))
            self.emit_event(SecretSealed(secret.commitment))

    def _generate_salt(self) -> str:
        number = self._state.counters.secrets + 1
        self.update_counters(secrets=number)
        return hmac.digest(
            self.private_state.seed.encode(), f"salt {number}".encode(), "sha256"
        ).hex()[:32]

    def get_sealed_values[T](
        self, decision_kind: DecisionKind, value_type: type[T]
    ) -> dict[Secret, T]:
        secrets = (
            secret for secret in self.private_state.secrets if secret.decision_kind is decision_kind
        )
        return {secret: load_tagged(value_type, json.loads(secret.text)) for secret in secrets}

    def reveal_secret(self, secret: Secret) -> None:
        self._remove_secret(secret)
        self.emit_event(SecretOpened(secret))

    def withdraw_secret(self, secret: Secret) -> None:
        """Cancel `secret`. Its commitment was posted, so it is still revealed at match end."""
        self._remove_secret(secret)
        self.private_state = replace(
            self.private_state, withdrawn=(*self.private_state.withdrawn, secret)
        )

    def _remove_secret(self, secret: Secret) -> None:
        self.set_secrets(tuple(other for other in self.private_state.secrets if other != secret))
        withdrawn = tuple(other for other in self.private_state.withdrawn if other != secret)
        self.private_state = replace(self.private_state, withdrawn=withdrawn)

    def set_secrets(self, secrets: tuple[Secret, ...]) -> None:
        self.private_state = replace(self.private_state, secrets=secrets)
        self.update_state(seals=tuple(secret.commitment for secret in secrets))

    def finish_order(self) -> Match:
        if isinstance(self.dice, SeededDice) and self.dice.log:
            self.emit_event(DiceRolled(self._state.counters.dice + 1, tuple(self.dice.log)))
            self.update_counters(dice=self.dice.rolled)
        return Match(self.config, self.state, self.private_state)
