"""Parsing hexes, facings and steps from user input."""

import re
import unicodedata
from collections.abc import Callable

from rules.board import Board
from rules.errors import AmbiguousInputError, ParseError, UserError
from rules.hexes import Facing, Hex
from rules.moves.steps import Step

MAX_STEP_COUNT = 60
MAX_REASON_COUNT = 2
_COMPASS_LETTERS = {"north": "n", "south": "s", "east": "e", "west": "w"}


def normalize_name(text: str) -> str:
    """Return only the letters and digits of `text`, in lowercase.

    >>> normalize_name(" “HBK-4G” ")
    'hbk4g'
    """
    return "".join(filter(str.isalnum, _fold_text(text)))


def _fold_text(text: str) -> str:
    """Casefold `text`, and convert every script's digits to ASCII so that none is dropped."""
    folded = unicodedata.normalize("NFKD", text).casefold()
    return re.sub(r"\d", lambda digit: str(int(digit[0])), folded)


def parse_hex_candidates(board: Board, text: str) -> list[Hex]:
    """Return the hexes that `text` could name, or raise `ParseError`.

    A label without a letter may match a hex on every sheet.
    """
    example = board.format_hex(Hex(max(1, board.width - 1), 1))
    tokens = re.findall(r"[^\W\d_]+|\d+", _fold_text(text))
    letter = tokens.pop(0) if tokens and tokens[0].isalpha() else ""
    letter = _COMPASS_LETTERS.get(letter, letter).upper()
    digits = "".join(token.zfill(2) for token in tokens)
    if not (re.fullmatch("[0-9]{4}", digits) and len(tokens) <= 2):
        raise ParseError(f"That is not a hex. Give its sheet, column and row, like {example}.")
    candidates = board.list_matching_hexes(letter, int(digits[:2]), int(digits[2:]))
    if not candidates:
        sheets = " and ".join(
            f"{part.letter}0101 to {part.letter}{Hex(part.width, part.height)}"
            for part in board.parts
        )
        raise ParseError(f"There is no such hex on this board, which runs from {sheets}.")
    return candidates


def resolve_hex[T](board: Board, text: str, attempt: Callable[[Hex], T]) -> T:
    """Call `attempt` with each hex that `text` could name, and return the only legal result.

    If there are several hexes and not exactly one is legal, raise `AmbiguousInputError`.
    """
    candidates = parse_hex_candidates(board, text)
    if len(candidates) == 1:
        return attempt(candidates[0])
    results, errors = [], []
    for hex in candidates:
        try:
            results.append(attempt(hex))
        except UserError as error:
            errors.append(str(error))
    if len(results) == 1:
        return results[0]
    question = f"Which sheet do you mean: {' or '.join(map(board.format_hex, candidates))}?"
    reasons = [] if results else list(dict.fromkeys(errors))[:MAX_REASON_COUNT]
    raise AmbiguousInputError(" ".join([question, *reasons]))


def parse_hex(board: Board, text: str) -> Hex:
    """Return the hex that `text` names, or raise `ParseError` or `AmbiguousInputError`."""
    return resolve_hex(board, text, lambda hex: hex)


def parse_facing(text: str) -> Facing:
    """Return the facing that `text` names, or raise `ParseError`.

    >>> parse_facing("North-West"), parse_facing("se")
    (<Facing.NW: 5>, <Facing.SE: 2>)
    """
    name = normalize_name(text)
    for word, letter in _COMPASS_LETTERS.items():
        name = name.replace(word, letter)
    if name.upper() not in Facing.__members__:
        raise ParseError("A facing is N, NE, SE, S, SW or NW. Hexes have no east or west side.")
    return Facing[name.upper()]


def split_facing(text: str) -> tuple[str, Facing | None]:
    """Split `text` into a hex label and the facing that follows it, or None.

    >>> split_facing("E 12 04 nw")
    ('E 12 04', <Facing.NW: 5>)
    """
    regex_match = re.fullmatch(r"(.*\d)(\D*)", text, re.DOTALL)
    if not regex_match or not normalize_name(regex_match[2]):
        return text, None
    return regex_match[1], parse_facing(normalize_name(regex_match[2]).removeprefix("facing"))


def parse_steps(text: str) -> tuple[Step, ...]:
    """Return the steps in `text`, or raise `ParseError`.

    >>> "".join(parse_steps("F3 R1 F2")), "".join(parse_steps("ffrf"))
    ('FFFRFF', 'FFRF')
    """
    letters = normalize_name(text).upper()
    if not re.fullmatch(f"([{''.join(Step)}]([1-9][0-9]?)?)+", letters):
        raise ParseError(
            "Steps are letters, each with a count if you like: F forward, B back, L and R turn, "
            "U stand up, D drop prone, X leave the map. For example F3 R1 F2, or ffrf."
        )
    runs = [(step, int(count or 1)) for step, count in re.findall("([A-Z])([0-9]*)", letters)]
    if (total := sum(count for _, count in runs)) > MAX_STEP_COUNT:
        raise ParseError(f"That is {total:,} steps, which is more than any 'Mech can take.")
    return tuple(Step(step) for step, count in runs for _ in range(count))


def format_steps(steps: tuple[Step, ...]) -> str:
    """Return `steps` in run-length notation.

    >>> format_steps(parse_steps("fffrff"))
    'F3 R F2'
    """
    runs = re.finditer(r"(.)\1*", "".join(steps))
    return " ".join(run[1] + (str(len(run[0])) if len(run[0]) > 1 else "") for run in runs)
