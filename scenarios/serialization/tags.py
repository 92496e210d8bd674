"""The serialization tag of each order, event and secret type.

A released tag never changes, even if its class is renamed.
"""

from collections.abc import Callable

from rules import events as battle
from scenarios.model import events, orders
from scenarios.model.state import Pick

_ORDERS: dict[str, type] = {
    "Ready": orders.Ready,
    "Bid": orders.Bid,
    "DropOut": orders.DropOut,
    "Deploy": orders.Deploy,
    "PlaceMechs": orders.PlaceMechs,
    "MakeChoice": orders.MakeChoice,
    "PlaceSmoke": orders.PlaceSmoke,
    "ChooseFaults": orders.ChooseFaults,
    "Possess": orders.Possess,
    "MoveMech": orders.MoveMech,
    "PlotMoves": orders.PlotMoves,
    "DeclareFire": orders.DeclareFire,
    "DeclarePhysical": orders.DeclarePhysical,
    "Concede": orders.Concede,
    "ConcedeForCaptain": orders.ConcedeForCaptain,
    "Leave": orders.Leave,
    "SetFloor": orders.SetFloor,
    "QueueMoves": orders.QueueMoves,
    "KeepPossessing": orders.KeepChoice,
    "Rule": orders.SetResult,
    "Correct": orders.CorrectResult,
    "Rewind": orders.Rewind,
    "CancelRewind": orders.CancelRewind,
    "Replace": orders.ReplacePlayer,
    "Reseed": orders.Reseed,
    "Reposition": orders.Reposition,
    "SetDamage": orders.SetDamage,
    "SetHeat": orders.SetHeat,
    "SetAmmo": orders.SetAmmo,
}
_EVENTS: dict[str, type] = {
    "InitiativeRolled": battle.InitiativeRolled,
    "Moved": battle.Moved,
    "DroppedProne": battle.DroppedProne,
    "StoodUp": battle.StoodUp,
    "RamDeclared": battle.RamDeclared,
    "PilotingRolled": battle.PilotingRolled,
    "Fell": battle.Fell,
    "PilotBraced": battle.PilotBraced,
    "Displaced": battle.Displaced,
    "FellOnto": battle.FellOnto,
    "Twisted": battle.Twisted,
    "ClubFound": battle.ClubFound,
    "ClubBroke": battle.ClubBroke,
    "WeaponFired": battle.WeaponFired,
    "MissilesStruck": battle.MissilesStruck,
    "Jammed": battle.Jammed,
    "UnjamRolled": battle.UnjamRolled,
    "Intercepted": battle.Intercepted,
    "PodAttached": battle.PodAttached,
    "MascRolled": battle.MascRolled,
    "StealthSwitched": battle.StealthSwitched,
    "AmsSwitched": battle.AmsSwitched,
    "Contained": battle.Contained,
    "AimRolled": battle.AimRolled,
    "Heated": battle.Heated,
    "BlowStruck": battle.BlowStruck,
    "RamCancelled": battle.RamCancelled,
    "HitLocated": battle.HitLocated,
    "Damaged": battle.Damaged,
    "CriticalRolled": battle.CriticalRolled,
    "CriticalHit": battle.CriticalHit,
    "LocationLost": battle.LocationLost,
    "AmmoExploded": battle.AmmoExploded,
    "PilotHurt": battle.PilotHurt,
    "ConsciousnessRolled": battle.ConsciousnessRolled,
    "Destroyed": battle.Destroyed,
    "HeatSettled": battle.HeatSettled,
    "HeatRolled": battle.HeatRolled,
    "ShutDown": battle.ShutDown,
    "Restarted": battle.Restarted,
    "Possessed": events.Possessed,
    "FaultRevealed": events.FaultRevealed,
    "ForceShown": events.ForceRevealed,
    "Placed": events.MechsPlaced,
    "Picked": events.Picked,
    "ChanceRolled": events.ChanceRolled,
    "RuleActed": events.RuleEffectApplied,
    "MarkerChanged": events.MarkerChanged,
    "Scored": events.Scored,
    "Announced": events.Announced,
    "RulesStopped": events.RulesStopped,
    "MarkerLimitReached": events.MarkerLimitReached,
    "PhaseBegan": events.PhaseBegan,
    "Readied": events.Readied,
    "CoinFlipped": events.CoinFlipped,
    "BidPlaced": events.BidPlaced,
    "DroppedOut": events.DroppedOut,
    "Deployed": events.Deployed,
    "SmokePlaced": events.SmokePlaced,
    "SmokeDrifted": events.SmokeDrifted,
    "VolleyDeclared": events.VolleyDeclared,
    "PhysicalDeclared": events.PhysicalDeclared,
    "AttackReplaced": events.AttackReplaced,
    "MoveSpoiled": events.MoveBlocked,
    "PlayerLeft": events.PlayerLeft,
    "MechsShared": events.MechOwnersAssigned,
    "SecretSealed": events.SecretSealed,
    "SecretOpened": events.SecretOpened,
    "DiceRolled": events.DiceRolled,
    "Rewound": events.Rewound,
    "Reopened": events.Reopened,
    "Reseeded": events.Reseeded,
    "SeedRevealed": events.SeedRevealed,
    "Adjusted": events.Adjusted,
    "PlayerReplaced": events.PlayerReplaced,
    "ResultCorrected": events.ResultCorrected,
    "MatchEnded": events.MatchEnded,
}
_SECRETS: dict[str, type] = {"Fault": orders.Fault, "Pick": Pick}  # secrets that are not orders

MATCH_CLASS_BY_TAG = _ORDERS | _EVENTS | _SECRETS
CLASS_BY_TAG = dict(MATCH_CLASS_BY_TAG)
TAG_BY_CLASS = {stored_type: tag for tag, stored_type in CLASS_BY_TAG.items()}


def register_tag[T](tag: str) -> Callable[[type[T]], type[T]]:
    """Return a decorator that registers a class under `tag`.

    It is for classes that this package cannot import, such as a repair that awaits consent.
    """

    def register_class(stored_type: type[T]) -> type[T]:
        CLASS_BY_TAG[tag], TAG_BY_CLASS[stored_type] = stored_type, tag
        return stored_type

    return register_class
