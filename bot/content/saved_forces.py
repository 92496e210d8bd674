"""Players' saved forces. Every change is persisted immediately."""

import json
from dataclasses import dataclass, field, replace

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from db.database import Database
from db.models.library import ForceRow
from rules.errors import UserError
from scenarios.builder.listings import SavedForce
from scenarios.builder.search import DesignFilter
from scenarios.serialization.codec import dump_canonical_json, parse_data, to_data
from scenarios.serialization.upgrades import FORMAT_VERSION, upgrade_document

MAX_FORCE_COUNT = 25  # the maximum number of options in a select menu
MAX_FORCE_NAME_LENGTH = 40


@dataclass(frozen=True, slots=True)
class ForceEditorState:
    """A saved force and its player's position in the force editor."""

    force: SavedForce
    focus: int = 0  # index of the selected unit
    search: DesignFilter = field(default_factory=DesignFilter)
    page: int = 0  # of the design list
    is_suggested: bool = False  # an unedited suggestion, which another may replace


class ForceLimitError(UserError):
    """The player already has `MAX_FORCE_COUNT` saved forces."""


class SavedForces:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def list_forces(self, user_id: int) -> tuple[SavedForce, ...]:
        """Return the forces of `user_id`, newest first."""
        query = select(ForceRow).filter_by(user_id=user_id).order_by(ForceRow.id.desc())
        async with self._db.read() as session:
            return tuple(_deserialize_state(row).force for row in await session.scalars(query))

    async def load_force(self, user_id: int, force_id: int) -> ForceEditorState:
        async with self._db.read() as session:
            return _deserialize_state(await _get_owned_row(session, user_id, force_id))

    async def add_force(self, user_id: int, force: SavedForce) -> ForceEditorState:
        """Store `force` as a new force. A duplicate name gets a numeric suffix."""
        async with self._db.write() as session:
            names = await _list_names(session, user_id)
            if len(names) >= MAX_FORCE_COUNT:
                raise ForceLimitError(
                    f"You can keep {MAX_FORCE_COUNT} forces. Open one from /force list, "
                    "and delete it."
                )
            force = replace(force, name=_make_unique_name(force.name, names))
            row = ForceRow(user_id=user_id, body=_serialize_state(ForceEditorState(force)))
            session.add(row)
            await session.flush()
        return _deserialize_state(row)

    async def save_force(self, user_id: int, editor_state: ForceEditorState) -> ForceEditorState:
        """Store `editor_state` and return it as stored. A duplicate name gets a numeric suffix."""
        force = editor_state.force
        async with self._db.write() as session:
            row = await _get_owned_row(session, user_id, force.id)
            if force.name != (old_name := _deserialize_state(row).force.name):
                names = await _list_names(session, user_id)
                names.remove(old_name)
                force = replace(force, name=_make_unique_name(force.name, names))
                editor_state = replace(editor_state, force=force)
            row.body = _serialize_state(editor_state)
        return editor_state

    async def delete_force(self, user_id: int, force_id: int) -> None:
        async with self._db.write() as session:
            await session.delete(await _get_owned_row(session, user_id, force_id))


async def _list_names(session: AsyncSession, user_id: int) -> list[str]:
    rows = await session.scalars(select(ForceRow).filter_by(user_id=user_id))
    return [_deserialize_state(row).force.name for row in rows]


def _make_unique_name(name: str, names_in_use: list[str]) -> str:
    used_names, unique_name, number = set(map(str.casefold, names_in_use)), name, 1
    while unique_name.casefold() in used_names:
        suffix = f" ({(number := number + 1)})"
        unique_name = name[: MAX_FORCE_NAME_LENGTH - len(suffix)] + suffix
    return unique_name


async def _get_owned_row(session: AsyncSession, user_id: int, force_id: int) -> ForceRow:
    row = await session.get(ForceRow, force_id)
    if row is None or row.user_id != user_id:
        raise UserError("You have no such force. /force list shows yours.")
    return row


def _serialize_state(editor_state: ForceEditorState) -> str:
    return dump_canonical_json({"format": FORMAT_VERSION, "force_in_hand": to_data(editor_state)})


def _deserialize_state(row: ForceRow) -> ForceEditorState:
    editor_state = parse_data(
        ForceEditorState, upgrade_document(json.loads(row.body))["force_in_hand"]
    )
    return replace(editor_state, force=replace(editor_state.force, id=row.id))
