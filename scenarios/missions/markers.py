"""The markers on the board, indexed so that finding or changing one does not scan the others."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import count

from rules.hexes import Hex
from scenarios.missions.hex_masks import HexMask, HexMaskLayout
from scenarios.model.state import Marker

MAX_MARKERS = 2500  # two floods that each cover four sheets


class MarkerIndex:
    """A mutable collection of markers. It keeps insertion order, which decides event order."""

    def __init__(self, layout: HexMaskLayout, markers: Iterable[Marker] = ()) -> None:
        self._layout, self._serials = layout, count()
        self._markers: dict[int, Marker] = {}  # by serial number, as are the next two
        self._carried: dict[int, Marker] = {}
        self._dropped = defaultdict[str, dict[Hex, list[int]]](dict)
        self._masks = defaultdict[str, HexMask](int)
        self._dropped_counts = Counter[str]()
        self.revision = 0
        for marker in markers:
            self.add_marker(marker)

    def __len__(self) -> int:
        return len(self._markers)

    def to_tuple(self) -> tuple[Marker, ...]:
        return tuple(self._markers.values())

    @property
    def carried(self) -> Collection[Marker]:
        return self._carried.values()

    def get_mask(self, name: str) -> HexMask:
        """Return the mask of the markers `name` that are not carried."""
        return self._masks[name]

    def count_dropped(self, name: str) -> int:
        return self._dropped_counts[name]

    def has_marker(self, name: str, hex: Hex) -> bool:
        """Return whether `hex` has a marker `name` that is not carried."""
        return hex in self._dropped[name]

    def list_hexes(self, name: str, within: HexMask | None = None) -> list[Hex]:
        """Return a hex for each marker `name` that is not carried and is in the mask `within`."""
        dropped = self._dropped[name]
        hexes = dropped if within is None else self._layout.iter_hexes(self._masks[name] & within)
        return [hex for hex in hexes for _ in dropped[hex]]

    def list_markers(self, name: str, hex: Hex | None) -> list[Marker]:
        """Return the markers `name` in `hex` (anywhere if None), and all carried markers."""
        dropped = self._dropped[name]
        groups = dropped.values() if hex is None else [dropped.get(hex, [])]
        serials = [*self._carried, *(serial for group in groups for serial in group)]
        return [self._markers[serial] for serial in sorted(serials)]

    def add_marker(self, marker: Marker) -> None:
        self.revision += 1
        self._markers[serial := next(self._serials)] = marker
        if marker.carrier:
            self._carried[serial] = marker
        else:
            self._dropped[marker.name].setdefault(marker.hex, []).append(serial)
            self._dropped_counts[marker.name] += 1
            self._masks[marker.name] |= self._layout.get_bit(marker.hex)

    def remove_marker(self, marker: Marker) -> None:
        """Remove the earliest marker that equals `marker`."""
        self.revision += 1
        if marker.carrier:
            serial = next(serial for serial, other in self._carried.items() if other == marker)
            del self._carried[serial]
        else:
            dropped = self._dropped[marker.name]
            serial = dropped[marker.hex].pop(0)
            self._dropped_counts[marker.name] -= 1
            if not dropped[marker.hex]:
                del dropped[marker.hex]
                self._masks[marker.name] ^= self._layout.get_bit(marker.hex)
        del self._markers[serial]
