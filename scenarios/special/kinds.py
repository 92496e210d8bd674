"""The registry of special rules. Add a new rule's class to `AnySpecialRule`."""

from typing import get_args

from scenarios.special.base import SpecialRule
from scenarios.special.cooling_faults import CoolingFaults
from scenarios.special.possession import Possession
from scenarios.special.smoke import Smoke

AnySpecialRule = Possession | Smoke | CoolingFaults

# Keyed by the `kind` value in a scenario file.
SPECIAL_RULES: dict[str, type[SpecialRule]] = {
    get_args(rule.model_fields["kind"].annotation)[0]: rule for rule in get_args(AnySpecialRule)
}
