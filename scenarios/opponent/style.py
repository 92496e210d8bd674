"""Options that change the computer's play, for balance measurements."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Style:
    bid: int | None = None  # open at exactly this, and never bid lower
    queues: bool = True
    blunt: bool = False  # never attack: sprint apart if that wins, otherwise hide


DEFAULT_STYLE = Style()
