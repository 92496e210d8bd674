"""The Standard Designs that a server has added."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import partial

from cachetools import LRUCache
from sqlalchemy import delete, insert, select

from bot.background.process import WorkerProcess
from bot.matches.referee import Referee
from db.models.reserves import AddedDesign
from rules.design import Design
from rules.equipment.levels import Level
from rules.errors import InvalidDataError, UserError
from rules.files.design_names import get_built_in_keys, make_design_key
from rules.files.zips import is_zip
from scenarios.definition.match_config import MatchConfig
from scenarios.files.design_uploads import CheckedDesign, check_design_upload
from scenarios.serialization import storage

MAX_ADDED_DESIGN_COUNT = 1000
MAX_CACHED_DESIGN_COUNT = 2000  # across all guilds
_LOAD_BATCH_SIZE = 10


class AddedDesigns:
    def __init__(self, referee: Referee) -> None:
        self._db = referee.db
        # Count one extra per guild, so that guilds with no designs are evicted too.
        self._cache: LRUCache[int, Mapping[str, Design]] = LRUCache(
            MAX_CACHED_DESIGN_COUNT, getsizeof=lambda designs: 1 + len(designs)
        )
        self._write_lock, self._zip_lock = asyncio.Lock(), asyncio.Lock()
        # A dedicated process: a large zip would block pairings and the computer player.
        self._process = WorkerProcess()

    async def get_designs(self, guild_id: int) -> Mapping[str, Design]:
        """Return the designs added to `guild_id`, by name."""
        if guild_id not in self._cache:
            async with self._write_lock:
                if guild_id not in self._cache:
                    self._cache[guild_id] = await self._load_designs(guild_id)
        return self._cache[guild_id]

    async def _load_designs(self, guild_id: int) -> dict[str, Design]:
        query = select(AddedDesign.body).filter_by(guild_id=guild_id).order_by(AddedDesign.name)
        async with self._db.read() as session:
            bodies = list(await session.scalars(query))
        designs = {}
        for count, body in enumerate(bodies, 1):
            design = storage.load_design(body)
            storage.get_document(design)  # precompute outside the match-opening transaction
            designs[design.name] = design
            if count % _LOAD_BATCH_SIZE == 0:
                await asyncio.sleep(0)
        return designs

    async def add_to_config(self, guild_id: int, config: MatchConfig) -> MatchConfig:
        """Return `config` with the designs of `guild_id`, except those whose name it
        already has.
        """
        added = await self.get_designs(guild_id)
        new_designs = {name: design for name, design in added.items() if name not in config.designs}
        return replace(config, designs={**config.designs, **new_designs}) if new_designs else config

    async def parse_upload(self, filename: str, data: bytes) -> list[CheckedDesign]:
        """Parse the design file or zip `data` off the event loop.

        Raise `InvalidDataError` if a zip as a whole is unreadable.
        """
        if not is_zip(filename):
            return await asyncio.to_thread(check_design_upload, filename, data, Level.STANDARD)
        async with self._zip_lock:
            try:
                return await self._process.run(
                    partial(check_design_upload, filename, data, Level.STANDARD)
                )
            except BrokenExecutor:
                raise InvalidDataError(
                    "I could not finish reading the zip. Try a smaller one."
                ) from None
            finally:
                self._process.terminate()

    async def add_designs(
        self, guild_id: int, checked_designs: Sequence[CheckedDesign]
    ) -> list[CheckedDesign]:
        """Store those of `checked_designs` whose names are unused, and return the updated results.

        Raise `UserError` if the guild would exceed `MAX_ADDED_DESIGN_COUNT`.
        """
        conflicts = dict.fromkeys(get_built_in_keys(), "is a built-in Standard Design")
        async with self._write_lock, self._db.write() as session:
            existing_names = list(
                await session.scalars(select(AddedDesign.name).filter_by(guild_id=guild_id))
            )
            conflicts |= dict.fromkeys(
                map(make_design_key, existing_names), "was added before; remove it to replace it"
            )
            results = [_reject_if_duplicate(checked, conflicts) for checked in checked_designs]
            # MegaMek's full zip exceeds the limit, but its Introductory designs do not.
            if (
                len(existing_names) + sum(checked.design is not None for checked in results)
                > MAX_ADDED_DESIGN_COUNT
            ):
                introductory_only = list(map(_reject_unless_introductory, results))
                if any(checked.design for checked in introductory_only):
                    results = introductory_only
            rows = [
                {"name": checked.design.name, "body": checked.design.body}
                for checked in results
                if checked.design
            ]
            if len(existing_names) + len(rows) > MAX_ADDED_DESIGN_COUNT:
                raise UserError(
                    f"That would make {len(existing_names) + len(rows):,} added designs, and "
                    "the limit is "
                    f"{MAX_ADDED_DESIGN_COUNT:,}. None were added."
                )
            if rows:
                self._cache.pop(guild_id, None)
                await session.execute(insert(AddedDesign).values(guild_id=guild_id), rows)
        return results

    async def remove_designs(self, guild_id: int, name: str | None) -> None:
        """Delete the design `name`, or all designs if it is None. Open matches retain theirs."""
        query = delete(AddedDesign).filter_by(guild_id=guild_id)
        async with self._write_lock, self._db.write() as session:
            self._cache.pop(guild_id, None)
            await session.execute(query if name is None else query.filter_by(name=name))

    def close(self) -> None:
        self._process.terminate()


def _reject_unless_introductory(checked: CheckedDesign) -> CheckedDesign:
    if checked.design is None or checked.design.level is Level.INTRODUCTORY:
        return checked
    reason = (
        f"{checked.design.name} needs the Standard rules, and with all such designs the server "
        f"would exceed its limit of {MAX_ADDED_DESIGN_COUNT:,}. Send fewer."
    )
    return CheckedDesign(checked.file, reason=reason)


def _reject_if_duplicate(checked: CheckedDesign, conflicts: dict[str, str]) -> CheckedDesign:
    if checked.design is None:
        return checked
    name, key = checked.design.name, make_design_key(checked.design.name)
    if key in conflicts:
        return CheckedDesign(checked.file, reason=f"{name} {conflicts[key]}.")
    conflicts[key] = f"is also in {checked.file}"
    return checked
