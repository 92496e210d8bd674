"""Which rules and conditions read a pick that is still sealed.

That follows from the file and from which choices have seals, both of which are public. So nothing
that is decided here, such as the need for consent to an undo, says what was picked.
"""

from collections.abc import Iterable, Sequence

from rules.revisions import get_active_revision
from scenarios.missions.references import ROLL
from scenarios.missions.runtime import MissionRuntime
from scenarios.missions.schema import MissionRule
from scenarios.teams.seating import TEAMS


def _find_owning_teams(runtime: MissionRuntime, references: Iterable[str]) -> set[int]:
    """Return the teams that have a sealed pick in any choice among `references`."""
    scenario = runtime.game.config.scenario
    sealed = {pick.choice for pick in runtime.hidden_picks.values()}.intersection(references)
    return {
        runtime.game.state.team_by_side[scenario.get_side_index(scenario.choices[name].side)]
        for name in sealed
    }


def has_secret_rolls(runtime: MissionRuntime, rule: MissionRule) -> bool:
    """Return whether the subject, target number or count of the rolls of `rule` could
    leak a pick.
    """
    index = runtime.context.references
    if (
        ROLL not in index.collect_references(rule)
        or not get_active_revision().secret_rules_leave_no_trace
    ):
        return False
    references = {rule.markers or "", *index.collect_references(rule.mechs, rule.if_)}
    return bool(_find_owning_teams(runtime, references))


def count_rule_tests(
    runtime: MissionRuntime, rules: Sequence[MissionRule], tag: str | None
) -> None:
    """Count a secret test for each team whose sealed picks `rules` could read.

    `tag` is the 'Mech that triggered `rules`, if any.
    """
    game = runtime.game
    side = game.config.scenario.sides[game[tag].side].name if tag and rules else None
    teams: set[int] = set()
    for rule in rules if runtime.hidden_picks else ():
        if side and rule.mechs and rule.mechs.side not in (None, side):
            continue
        # Either team could retry a secret roll, including the pick's owner.
        references = runtime.context.references.collect_references(rule)
        teams.update(
            TEAMS if has_secret_rolls(runtime, rule) else _find_owning_teams(runtime, references)
        )
    game.count_secret_test(teams)


def count_victory_tests(runtime: MissionRuntime) -> None:
    references = runtime.context.references.collect_references(
        *runtime.game.config.scenario.victory
    )
    runtime.game.count_secret_test(_find_owning_teams(runtime, references))
