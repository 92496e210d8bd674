"""The Weapon Attack and Physical Attack Phases of a match."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rules.attacks.physical_plan import PhysicalAttack, iter_physical_options, plan_physical
from rules.attacks.physical_resolve import resolve_physicals
from rules.attacks.weapon_plan import Shot, Volley, list_available_clubs, list_poses, plan_volley
from rules.attacks.weapon_resolve import apply_volley_costs, resolve_volleys
from rules.battlefield import Battlefield
from rules.errors import IllegalOrder
from rules.events import WeaponFired
from rules.locations import Location
from rules.mech import Blow, Mech
from scenarios.model.events import AttackReplaced, PhysicalDeclared, VolleyDeclared
from scenarios.model.orders import DeclareFire, DeclarePhysical, Order
from scenarios.model.state import DecisionKind, LineOfFire, Phase
from scenarios.model.view import View
from scenarios.phases.declarations import AttackPhase
lazy from scenarios.engine.match_context import MatchContext


def iter_legal_shots(battlefield: Battlefield, mech: Mech, target: Mech) -> Iterator[Shot]:
    """Yield each legal shot by `mech` at `target`, allowing a torso twist."""
    distance = mech.hex.get_range_to(target.hex)
    for index, mount in enumerate(mech.design.weapons):
        if distance <= mount.weapon.ranges[-1]:
            try:
                plan_volley(battlefield, Volley(mech.tag, (shot := Shot(index, target.tag),)))
            except IllegalOrder:
                continue
            yield shot


def can_twist_into_attack(battlefield: Battlefield, mech: Mech) -> bool:
    """Return whether a torso twist would give `mech` an additional physical attack."""
    untwisted_attacks, *twisted_attack_sets = (
        _collect_physical_attacks(battlefield.replace_mech(pose), pose) for pose in list_poses(mech)
    )
    return any(twisted_attacks - untwisted_attacks for twisted_attacks in twisted_attack_sets)


def _collect_physical_attacks(
    battlefield: Battlefield, mech: Mech
) -> set[tuple[str, Blow, Location | None]]:
    options = iter_physical_options(battlefield, mech)
    return {(swing.target, swing.blow, swing.limb) for _, swings in options for swing in swings}


def preview_volleys(view: View, volleys: Sequence[Volley]) -> Battlefield:
    """Return the battlefield with `volleys` and those already declared committed.

    Twists are made and limbs are marked as used, but no dice are rolled.
    """
    battlefield = view.battlefield
    for volley in (*view.state.volleys, *volleys):
        battlefield = battlefield.replace_mech(
            apply_volley_costs(plan_volley(view.battlefield, volley))
        )
    return battlefield


class WeaponPhase(AttackPhase[Volley]):
    decision_kind = DecisionKind.FIRE

    def get_declarations(self, order: Order) -> tuple[Volley, ...]:
        assert isinstance(order, DeclareFire)
        return order.volleys

    def create_pass(self, tag: str) -> Volley:
        return Volley(tag)

    def is_participant(self, view: View, mech: Mech) -> bool:
        return mech.activity.ram is None

    def has_choice(self, view: View, mech: Mech) -> bool:
        battlefield = view.battlefield
        return not mech.immobile and (
            any(
                any(iter_legal_shots(battlefield, mech, target))
                for target in battlefield.list_targets(mech)
            )
            or bool(list_available_clubs(battlefield, mech))
            or can_twist_into_attack(battlefield, mech)
            # Let it declare its blow now, so that the turn need not wait a third time.
            or (view.config.has_sealed_movement and any(iter_physical_options(battlefield, mech)))
        )

    def check_declarations(self, view: View, declarations: Sequence[Volley]) -> None:
        for volley in declarations:
            plan_volley(view.battlefield, volley)

    def check_order(self, view: View, order: Order) -> None:
        assert isinstance(order, DeclareFire)
        super().check_order(view, order)
        battlefield, attacks = preview_volleys(view, order.volleys), order.then or ()
        if len({attack.mech for attack in attacks}) < len(attacks):
            raise IllegalOrder("Each 'Mech makes one physical attack.")
        for index, attack in enumerate(attacks):
            if not view.can_command(battlefield[attack.mech]):
                raise IllegalOrder(f"{battlefield[attack.mech]} is not yours to command.")
            plan_physical(battlefield, attack, attacks[:index])

    def perform_order(self, game: MatchContext, seat: int, order: Order) -> None:
        assert isinstance(order, DeclareFire)
        view = game.get_view(seat)
        if view.is_sealed:
            turn = 0 if order.then is None else view.state.turn
            game.update_plans(seat, physicals=order.then or (), physicals_turn=turn)
        elif order.then is not None:
            # Each order covers only its own 'Mech, so merge it with the earlier ones.
            no_attack = PhysicalAttack(order.volleys[0].mech)
            attacks = {
                physical.mech: physical
                for physical in (no_attack, *view.plans.physicals, *order.then)
            }
            game.update_plans(
                seat, physicals=tuple(attacks.values()), physicals_turn=view.state.turn
            )
        # Omit `then`: volleys are revealed one phase before physical attacks.
        super().perform_order(game, seat, DeclareFire(order.volleys))

    def record_declaration(self, game: MatchContext, declaration: Volley) -> None:
        game.update_state(volleys=(*game.state.volleys, declaration))
        if not game.get_view().is_sealed:
            plan = plan_volley(game.battlefield, declaration)
            game.emit_event(VolleyDeclared(plan.fill_defaults(declaration)))

    def resolve_attacks(self, game: MatchContext) -> None:
        initial_battlefield, state, event_count = game.battlefield, game.state, len(game.events)
        # A 'Mech that made no declaration may still have a weapon to unjam.
        undeclared_mechs = (
            mech for mech in initial_battlefield.survivors if mech.tag not in state.declared
        )
        volleys = (
            *state.volleys,
            *(Volley(mech.tag) for mech in undeclared_mechs if mech.gear.jammed),
        )
        winners_last = sorted(
            volleys,
            key=lambda volley: initial_battlefield[volley.mech].controller == state.initiative,
        )
        resolve_volleys(game, winners_last)
        hits: dict[tuple[str, str], bool] = {}
        for event in game.events[event_count:]:
            if isinstance(event, WeaponFired):
                pair = event.mech, event.target
                hits[pair] = hits.get(pair, False) or event.check.passed
        lines = tuple(
            LineOfFire(
                initial_battlefield[tag].hex,
                initial_battlefield[target].hex,
                initial_battlefield[tag].controller,
                hit,
            )
            for (tag, target), hit in hits.items()
        )
        game.update_state(lines_of_fire=lines)
        game.enter_phase(Phase.PHYSICAL)


class PhysicalPhase(AttackPhase[PhysicalAttack]):
    decision_kind = DecisionKind.PHYSICAL

    def get_declarations(self, order: Order) -> tuple[PhysicalAttack, ...]:
        assert isinstance(order, DeclarePhysical)
        return order.attacks

    def create_pass(self, tag: str) -> PhysicalAttack:
        return PhysicalAttack(tag)

    def is_participant(self, view: View, mech: Mech) -> bool:
        return any(iter_physical_options(view.battlefield, mech, view.state.physicals))

    def has_choice(self, view: View, mech: Mech) -> bool:
        return True

    def check_declarations(self, view: View, declarations: Sequence[PhysicalAttack]) -> None:
        for index, attack in enumerate(declarations):
            plan_physical(view.battlefield, attack, (*view.state.physicals, *declarations[:index]))

    def record_declaration(self, game: MatchContext, declaration: PhysicalAttack) -> None:
        earlier = game.state.physicals
        declared, declaration = (
            declaration,
            get_legal_or_fallback(game.battlefield, declaration, earlier),
        )
        if declaration != declared:
            game.emit_event(AttackReplaced(declared, declaration))
        game.update_state(physicals=(*earlier, declaration))
        if not game.get_view().is_sealed:
            game.emit_event(PhysicalDeclared(declaration))

    def resolve_attacks(self, game: MatchContext) -> None:
        initial_hexes = [mech.hex for mech in game.battlefield.mechs]
        resolve_physicals(game, game.state.physicals, first_side=1 - game.state.initiative)
        if initial_hexes != [mech.hex for mech in game.battlefield.mechs]:
            game.update_state(lines_of_fire=())  # they would now connect the wrong 'Mechs
        game.enter_phase(Phase.HEAT)


def get_legal_or_fallback(
    battlefield: Battlefield, declared: PhysicalAttack, earlier: Sequence[PhysicalAttack]
) -> PhysicalAttack:
    """Return `declared` if it is legal after `earlier`, otherwise the best kick or punch.

    The fallback prefers the declared target, and is no attack if none is available.
    """
    with suppress(IllegalOrder):
        plan_physical(battlefield, declared, earlier)
        return declared
    mech = battlefield[declared.mech]
    scores = {
        option: (option.target == declared.target, sum(swing.expected_damage for swing in swings))
        for option, swings in iter_physical_options(battlefield, mech, earlier)
        if option.blow in (Blow.KICK, Blow.PUNCH)
        and _is_valid_fallback_target(mech, battlefield[option.target], declared)
    }
    return max(scores, key=scores.__getitem__, default=PhysicalAttack(mech.tag))


def _is_valid_fallback_target(mech: Mech, target: Mech, declared: PhysicalAttack) -> bool:
    """Return whether a fallback attack by `mech` may hit `target`.

    An enemy-controlled 'Mech that was to push its controller's own 'Mech must not kick it instead.
    """
    if target.side != mech.controller:
        return True
    return target.tag == declared.target and target.controller != mech.controller
