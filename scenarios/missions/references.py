"""The dependencies of each part of a mission, computed once from its file."""

from collections.abc import Iterator

from scenarios.definition.scenario import Scenario
from scenarios.definition.spec import Spec
from scenarios.missions.identity_cache import cache_by_identity
from scenarios.missions.regions import FIXED_NAMES, Region
from scenarios.missions.schema import HERE, IT, Amount, Effect, MechSet, MissionRule, Requirement

# Sentinel references for dependencies without a name. A real name cannot contain an asterisk.
ANY_MECH, ROLL = "*mechs", "*roll"
_NAME_FIELDS: dict[type, tuple[str, ...]] = {
    Region: ("name",),
    MechSet: ("name",),
    Amount: ("name", "markers"),
    Requirement: ("name", "markers"),
    MissionRule: ("markers",),
    Effect: ("remove",),
}


def get_zone_names(scenario: Scenario) -> dict[str, int]:
    return {f"{side.name} zone": index for index, side in enumerate(scenario.sides)}


def is_hex_name(name: str) -> bool:
    return len(name) in (4, 5) and name[-4:].isdigit()


def _iter_children(part: Spec) -> Iterator[Spec]:
    for value in vars(part).values():
        for child in value if isinstance(value, tuple) else [value]:
            if isinstance(child, Spec):
                yield child


class ReferenceIndex:
    """Dependencies keyed by a part's id, which is stable while the scenario is alive."""

    def __init__(self, scenario: Scenario) -> None:
        self._regions, self._choices = scenario.places, scenario.choices
        self._fixed_names = {*FIXED_NAMES, *get_zone_names(scenario)}
        self.marker_names = {
            *scenario.markers,
            *(name for name, choice in scenario.choices.items() if choice.hexes),
        }
        self._references: dict[int, frozenset[str]] = {}
        tables = (scenario.places, scenario.markers, scenario.choices)
        for part in (
            *(part for table in tables for part in table.values()),
            *(*scenario.rules, *scenario.victory, *scenario.ahead),
        ):
            self._index_part(part)
        self.reaches = {id(rule): self._find_rule_reach(rule) for rule in scenario.rules}

    def find_references(self, part: Spec) -> frozenset[str] | None:
        """Return the names that `part` depends on whose value can change during a match.

        Named regions are followed. Return None if `part` is a copy that is not in the scenario.
        """
        return self._references.get(id(part))

    def collect_references(self, *parts: Spec | None) -> frozenset[str]:
        return frozenset[str]().union(*(self._references[id(part)] for part in parts if part))

    def _index_part(self, part: Spec) -> frozenset[str]:
        if id(part) not in self._references:
            inner = map(self._index_part, _iter_children(part))
            self._references[id(part)] = frozenset(self._iter_own_names(part)).union(*inner)
        return self._references[id(part)]

    def _iter_own_names(self, part: Spec) -> Iterator[str]:
        for name in filter(None, (getattr(part, key) for key in _NAME_FIELDS.get(type(part), ()))):
            if isinstance(part, Region) and name in self._regions:
                yield from self._index_part(self._regions[name])
            elif not (name in self._fixed_names or is_hex_name(name)):
                yield name
                if isinstance(part, Region) and name not in (IT, HERE, *self.marker_names):
                    yield ANY_MECH
        if isinstance(part, Amount):
            if part.name in self._choices:  # each pick has a number of its own
                yield from (IT, HERE)
            if any(isinstance(child, MechSet) for child in _iter_children(part)):
                yield ANY_MECH
        if isinstance(part, Requirement) and part.roll:
            yield ROLL

    def _find_rule_reach(self, rule: MissionRule) -> int | None:
        """Return the maximum range from a marker at which `rule.mechs` matches, or None if
        unbounded.
        """
        return self._find_reach(rule.mechs.in_) if rule.mechs and rule.mechs.in_ else None

    def _find_reach(self, region: Region) -> int | None:
        if HERE not in self._references[id(region)]:
            return None
        bounds: list[int | None] = [0] if region.name == HERE else []
        if region.name in self._regions:
            bounds.append(self._find_reach(self._regions[region.name]))
        if region.around and (inner := self._find_reach(region.around)) is not None:
            bounds.append(inner + region.within)
        options = [reach for reach in map(self._find_reach, region.any) if reach is not None]
        if options and len(options) == len(region.any):
            bounds.append(max(options))
        return min((bound for bound in bounds if bound is not None), default=None)


@cache_by_identity
def get_reference_index(scenario: Scenario) -> ReferenceIndex:
    return ReferenceIndex(scenario)
