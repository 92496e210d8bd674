"""A server's organizer role and recently active organizers."""

from dataclasses import dataclass

from sqlalchemy import delete, select

from db.database import Database
from db.models import Organizer, OrganizerRole

MAX_MENTIONED_USER_COUNT = 3


@dataclass(frozen=True, slots=True)
class OrganizerContacts:
    """The organizer role and the most recently active organizers. Either may be empty."""

    role_ids: tuple[int, ...]
    user_ids: tuple[int, ...]

    @property
    def mentions(self) -> str:
        return " ".join(
            [*(f"<@&{role}>" for role in self.role_ids), *(f"<@{user}>" for user in self.user_ids)]
        )


class Organizers:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def get_role_id(self, guild_id: int) -> int | None:
        async with self._db.read() as session:
            return await session.scalar(select(OrganizerRole.role_id).filter_by(guild_id=guild_id))

    async def set_role(self, guild_id: int, role_id: int | None) -> None:
        async with self._db.write() as session:
            await session.execute(delete(OrganizerRole).filter_by(guild_id=guild_id))
            if role_id:
                session.add(OrganizerRole(guild_id=guild_id, role_id=role_id))

    async def record_activity(self, guild_id: int, user_id: int, now: float) -> None:
        async with self._db.write() as session:
            await session.merge(Organizer(guild_id=guild_id, user_id=user_id, last_seen=now))

    async def remove_organizer(self, guild_id: int, user_id: int) -> None:
        async with self._db.read() as session:
            organizer = await session.get(Organizer, (guild_id, user_id))
        if organizer:
            async with self._db.write() as session:
                await session.execute(
                    delete(Organizer).filter_by(guild_id=guild_id, user_id=user_id)
                )

    async def load_contacts(self, guild_id: int) -> OrganizerContacts:
        query = select(Organizer.user_id).filter_by(guild_id=guild_id)
        query = query.order_by(Organizer.last_seen.desc()).limit(MAX_MENTIONED_USER_COUNT)
        role_id = await self.get_role_id(guild_id)
        async with self._db.read() as session:
            return OrganizerContacts(
                (role_id,) if role_id else (), tuple(await session.scalars(query))
            )
