"""Database storage of the host library, and its lazily built in-memory index."""

import asyncio
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache

from sqlalchemy import delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.library.reading import LibraryContents
from db.database import Database
from db.models.library import LibraryDesign, LibraryMap, LibraryNameChange, LibrarySource
from render.forces import add_designs_to_list
from rules.design import Design
from rules.equipment.levels import Level
from rules.files.design_names import get_built_in_keys, make_design_key
from rules.files.design_toml import load_built_in_designs
from rules.notation import normalize_name
from scenarios.builder.listings import DesignList, Listing
from scenarios.files.uploads import KnownFiles
from scenarios.serialization.storage import load_design

_SELECT_SOURCE_IDS = select(LibrarySource.id).order_by(LibrarySource.id)
_LISTING_COLUMNS = [
    getattr(LibraryDesign, column.name) for column in fields(Listing) if column.name != "key"
]
_QUOTED_STRING_PATTERN = re.compile(r""""((?:[^"\\\n]|\\.){1,100})"|'([^'\n]{1,100})'""")
_YIELD_INTERVAL_ROWS = 250


@dataclass(frozen=True)
class LibraryIndex:
    source_ids: tuple[int, ...] = ()
    designs: DesignList = field(default_factory=DesignList)
    map_names: Mapping[str, str] = field(default_factory=dict)  # by key
    standard_map_keys: tuple[str, ...] = ()


class HostLibrary:
    """The host's designs and maps. On a name conflict, the earliest source takes precedence."""

    def __init__(self, db: Database) -> None:
        self._db, self._index, self._index_lock = db, LibraryIndex(), asyncio.Lock()

    async def get_index(self) -> LibraryIndex:
        source_ids = tuple(source for (source,) in self._db.query_sync(_SELECT_SOURCE_IDS))
        async with self._index_lock:
            if source_ids != self._index.source_ids:
                self._index = await self._build_index(source_ids)
        return self._index

    async def get_designs(self) -> DesignList:
        return (await self.get_index()).designs

    async def _build_index(self, source_ids: tuple[int, ...]) -> LibraryIndex:
        listings: dict[str, Listing] = {}
        bodies: dict[str, bytes] = {}
        maps: dict[str, tuple[str, bool]] = {}
        design_query = select(*_LISTING_COLUMNS, LibraryDesign.body).order_by(
            LibraryDesign.source_id
        )
        map_query = select(LibraryMap.key, LibraryMap.name, LibraryMap.is_standard)
        name_change_query = select(LibraryNameChange.old_key, LibraryNameChange.new_name)
        async with self._db.read() as session:
            rows = await session.execute(
                name_change_query.order_by(LibraryNameChange.source_id.desc())
            )
            name_changes = {row.old_key: row.new_name for row in rows}
            for row_index, (name, *columns, body) in enumerate(await session.execute(design_query)):
                key = make_design_key(name)
                # A design may have been stored before it was built in, or under an alias.
                if key not in listings and key not in get_built_in_keys():
                    listings[key], bodies[name] = (
                        Listing(name, normalize_name(name), *columns),
                        body,
                    )
                if row_index % _YIELD_INTERVAL_ROWS == 0:
                    await asyncio.sleep(0)
            for key, name, is_standard in await session.execute(
                map_query.order_by(LibraryMap.source_id)
            ):
                maps.setdefault(key, (name, is_standard))
        sorted_listings = sorted(
            listings.values(), key=lambda listing: (listing.tons, listing.name)
        )
        return LibraryIndex(
            source_ids,
            DesignList(
                {listing.name: listing for listing in sorted_listings},
                lambda name: _unpack_design(bodies[name]),
                name_changes,
            ),
            {key: name for key, (name, _) in sorted(maps.items())},
            tuple(key for key, (_, is_standard) in maps.items() if is_standard),
        )

    async def load_packed_map(self, key: str) -> bytes | None:
        query = select(LibraryMap.body).filter_by(key=key).order_by(LibraryMap.source_id)
        async with self._db.read() as session:
            return await session.scalar(query.limit(1))

    async def load_referenced_files(self, text: str) -> KnownFiles:
        """Load only the maps and designs whose names are quoted in the scenario `text`."""
        index = await self.get_index()
        if not index.source_ids:
            return KnownFiles({}, {})
        quoted_strings = await asyncio.to_thread(_extract_quoted_strings, text)
        names = await asyncio.to_thread(lambda: set(map(normalize_name, quoted_strings)))
        maps = {
            name: await self.load_packed_map(key)
            for key, name in index.map_names.items()
            if key in names
        }
        return KnownFiles(
            {name: body for name, body in maps.items() if body},
            *await asyncio.to_thread(_load_named_designs, index.designs, quoted_strings),
        )

    async def list_sources(self) -> list[tuple[int, str, int, int]]:
        """Return `(id, path, design count, map count)` for each source."""
        counts = (
            select(func.count()).where(model.source_id == LibrarySource.id).scalar_subquery()
            for model in (LibraryDesign, LibraryMap)
        )
        query = select(LibrarySource.id, LibrarySource.path, *counts).order_by(LibrarySource.id)
        async with self._db.read() as session:
            return [(row[0], row[1], row[2], row[3]) for row in await session.execute(query)]

    async def add_source(self, path: str, contents: LibraryContents) -> None:
        """Store `contents` as the source `path`, replacing any earlier import of that path."""
        async with self._db.write() as session:
            await _delete_source(session, path)
            session.add(source := LibrarySource(path=path))
            await session.flush()
            name_changes = [
                {"old_key": old_key, "new_name": new_name}
                for old_key, new_name in contents.name_changes.items()
            ]
            for model, rows in (
                (LibraryDesign, list(contents.designs.values())),
                (LibraryMap, list(contents.maps.values())),
                (LibraryNameChange, name_changes),
            ):
                if rows:
                    await session.execute(insert(model).values(source_id=source.id), rows)

    async def remove_source(self, path: str) -> None:
        async with self._db.write() as session:
            await _delete_source(session, path)


@lru_cache(maxsize=32)
def _unpack_design(body: bytes) -> Design:
    return load_design(zlib.decompress(body).decode())


def _extract_quoted_strings(text: str) -> set[str]:
    strings = {double or single for double, single in _QUOTED_STRING_PATTERN.findall(text)}
    return {string.replace('\\"', '"') for string in strings}


def _load_named_designs(
    library: DesignList, names: set[str]
) -> tuple[dict[str, Design], dict[str, str]]:
    """Return the designs that `names` resolve to, and the resolved name for each design key."""
    known_designs = add_designs_to_list(load_built_in_designs(Level.STANDARD), library)
    resolved = {
        make_design_key(name): listing.name
        for name in names
        if (listing := known_designs.find_listing(name))
    }
    stored = library.listings.keys() & resolved.values()
    return {name: library.load(name) for name in sorted(stored)}, resolved


async def _delete_source(session: AsyncSession, path: str) -> None:
    source = select(LibrarySource.id).filter_by(path=path)
    for model in (LibraryDesign, LibraryMap, LibraryNameChange):
        await session.execute(delete(model).where(model.source_id.in_(source)))
    await session.execute(delete(LibrarySource).filter_by(path=path))
