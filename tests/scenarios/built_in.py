"""The keys of the built-in scenarios."""

from scenarios.files.library import load_built_in_scenarios

BUILT_IN_MISSION_KEYS = [
    key for key, config in load_built_in_scenarios().items() if config.scenario.is_mission
]
BUILT_IN_CLASSIC_KEYS = [
    key for key in load_built_in_scenarios() if key not in BUILT_IN_MISSION_KEYS
]
