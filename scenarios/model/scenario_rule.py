"""The hooks through which a scenario changes the standard game."""

from rules.battlefield import SightBlock
from scenarios.model.state import Decision, Phase


class ScenarioRule[Context]:
    """A special rule or the mission interpreter. Every hook does nothing by default.

    `MatchContext` calls each hook on its rules in list order. `Context` is the type of `game` that
    the rule requires.
    """

    def before_phase(self, game: Context, phase: Phase) -> None:
        """Run before the match enters `phase`."""

    def on_phase_start(self, game: Context, phase: Phase) -> None:
        """Run after the match has entered `phase`."""

    def on_side_deployed(self, game: Context, side: int) -> None:
        """Run after `side` has placed its initial force."""

    def has_entry_effect(self, game: Context, tag: str) -> bool:
        """Return whether `on_hex_entered` may affect the 'Mech `tag` in its current hex."""
        return False

    def on_hex_entered(self, game: Context, tag: str) -> bool:
        """Run after the 'Mech `tag` has entered a hex. Return True to end its move."""
        return False

    def on_move_finished(self, game: Context, tag: str) -> None:
        """Run after the 'Mech `tag` has finished its move."""

    def on_turn_end(self, game: Context) -> None:
        """Run after the End Phase, before victory is evaluated."""

    def request_decisions(self, game: Context) -> list[Decision]:
        """Return the decisions that must be answered before the match continues."""
        return []

    def list_sight_blocks(self, game: Context) -> tuple[SightBlock, ...]:
        """Return this rule's sight blocks. Call `game.refresh_sight_blocks` when they change."""
        return ()

    def flush_state(self, game: Context) -> None:
        """Write buffered changes to the match state. Runs on every read of `game.state`."""
