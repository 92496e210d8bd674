"""Verification of seeds, dice and secrets, independent of the rules revision."""

from dataclasses import dataclass, field

from bot.records.schema import Json, MatchRecord, OrderEntry, format_order_location
from rules.dice import SeededDice
from scenarios.model.events import DiceRolled, Readied
from scenarios.model.secret import Secret, compute_digest
from scenarios.model.state import Commitment
from scenarios.serialization.codec import parse_data
from scenarios.teams.seating import TEAMS

MAX_DIE_SIDES = 10_000


class RecordMismatchError(Exception):
    def __init__(self, location: str | OrderEntry, reason: str) -> None:
        if isinstance(location, OrderEntry):
            location = format_order_location(location.number, location.turn, location.phase)
        super().__init__(f"{location}: {reason}")


@dataclass
class SeedSegment:
    """One seed's stretch of a match. Reopening it, or restoring a backup, starts another."""

    seed_hash: str
    seed: str | None = None
    entropy: list[str] = field(default_factory=lambda: ["", ""])  # by team
    rolls: list[tuple[OrderEntry, DiceRolled]] = field(default_factory=list)

    @property
    def dice_count(self) -> int:
        return sum(len(rolled.dice) for _, rolled in self.rolls)


class CommitmentVerifier:
    """Verifies a record's events. Raises `RecordMismatchError` at the first invalid one."""

    def __init__(self, record: MatchRecord) -> None:
        self.seed_segments = [SeedSegment(record.opening.seed_hash)]
        self.sealed: dict[Commitment, OrderEntry] = {}
        self.opened: set[Commitment] = set()
        self._dice_count = 0
        for number, entry in enumerate(record.orders, 1):
            if entry.number != number:
                raise RecordMismatchError(entry, f"It stands where order {number} should.")
            for event in entry.events:
                try:
                    self._verify_event(entry, event)
                except KeyError, ValueError:
                    raise RecordMismatchError(
                        entry, f"Its {event.get('type')} event is malformed."
                    ) from None
        for segment in self.seed_segments:
            _verify_rolls(segment)

    def _verify_event(self, entry: OrderEntry, event: Json) -> None:
        match event["type"]:
            case "Readied":
                self._record_entropy(entry, parse_data(Readied, event))
            case "DiceRolled":
                self._record_roll(entry, parse_data(DiceRolled, event))
            case "SecretSealed":
                self.sealed[parse_data(Commitment, event["seal"])] = entry
            case "SecretOpened":
                self._open_commitment(entry, parse_data(Secret, event["secret"]).commitment)
            case "MatchEnded":
                self._verify_match_end(entry, parse_data(str, event["seed"]))
            case "Reseeded":
                if event["previous_hash"] != self.seed_segments[-1].seed_hash:
                    raise RecordMismatchError(
                        entry, "Its previous_hash is not the hash of the seed in use."
                    )
                self.seed_segments.append(SeedSegment(parse_data(str, event["seed_hash"])))
            case "SeedRevealed":
                self._reveal_seed(entry, parse_data(str, event["seed"]))
            case "Reopened":
                self.seed_segments.append(SeedSegment(parse_data(str, event["seed_hash"])))

    def _record_entropy(self, entry: OrderEntry, ready: Readied) -> None:
        entropy = self.seed_segments[-1].entropy
        if ready.seat not in TEAMS or entropy[ready.seat] or not ready.entropy.isprintable():
            raise RecordMismatchError(
                entry, "Each of the two players adds one line of entropy to a seed."
            )
        entropy[ready.seat] = ready.entropy

    def _record_roll(self, entry: OrderEntry, rolled: DiceRolled) -> None:
        if rolled.first != self._dice_count + 1:
            expected_number = self._dice_count + 1
            raise RecordMismatchError(
                entry, f"Its dice are numbered from {rolled.first}, but {expected_number} was next."
            )
        if not all(self.seed_segments[-1].entropy):
            raise RecordMismatchError(
                entry, "It rolls dice before both players have added their entropy."
            )
        if not all(1 <= face <= sides <= MAX_DIE_SIDES for sides, face in rolled.dice):
            raise RecordMismatchError(
                entry, "It has a die that shows a face which it does not have."
            )
        self._dice_count += len(rolled.dice)
        self.seed_segments[-1].rolls.append((entry, rolled))

    def _open_commitment(self, entry: OrderEntry, commitment: Commitment) -> None:
        if commitment not in self.sealed or commitment in self.opened:
            raise RecordMismatchError(
                entry, "It opens a secret that fits no hash which was still sealed."
            )
        self.opened.add(commitment)

    def _reveal_seed(self, entry: OrderEntry, seed: str) -> None:
        """Seeds are revealed in the order in which they were used."""
        segment = next(
            (each for each in self.seed_segments if each.seed is None), self.seed_segments[-1]
        )
        if compute_digest(seed) != segment.seed_hash:
            raise RecordMismatchError(
                entry, "The seed that it shows does not fit the hash that was posted."
            )
        segment.seed = seed

    def _verify_match_end(self, entry: OrderEntry, seed: str) -> None:
        self._reveal_seed(entry, seed)
        for commitment, sealing_entry in self.sealed.items():
            if commitment not in self.opened:
                raise RecordMismatchError(
                    sealing_entry, "It seals a secret that the match ended without opening."
                )


def _verify_rolls(segment: SeedSegment) -> None:
    if segment.seed is None:
        return
    for entry, rolled in segment.rolls:
        dice = SeededDice(segment.seed, segment.entropy, rolled.first - 1)
        for sides, face in rolled.dice:
            if (expected_face := dice.roll_die(sides)) != face:
                raise RecordMismatchError(
                    entry, f"Die {dice.rolled} shows {face}, but the seed gives {expected_face}."
                )
