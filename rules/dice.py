"""Dice. They are always injected, so that tests can script them and players can verify them."""

import hmac
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import count


class Dice(ABC):
    @abstractmethod
    def roll_die(self, sides: int = 6) -> int:
        """Return a value from 1 to `sides`."""

    def roll_2d6(self) -> int:
        return self.roll_die() + self.roll_die()

    def pick_one[T](self, choices: Sequence[T]) -> T:
        """Return a random element of `choices`. No die is rolled if there is only one."""
        return choices[self.roll_die(len(choices)) - 1] if len(choices) > 1 else choices[0]


class SeededDice(Dice):
    """Dice that anyone can reproduce from the revealed seed, as described in docs/dice.md."""

    def __init__(self, seed: str, entropy: Sequence[str], rolled: int = 0) -> None:
        self._key = seed.encode()
        self._prefix = ":".join(entropy)
        self.rolled = rolled
        self.log: list[tuple[int, int]] = []

    def roll_die(self, sides: int = 6) -> int:
        self.rolled += 1
        # Rejection sampling: values at or above `limit` would bias the result to low faces.
        limit = 2**64 - 2**64 % sides
        draws = (self._compute_hash_value(attempt) for attempt in count())
        face = next(value for value in draws if value < limit) % sides + 1
        self.log.append((sides, face))
        return face

    def _compute_hash_value(self, attempt: int) -> int:
        message = f"{self._prefix}:{self.rolled}:{attempt}".encode()
        return int.from_bytes(hmac.digest(self._key, message, "sha256")[:8], "big")


def compute_roll_chance(target_number: int) -> float:
    """Return the probability of rolling at least `target_number` on 2D6.

    >>> round(compute_roll_chance(7), 3), compute_roll_chance(2), compute_roll_chance(13)
    (0.583, 1.0, 0.0)
    """
    return sum(6 - abs(total - 7) for total in range(max(target_number, 2), 13)) / 36
