"""Advance a match on the simulated server to a given state, without rendering each step."""

from scenarios.engine import match_engine
from scenarios.engine.default_orders import create_default_order


async def advance_until(server, predicate):
    """Apply default orders directly to the match on `server` until `predicate(state)` is true."""

    def apply_default_orders(match):
        while not predicate(match.state):
            seat = match.get_view().pending_decisions[0].seat
            match = match_engine.apply_order(
                match, seat, create_default_order(match.get_view(seat), "entropy")
            ).match
        return match

    await server.modify_match(apply_default_orders)


async def place_attacker_adjacent(server):
    """Place an Attacker next to the Beast, so that both can make weapon and physical attacks."""
    view = await server.spectator.load_view()
    beast = view.battlefield["B1"]
    attacker = next(mech for mech in view.state.mechs if mech.controller != beast.side)
    adjacent_hex = beast.hex.get_neighbour(beast.facing)
    await server.modify_mechs(
        **{attacker.tag: {"hex": adjacent_hex, "facing": adjacent_hex.get_facing_to(beast.hex)}}
    )
