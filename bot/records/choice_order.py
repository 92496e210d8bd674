"""The sequences in which a recorded match may have presented its mission's choices.

Before rules revision 3 they were in file order, or in name order once the scenario had been
reloaded from storage. That could change between any two orders, and a record stores neither.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, permutations

from bot.records.schema import OrderEntry
from rules.revisions import get_active_revision
from scenarios.definition.match_config import MatchConfig
from scenarios.model.secret import Secret
from scenarios.model.state import DecisionKind
from scenarios.serialization.codec import parse_data

MAX_PERMUTATIONS = 720  # all permutations of six choices


def iter_candidate_configs(
    config: MatchConfig, entries: Sequence[OrderEntry], start: int
) -> Iterator[MatchConfig]:
    """Yield `config` with each possible choice order at `entries[start]`, likeliest first."""
    names = tuple(config.scenario.choices)
    if get_active_revision().choices_in_name_order or len(names) < 2:
        yield _reorder_choices(config, tuple(sorted(names)))
        return
    yield config
    answer_order = dict.fromkeys(chain(_iter_answered_choices(entries[start:]), names))
    for permutation in islice(permutations(answer_order), MAX_PERMUTATIONS):
        yield _reorder_choices(config, permutation)


def _reorder_choices(config: MatchConfig, names: tuple[str, ...]) -> MatchConfig:
    if names == tuple(config.scenario.choices):
        return config
    choices = {name: config.scenario.choices[name] for name in names}
    return replace(config, scenario=config.scenario.model_copy(update={"choices": choices}))


def _iter_answered_choices(entries: Sequence[OrderEntry]) -> Iterator[str]:
    """Yield the choice name of each open or sealed pick in `entries`."""
    events = [event for entry in entries for event in entry.events]
    opened = (
        parse_data(Secret, event["secret"]) for event in events if event["type"] == "SecretOpened"
    )
    texts = {secret.commitment.digest: secret.text for secret in opened}
    for event in events:
        if event["type"] == "SecretSealed" and event["seal"]["ask"] == DecisionKind.CHOOSE:
            yield json.loads(texts[event["seal"]["digest"]])["choice"]
        elif event["type"] == "Picked" and not event["was_sealed"]:
            yield event["pick"]["choice"]
