"""Upload and management of a server's maps and scenarios, parsed in a worker process."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from functools import partial

from bot.background.process import WorkerProcess
from bot.content.catalogue import Catalogue
from bot.reserves import AddedDesigns
from readmodels.escaping import escape_markdown_line
from rules.errors import UserError
from rules.files.board import FallbackTerrain
from rules.files.designs import get_extension
from rules.files.text import decode_text
from rules.formatting import format_list
from rules.notation import normalize_name
from scenarios.definition.scenario import MAX_NAME_LENGTH
from scenarios.definition.victory import RangeCondition
from scenarios.files.library import (
    load_built_in_scenarios,
    load_built_in_sheets,
    read_built_in_text,
)
from scenarios.files.uploads import KnownFiles, PackedUpload, UploadKind, pack_map, pack_scenario
from scenarios.files.writer import remap_scenario, write_scenario


@dataclass(frozen=True, slots=True)
class UploadResult:
    key: str
    packed: PackedUpload
    replaced: bool


@dataclass(frozen=True)
class UploadStore:
    """One server's uploads. An invalid file raises `InvalidDataError` and is not stored."""

    guild_id: int
    catalogue: Catalogue
    added_designs: AddedDesigns
    process: WorkerProcess

    async def upload_file(
        self, filename: str, data: bytes, name: str | None, fallback_terrain: FallbackTerrain | None
    ) -> UploadResult:
        if get_extension(filename) == ".toml":
            return await self._pack_and_store(
                partial(pack_scenario, data, name, await self._load_known_files(decode_text(data)))
            )
        return await self._pack_and_store(partial(pack_map, filename, data, name, fallback_terrain))

    async def remap_scenario(
        self, key: str, map_keys: Sequence[str], name: str | None, victory_range: int | None
    ) -> UploadResult:
        config = await self.catalogue.load_config(self.guild_id, key)
        if victory_range and not any(
            isinstance(condition, RangeCondition) for condition in config.scenario.victory
        ):
            raise UserError("That scenario is not won by range, so leave `range` out.")
        names = await self.catalogue.list_all_maps(self.guild_id)
        maps = [key if key in load_built_in_sheets() else names[key] for key in map_keys]
        name = name or await self._generate_unique_name(config.scenario.name, names[map_keys[0]])
        known_files = await self._load_known_files(
            json.dumps([*maps, *config.designs], ensure_ascii=False)
        )
        return await self._pack_and_store(
            partial(
                remap_scenario,
                config.scenario,
                config.board,
                maps,
                known_files,
                name,
                victory_range,
            )
        )

    async def _generate_unique_name(self, scenario_name: str, map_name: str) -> str:
        """Return an unused scenario name, so that a generated name replaces no scenario."""
        used_names = set(
            map(normalize_name, (await self.catalogue.list_scenarios(self.guild_id)).values())
        )
        name, number = f"{scenario_name[:26].strip()} on {map_name}"[:MAX_NAME_LENGTH].strip(), 1
        stem = name[: MAX_NAME_LENGTH - 5]
        while normalize_name(name) in used_names:
            name = f"{stem} ({(number := number + 1)})"
        return name

    async def _load_known_files(self, text: str) -> KnownFiles:
        """Return the server's maps and designs, plus the library files quoted in `text`."""
        maps = await self.catalogue.load_packed_maps(self.guild_id)
        guild_files = KnownFiles(maps, dict(await self.added_designs.get_designs(self.guild_id)))
        return guild_files.merge_over(await self.catalogue.library.load_referenced_files(text))

    async def _pack_and_store(self, pack: Callable[[], PackedUpload]) -> UploadResult:
        try:
            packed = await self.process.run(pack)
        except BrokenExecutor:
            raise UserError("I was cut short, and have stored nothing. Try again.") from None
        key, replaced = await self.catalogue.add_upload(self.guild_id, packed)
        return UploadResult(key, packed, replaced)

    async def export_scenario(self, key: str) -> str:
        if key in load_built_in_scenarios():
            return read_built_in_text(key)  # with its comments
        return write_scenario((await self.catalogue.load_config(self.guild_id, key)).scenario)

    async def list_scenarios_using_map(self, map_name: str) -> list[str]:
        """Return the names of the server's scenarios that use `map_name`."""
        scenario_names = []
        for key, name in (
            await self.catalogue.list_uploads(self.guild_id, UploadKind.SCENARIO)
        ).items():
            scenario = (await self.catalogue.load_config(self.guild_id, key)).scenario
            if any(
                normalize_name(placement.sheet) == normalize_name(map_name)
                for placement in scenario.board
            ):
                scenario_names.append(name)
        return scenario_names

    async def remove_upload(self, key: str) -> None:
        """Remove the upload `key`. Raise `UserError` if it is a map that a scenario uses.

        Without its map, an exported scenario could not be uploaded again.
        """
        maps = await self.catalogue.list_uploads(self.guild_id, UploadKind.MAP)
        if key in maps and (scenario_names := await self.list_scenarios_using_map(maps[key])):
            raise UserError(
                "That map is in use. First remove "
                f"{format_list(map(escape_markdown_line, scenario_names))}."
            )
        await self.catalogue.remove_upload(self.guild_id, key)
