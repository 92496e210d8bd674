"""A match as a sequence of scenes, derived from its events without evaluating rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from render.reporting.attacks import collect_attack_outcomes
from render.reporting.reports import split_by_phase
from rules import events as ev
from rules.formatting import format_list
from rules.hexes import Hex
from rules.locations import get_armor_face
from rules.mech import Mech
from scenarios.model.events import Deployed, ForceRevealed, Possessed, SmokeDrifted, SmokePlaced
from scenarios.model.state import LineOfFire, Phase, SmokeState
from scenarios.model.view import View

MOVE_FRAME_MS, FIRE_MS, LOSS_MS, END_MS = 260, 1000, 1500, 3500


@dataclass(frozen=True, slots=True)
class Scene:
    view: View
    caption: str
    milliseconds: int


def iter_scenes(
    final_view: View, events: Sequence[ev.Event], move_frame_count: int
) -> Iterator[Scene]:
    """Yield each turn's movement in `move_frame_count` scenes, then its attacks and losses."""
    builder = _SceneBuilder(final_view, events)
    for phase_event, phase_events in split_by_phase(events):
        builder.view = builder.view.replace_state(
            turn=phase_event.turn, phase=phase_event.phase, lines_of_fire=()
        )
        if phase_event.phase is Phase.MOVEMENT:
            yield from builder.iter_move_scenes(phase_events, move_frame_count)
        elif lines_of_fire := builder.list_lines_of_fire(phase_events):
            builder.view = builder.view.replace_state(lines_of_fire=lines_of_fire)
            yield builder.create_scene(_format_attack_caption(final_view, phase_events), FIRE_MS)
        for event in phase_events:
            builder.apply_event(event, phase_event.phase)
        if destroyed_events := [event for event in phase_events if isinstance(event, ev.Destroyed)]:
            builder.view = builder.view.replace_state(lines_of_fire=())
            names = format_list(
                str(final_view.battlefield[event.mech]) for event in destroyed_events
            )
            yield builder.create_scene(
                f"{names}: "
                f"{destroyed_events[0].fate.value if len(destroyed_events) == 1 else 'lost'}",
                LOSS_MS,
            )
    state = final_view.state
    builder.view = builder.view.replace_state(
        turn=state.turn, phase=state.phase, result=state.result, lines_of_fire=()
    )
    survivor_counts = [
        sum(mech.side == side for mech in builder.view.battlefield.survivors) for side in (0, 1)
    ]
    names = ", ".join(
        f"{side.name} {n}"
        for side, n in zip(final_view.scenario.sides, survivor_counts, strict=True)
    )
    yield builder.create_scene(f"Still standing: {names}", END_MS)


def _format_attack_caption(view: View, events: Sequence[ev.Event]) -> str:
    attacks = list(collect_attack_outcomes(view, events))
    hits, damage = (
        sum(attack.is_hit for attack in attacks),
        sum(attack.damage for attack in attacks),
    )
    return f"{hits} of {len(attacks)} hit, for {damage} damage"


class _SceneBuilder:
    def __init__(self, final_view: View, events: Sequence[ev.Event]) -> None:
        first_moves = {
            event.mech: event for event in reversed(events) if isinstance(event, ev.Moved)
        }
        self._final_hexes = {mech.tag: mech.hex for mech in final_view.state.mechs}
        self._undeployed = {
            mech.tag: _create_deployed_mech(mech, first_moves.get(mech.tag))
            for mech in final_view.state.mechs
        }
        deployed_tags = (
            event.mechs for event in events if isinstance(event, Deployed | ForceRevealed)
        )
        initial_mechs = [
            self._undeployed.pop(tag)
            for tag in sorted(set(self._undeployed).difference(*deployed_tags))
        ]
        self.view = final_view.replace_state(
            mechs=tuple(initial_mechs), smoke=SmokeState(), sight_blocks=(), limbs=(), result=None
        )

    def create_scene(self, caption: str, milliseconds: int) -> Scene:
        return Scene(self.view, caption, milliseconds)

    def _update_mech(self, tag: str, **changes: Any) -> None:
        battlefield = self.view.battlefield
        self.view = self.view.replace_state(
            mechs=battlefield.replace_mech(replace(battlefield[tag], **changes)).mechs
        )

    def iter_move_scenes(
        self, events: Sequence[ev.Event], move_frame_count: int
    ) -> Iterator[Scene]:
        paths: dict[str, list[Hex]] = {}
        moved = [event for event in events if isinstance(event, ev.Moved)]
        for event in moved:
            paths.setdefault(event.mech, [event.path[0]]).extend(event.path[1:])
        facings = {event.mech: event.facing for event in moved}
        for frame_number in range(1, move_frame_count + 1) if moved else ():
            for tag, path in paths.items():
                trail = tuple(path[: 1 + round((len(path) - 1) * frame_number / move_frame_count)])
                has_arrived = frame_number == move_frame_count or len(trail) == len(path)
                facing = facings[tag] if has_arrived else trail[-1].get_facing_to(path[len(trail)])
                self._update_mech(tag, hex=trail[-1], facing=facing, trail=trail)
            yield self.create_scene(
                "", MOVE_FRAME_MS * (2 if frame_number == move_frame_count else 1)
            )

    def list_lines_of_fire(self, events: Sequence[ev.Event]) -> tuple[LineOfFire, ...]:
        hits: dict[tuple[str, str], bool] = {}
        for event in events:
            if isinstance(event, ev.WeaponFired | ev.BlowStruck):
                pair = event.mech, event.target
                hits[pair] = hits.get(pair, False) or event.check.passed
        battlefield = self.view.battlefield
        return tuple(
            LineOfFire(
                battlefield[tag].hex, battlefield[target].hex, battlefield[tag].controller, hit
            )
            for (tag, target), hit in hits.items()
        )

    def apply_event(self, event: ev.Event, phase: Phase) -> None:
        match event:
            case Deployed(mechs=tags) | ForceRevealed(mechs=tags):
                arriving = (self._undeployed.pop(tag) for tag in tags if tag in self._undeployed)
                self.view = self.view.replace_state(mechs=(*self.view.state.mechs, *arriving))
            case SmokePlaced(hexes=hexes) | SmokeDrifted(hexes=hexes):
                self.view = self.view.replace_state(smoke=SmokeState(is_placed=True, clouds=hexes))
            case Possessed(mech=tag, side=side):
                for mech in self.view.state.mechs:
                    self._update_mech(mech.tag, controller=side if mech.tag == tag else mech.side)
            case ev.Moved(mech=tag, path=path) if phase is Phase.MOVEMENT:
                self._update_mech(tag, hex=path[-1])
            case ev.Displaced(mech=tag, hex=hex):
                self._update_mech(tag, hex=hex)
            case ev.Fell(mech=tag) | ev.DroppedProne(mech=tag) | ev.StoodUp(mech=tag):
                self._update_mech(tag, prone=not isinstance(event, ev.StoodUp))
            case ev.ShutDown(mech=tag) | ev.Restarted(mech=tag):
                self._update_mech(tag, shut_down=isinstance(event, ev.ShutDown))
            case ev.Destroyed(mech=tag, fate=fate):
                self._update_mech(tag, fate=fate)
                if self._final_hexes[tag] in self.view.board:  # an organizer may have moved it
                    self._update_mech(tag, hex=self._final_hexes[tag])
            case ev.Damaged(mech=tag, location=location):
                mech, face = self.view.battlefield[tag], get_armor_face(location, event.rear)
                armor = {**mech.armor, face: max(0, mech.armor[face] - event.armor)}
                remaining_structure = max(0, mech.structure[location] - event.structure)
                self._update_mech(
                    tag, armor=armor, structure={**mech.structure, location: remaining_structure}
                )


def _create_deployed_mech(mech: Mech, first_move: ev.Moved | None) -> Mech:
    """Return an undamaged copy of `mech` where it deployed.

    No event records that hex, but `first_move` starts there.
    """
    hex, facing = (first_move.path[0], first_move.facing) if first_move else (mech.hex, mech.facing)
    return Mech.from_design(mech.tag, mech.design, mech.side, hex, facing)
