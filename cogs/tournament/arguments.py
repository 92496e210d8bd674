"""Parse and autocomplete the options of /round: the round, its label and its dates."""

from collections.abc import Sequence
from datetime import date

from discord.app_commands import Choice

from bot.tournament.dates import DateRange, parse_date_candidates, split_date_range
from bot.tournament.labels import generate_next_label, split_label
from cogs.arguments.autocomplete import filter_choices
from cogs.interactions.access import (
    find_tournament,
    is_organizer,
    require_guild_id,
    require_organizer,
)
from cogs.interactions.context import Interaction, InteractionContext
from db.models import Round, RoundStage, Tournament
from readmodels.escaping import escape_markdown_line
from rules.errors import AmbiguousInputError, UserError
from rules.notation import normalize_name


def _format_round_choice(round_: Round) -> str:
    return f"{round_.label} · {round_.first_day}"


async def complete_rounds(interaction: Interaction, typed_text: str) -> list[Choice[str]]:
    if not await is_organizer(InteractionContext(interaction, in_place=False)):
        return []  # a scheduled round is not public yet
    rounds = await interaction.client.round_service.list_rounds(interaction.guild_id or 0)
    choices = [
        (f"{_format_round_choice(round_)} · {round_.stage}", f"#{round_.id}") for round_ in rounds
    ]
    return filter_choices(choices, typed_text)


async def resolve_round(context: InteractionContext, text: str | None) -> tuple[Round, bool]:
    """Return the round that `text` names, or the default, and whether several were possible."""
    rounds = await context.bot.round_service.list_rounds(await require_organizer(context))
    candidates = _filter_rounds_by_text(rounds, text) if text else rounds
    if not text or len(candidates) > 1:
        tournament = await find_tournament(context)
        tournament_rounds = [
            round_
            for round_ in candidates
            if round_.tournament_id == (tournament and tournament.id)
        ]
        candidates = (
            tournament_rounds
            if tournament or tournament_rounds
            else await _filter_last_tournament_rounds(context, candidates)
        )
    if not candidates:
        raise UserError("I know no such round here. /round announce posts one.")
    if text and len(candidates) > 1:
        raise AmbiguousInputError(
            "Several rounds have that label. Pick one from the list as you type."
        )
    return _select_default_round(candidates, context.bot.uptime_clock.wall_clock()), len(
        candidates
    ) > 1


def _filter_rounds_by_text(rounds: list[Round], text: str) -> list[Round]:
    """Return the `rounds` that match `text` by id, else by choice text, else by label."""
    return (
        [round_ for round_ in rounds if text == f"#{round_.id}"]
        or [round_ for round_ in rounds if text.startswith(_format_round_choice(round_))]
        or [round_ for round_ in rounds if normalize_name(round_.label) == normalize_name(text)]
    )


async def _filter_last_tournament_rounds(
    context: InteractionContext, rounds: list[Round]
) -> list[Round]:
    last_tournament = await find_tournament(context, include_finished=True)
    return [
        round_
        for round_ in rounds
        if last_tournament and round_.tournament_id == last_tournament.id
    ]


def _select_default_round(rounds: list[Round], now: float) -> Round:
    """Return the latest live round, else the next scheduled one, else the last of `rounds`."""
    sorted_rounds = sorted(rounds, key=lambda round_: (round_.first_day, round_.id))
    scheduled = [round_ for round_ in sorted_rounds if round_.stage == RoundStage.SCHEDULED]
    live = [
        round_
        for round_ in sorted_rounds
        if round_.stage in (RoundStage.ANNOUNCED, RoundStage.PAIRED)
        and (round_.tournament_id or now < round_.ends_at)
    ]
    return (live[-1:] or scheduled[:1] or sorted_rounds[-1:])[0]


def require_unambiguous_dates(date_ranges: list[DateRange]) -> DateRange:
    if len(date_ranges) > 1:
        first, second = (
            f"{start:%B} {start.day} - {end:%B} {end.day}" for start, end in date_ranges
        )
        raise AmbiguousInputError(f"Is that {first}, or {second}? Write the month as a word.")
    return date_ranges[0]


def parse_label(
    label: str | None, first_day: str | None, last_day: str | None, today: date
) -> tuple[str | None, str | None]:
    """Return `label` and `first_day`, with any dates moved from the former to the latter.

    Raise `UserError` if the dates in `label` conflict with `first_day` and `last_day`.
    """
    name, days = split_label(label, today) if label else (None, None)
    if days is None:
        return name, first_day
    first, last = split_date_range(days)
    if not (first_day or last_day):
        return name, days
    first_day, option_last_day = split_date_range(first_day or first)
    option_ranges = parse_date_candidates(first_day, last_day or option_last_day or last, today)
    label_ranges = parse_date_candidates(first, last or last_day or option_last_day, today)
    if set(option_ranges).isdisjoint(label_ranges):
        raise UserError(
            f"The label says {escape_markdown_line(days)}, and the options give other days. Leave "
            "the days out "
            "of the label: I add them to it."
        )
    last = None if last_day else option_last_day or last
    return name, f"{first_day} - {last}" if last else first_day


async def generate_default_label(
    context: InteractionContext, tournament: Tournament | None, earlier_rounds: Sequence[Round]
) -> str:
    if tournament is None:
        rounds = await context.bot.round_service.list_rounds(require_guild_id(context))
        earlier_rounds = [round_ for round_ in reversed(rounds) if round_.tournament_id is None]
    return generate_next_label([round_.label for round_ in earlier_rounds])
