"""An immutable board with its 'Mechs, and queries on it."""

from dataclasses import dataclass, replace

from rules.board import Board
from rules.errors import IllegalOrder
from rules.hexes import Hex
from rules.mech import Mech


@dataclass(frozen=True, slots=True)
class SightBlock:
    """Scenario terrain, such as smoke, that blocks sight up to `height` above its hex."""

    hex: Hex
    height: int


@dataclass(frozen=True, slots=True)
class Battlefield:
    board: Board
    mechs: tuple[Mech, ...] = ()  # includes wrecks
    sight_blocks: tuple[SightBlock, ...] = ()
    limbs: tuple[Hex, ...] = ()  # hexes with severed limbs, usable as clubs
    is_plotted: bool = False  # moves are being plotted, so the move order is unknown

    def __getitem__(self, tag: str) -> Mech:
        for mech in self.mechs:
            if mech.tag == tag:
                return mech
        tags = ", ".join(mech.tag for mech in self.mechs if not mech.destroyed)
        raise IllegalOrder(f"There is no such 'Mech. On the board: {tags or 'none yet'}.")

    def replace_mech(self, updated_mech: Mech) -> Battlefield:
        mechs = tuple(updated_mech if mech.tag == updated_mech.tag else mech for mech in self.mechs)
        return replace(self, mechs=mechs)

    @property
    def survivors(self) -> list[Mech]:
        return [mech for mech in self.mechs if not mech.destroyed]

    def get_occupant(self, hex: Hex, excluded_tag: str = "") -> Mech | None:
        """Return the 'Mech in `hex`, ignoring `excluded_tag`, wrecks and airborne 'Mechs."""
        for mech in self.mechs:
            if (
                mech.hex == hex
                and mech.tag != excluded_tag
                and not (mech.destroyed or mech.airborne)
            ):
                return mech
        return None

    def list_targets(self, attacker: Mech) -> list[Mech]:
        return [mech for mech in self.mechs if attacker.may_attack(mech)]

    def list_enemies(self, mech: Mech) -> list[Mech]:
        """Return the survivors whose controller differs from that of `mech`."""
        return [other for other in self.survivors if other.controller != mech.controller]

    def get_floor_level(self, mech: Mech) -> int:
        if mech.airborne and (ram := mech.activity.ram):
            return max(self.board[mech.hex].level, self.board[ram.target_hex].level) + 1
        return self.board[mech.hex].floor

    def get_top_level(self, mech: Mech) -> int:
        return self.get_floor_level(mech) + (1 if mech.prone else 2)

    def get_depth(self, mech: Mech) -> int:
        return 0 if mech.airborne else self.board[mech.hex].depth

    def is_submerged(self, mech: Mech) -> bool:
        return self.get_depth(mech) >= (1 if mech.prone else 2)

    def is_wading(self, mech: Mech) -> bool:
        """Return whether `mech` stands in depth 1 water, with only its legs submerged."""
        return self.get_depth(mech) == 1 and not mech.prone
