"""Verify a finished match from its events alone, independently of the engine's code."""

import hmac
from hashlib import sha256

from scenarios.model.events import DiceRolled, MatchEnded, Readied, SecretOpened, SecretSealed


def check_hashes(events) -> int:
    """Assert that each posted hash is revealed exactly once. Return the number of hashes."""
    posted = [event.seal.digest for event in events if isinstance(event, SecretSealed)]
    opened = [event.secret for event in events if isinstance(event, SecretOpened)]
    hashes = [sha256(f"{secret.salt}:{secret.text}".encode()).hexdigest() for secret in opened]
    assert sorted(hashes) == sorted(posted)
    assert len({secret.salt for secret in opened}) == len(opened)
    return len(posted)


def check_dice(events) -> int:
    """Assert that every die derives from the seed and none is skipped. Return the count."""
    seed = next(event.seed for event in events if isinstance(event, MatchEnded))
    entropy, roll_count = ["", ""], 0
    for event in events:
        if isinstance(event, Readied):
            entropy[event.seat] = event.entropy
        elif isinstance(event, DiceRolled):
            assert event.first == roll_count + 1
            for sides, face in event.dice:
                roll_count += 1
                # A second attempt is needed about once in 2**60 dice.
                message = f"{entropy[0]}:{entropy[1]}:{roll_count}:0"
                draw = hmac.digest(seed.encode(), message.encode(), "sha256")[:8]
                assert face == int.from_bytes(draw, "big") % sides + 1
    return roll_count
