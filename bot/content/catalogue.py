"""The scenarios and maps that are available to a server."""

import asyncio
import logging
from hashlib import sha256

from cachetools import LRUCache
from sqlalchemy import delete, func, select, union
from sqlalchemy.ext.asyncio import AsyncSession

from bot.library.store import HostLibrary
from db.database import Database
from db.models import Challenge, MatchRow, Round
from db.models.uploads import Upload
from rules.board import Sheet
from rules.errors import UserError
from rules.files.text import MEGABYTE
from rules.notation import normalize_name
from scenarios.definition.match_config import MatchConfig
from scenarios.files.library import load_built_in_scenarios, load_built_in_sheets
from scenarios.files.uploads import PackedUpload, UploadKind, unpack_config, unpack_sheet

log = logging.getLogger(__name__)

MAX_UPLOAD_COUNTS = {UploadKind.MAP: 100, UploadKind.SCENARIO: 50}
MAX_GUILD_UPLOAD_BYTES = 10 * MEGABYTE  # compressed
MAX_CACHED_CONFIG_COUNT = 8
LIBRARY_KEY_PREFIX = "library-"


class Catalogue:
    def __init__(self, db: Database) -> None:
        self._db, self.library = db, HostLibrary(db)
        self._config_cache: LRUCache[tuple[int, str], MatchConfig] = LRUCache(
            MAX_CACHED_CONFIG_COUNT
        )

    async def list_scenarios(self, guild_id: int) -> dict[str, str]:
        """Return the names, by key, of the scenarios available for a new match."""
        built_in = {key: config.scenario.name for key, config in load_built_in_scenarios().items()}
        return _merge_listings(built_in, await self.list_uploads(guild_id, UploadKind.SCENARIO))

    async def list_maps(self, guild_id: int) -> dict[str, str]:
        built_in = {key: sheet.name for key, sheet in load_built_in_sheets().items()}
        return _merge_listings(built_in, await self.list_uploads(guild_id, UploadKind.MAP))

    async def list_all_maps(self, guild_id: int) -> dict[str, str]:
        """Return map names by key, including the host library's, which may be thousands."""
        guild_maps = await self.list_maps(guild_id)
        used_names, library_maps = (
            set(map(normalize_name, guild_maps.values())),
            (await self.library.get_index()).map_names,
        )
        return guild_maps | {
            LIBRARY_KEY_PREFIX + key: name
            for key, name in library_maps.items()
            if key not in used_names
        }

    async def list_random_map_keys(self, guild_id: int) -> list[str]:
        """Return the keys of the candidate maps for a random draw.

        An upload's size is unknown until it is loaded, so the caller must check it.
        """
        standard_keys = (await self.library.get_index()).standard_map_keys
        return [
            *await self.list_maps(guild_id),
            *(LIBRARY_KEY_PREFIX + key for key in standard_keys),
        ]

    async def list_uploads(self, guild_id: int, kind: UploadKind) -> dict[str, str]:
        async with self._db.read() as session:
            return {
                upload.key: upload.name
                for upload in await _list_active_uploads(session, guild_id, kind)
            }

    async def load_config(self, guild_id: int, key: str) -> MatchConfig:
        """Return the configuration for `key`. It is immutable, and loads even if retired."""
        if built_in := load_built_in_scenarios().get(key):
            return built_in
        config = self._config_cache.get((guild_id, key)) or await asyncio.to_thread(
            unpack_config, await self._load_body(guild_id, key, UploadKind.SCENARIO)
        )
        self._config_cache[guild_id, key] = config
        return config

    async def load_sheet(self, guild_id: int, key: str) -> Sheet:
        if key.startswith(LIBRARY_KEY_PREFIX):
            if (
                body := await self.library.load_packed_map(key.removeprefix(LIBRARY_KEY_PREFIX))
            ) is None:
                raise UserError("That map is no longer in the host's library.")
            return await asyncio.to_thread(unpack_sheet, body)
        return load_built_in_sheets().get(key) or await asyncio.to_thread(
            unpack_sheet, await self._load_body(guild_id, key, UploadKind.MAP)
        )

    async def _load_body(self, guild_id: int, key: str, kind: UploadKind) -> bytes:
        query = select(Upload.body).filter_by(guild_id=guild_id, key=key, kind=kind)
        async with self._db.read() as session:
            body = await session.scalar(query)
        if body is None:
            raise UserError(f"That {kind} is not on this server. /scenario list shows what is.")
        if key != _compute_upload_key(body):
            log.warning("The %s %s does not match its hash: the database is damaged.", kind, key)
            raise UserError(f"My copy of that {kind} is damaged. An organizer can upload it again.")
        return body

    async def load_packed_maps(self, guild_id: int) -> dict[str, bytes]:
        """Return the stored bytes of each uploaded map by name, omitting corrupt ones."""
        query = select(Upload.name, Upload.key, Upload.body)
        async with self._db.read() as session:
            rows = await session.execute(query.filter_by(guild_id=guild_id, kind=UploadKind.MAP))
        return {name: body for name, key, body in rows if key == _compute_upload_key(body)}

    async def add_upload(self, guild_id: int, packed: PackedUpload) -> tuple[str, bool]:
        """Store `packed`. Return its key, and whether it replaced an upload of that name."""
        key = _compute_upload_key(packed.body)
        async with self._db.write() as session:
            active_uploads = await _list_active_uploads(session, guild_id, packed.kind)
            same_name_uploads = [
                upload
                for upload in active_uploads
                if normalize_name(upload.name) == normalize_name(packed.name)
            ]
            if len(active_uploads) - len(same_name_uploads) >= MAX_UPLOAD_COUNTS[packed.kind]:
                raise _create_quota_error(f"{MAX_UPLOAD_COUNTS[packed.kind]} {packed.kind}s")
            for old_upload in same_name_uploads:
                await _retire_upload(session, old_upload)
            columns = {"kind": packed.kind, "name": packed.name, "body": packed.body}
            await session.merge(Upload(guild_id=guild_id, key=key, retired=False, **columns))
            await _enforce_storage_quota(session, guild_id)
        return key, bool(same_name_uploads)

    async def remove_upload(self, guild_id: int, key: str) -> None:
        async with self._db.write() as session:
            if upload := await session.get(Upload, (guild_id, key)):
                await _retire_upload(session, upload)


def _compute_upload_key(body: bytes) -> str:
    return f"own-{sha256(body).hexdigest()[:16]}"


def _merge_listings(built_in: dict[str, str], uploaded: dict[str, str]) -> dict[str, str]:
    """Merge two key-to-name maps. An `uploaded` name hides an equal `built_in` name."""
    used_names = set(map(normalize_name, uploaded.values()))
    return {
        key: name for key, name in built_in.items() if normalize_name(name) not in used_names
    } | uploaded


async def _list_active_uploads(
    session: AsyncSession, guild_id: int, kind: UploadKind
) -> list[Upload]:
    query = select(Upload).filter_by(guild_id=guild_id, kind=kind, retired=False)
    return sorted(await session.scalars(query), key=lambda upload: upload.name.casefold())


async def _retire_upload(session: AsyncSession, upload: Upload) -> None:
    """Mark `upload` as retired, or delete it if it is a map: scenarios embed their maps."""
    if upload.kind == UploadKind.MAP:
        await session.delete(upload)
    else:
        upload.retired = True
    await session.flush()


async def _enforce_storage_quota(session: AsyncSession, guild_id: int) -> None:
    """Delete unreferenced retired scenarios if `guild_id` exceeds its storage quota.

    Raise `UserError` if it still exceeds `MAX_GUILD_UPLOAD_BYTES`.
    """
    in_guild = Upload.guild_id == guild_id
    over_quota_query = select(func.sum(func.length(Upload.body)) > MAX_GUILD_UPLOAD_BYTES).where(
        in_guild
    )
    if await session.scalar(over_quota_query):
        models = (Round, Challenge, MatchRow)
        referenced_keys = union(
            *(
                select(model.__table__.c.scenario).where(model.guild_id == guild_id)
                for model in models
            )
        )
        await session.execute(
            delete(Upload).where(in_guild, Upload.retired, Upload.key.not_in(referenced_keys))
        )
        if await session.scalar(over_quota_query):
            raise _create_quota_error(
                f"{MAX_GUILD_UPLOAD_BYTES / MEGABYTE:g} MB of maps and scenarios"
            )


def _create_quota_error(limit: str) -> UserError:
    return UserError(f"A server can keep {limit}. Make room with /scenario remove.")
