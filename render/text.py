"""Text formatting, and truncation to Discord's limits."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rules.dice import compute_roll_chance
from rules.mech import Mech
from scenarios.model.view import View


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun`, pluralized as needed.

    >>> format_count(1, "hex"), format_count(3, "hex"), format_count(0, "turn")
    ('1 hex', '3 hexes', '0 turns')
    """
    plural_suffix = "es" if noun.endswith(("x", "s", "tch")) else "s"
    return f"{count} {noun}{'' if count == 1 else plural_suffix}"


def format_tally(names: Sequence[str]) -> str:
    """Join the distinct `names`, with a count before each that repeats.

    >>> format_tally(["PPC", "SRM 4", "PPC"])
    '2× PPC, SRM 4'
    """
    return ", ".join(f"{n}× {name}" if n > 1 else name for name, n in Counter(names).items())


def format_percent(probability: float) -> str:
    return f"{probability:.0%}"


def format_odds(target_number: int) -> str:
    """Return `target_number` with its probability of success on 2D6.

    >>> format_odds(8), format_odds(13), format_odds(-2)
    ('8+ (42%)', '13+ (cannot succeed)', '2+ (100%)')
    """
    probability = compute_roll_chance(target_number)
    return (
        f"{max(2, target_number)}+ "
        f"({format_percent(probability) if probability else 'cannot succeed'})"
    )


def format_modifiers(modifiers: Sequence[tuple[str, int]]) -> str:
    """Join the (name, value) pairs of `modifiers`. The first is the base number.

    >>> format_modifiers([("gunnery", 2), ("ran", 2), ("target prone", -2)])
    'gunnery 2, ran +2, target prone -2'
    """
    (skill, base), *rest = modifiers
    return ", ".join([f"{skill} {base}", *(f"{name} {value:+}" for name, value in rest)])


def format_duration(seconds: float) -> str:
    """Return `seconds` as days and hours, or as hours and minutes.

    >>> format_duration(90), format_duration(5400), format_duration(200000)
    ('1 min', '1 h 30 min', '2 d 7 h')
    """
    days, minutes = divmod(max(0, int(seconds // 60)), 1440)
    hours, minutes = divmod(minutes, 60)
    parts = [(days, "d"), (hours, "h")] if days else [(hours, "h"), (minutes, "min")]
    return " ".join(f"{number} {unit}" for number, unit in parts if number) or "0 min"


def format_relative_time(unix_seconds: float) -> str:
    """Return a Discord timestamp for `unix_seconds` that displays as "in 5 hours", say."""
    return f"<t:{int(unix_seconds)}:R>"


def format_mech_name(view: View, mech: Mech) -> str:
    """Return the tag and chassis of `mech`, with a note if another side controls it."""
    if not mech.is_enemy_controlled:
        return str(mech)
    if view.side == mech.controller:
        return f"{mech} (yours this turn)"
    return f"{mech} ({'yours, ' if view.side == mech.side else ''}possessed)"


def truncate_text(text: str, max_length: int) -> str:
    """Truncate `text` to `max_length` characters, without splitting a backslash escape."""
    if len(text) <= max_length:
        return text
    prefix = text[: max_length - 1]
    unpaired_backslash_count = (len(prefix) - len(prefix.rstrip("\\"))) % 2
    return prefix[: len(prefix) - unpaired_backslash_count] + "…"


def truncate_lines(
    lines: Sequence[str], max_length: int, overflow_template: str = "…and {} more lines."
) -> str:
    """Join as many complete `lines` as fit in `max_length` characters.

    If any are omitted, append `overflow_template` formatted with their count.
    """
    if len(text := "\n".join(lines)) <= max_length:
        return text
    retained_lines = list(lines)
    while retained_lines and len(text) > max_length:
        retained_lines.pop()
        text = "\n".join(
            [*retained_lines, overflow_template.format(len(lines) - len(retained_lines))]
        )
    return text


def paginate_lines(lines: Iterable[str], max_length: int) -> list[str]:
    """Pack all `lines` into pages of up to `max_length` characters, truncating longer lines."""
    pages = [""]
    for line in lines:
        if pages[-1] and len(pages[-1]) + len(line) >= max_length:
            pages.append("")
        pages[-1] += f"{truncate_text(line, max_length - 1)}\n"
    return [page.rstrip("\n") for page in pages]
