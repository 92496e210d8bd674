"""Database maintenance commands. Imports are deferred so that `--help` is fast."""

import asyncio
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

lazy from sqlalchemy.exc import DBAPIError

from db.files import DatabaseError, ensure_writable_path, translate_errors
lazy from bot.hosting.removals import remove_data, repeat_removals
lazy from bot.settings import load_settings
lazy from db import backups, lock, removal_log
lazy from db.backups import create_backup
lazy from db.database import Database
lazy from db.lock import lock_exclusively
lazy from db.removal_log import SubjectKind

_RESTORE_NOTICE = """\
Every order, result and setting since the backup is gone, and so is any match begun since.
Posts that were owed then may be posted again. Each live match is told, and gets a new seed for
its dice. Nobody loses time."""
_REMOVAL_WARNINGS = {
    "user": "Their live matches are conceded, and their results stay under an alias.",
    "server": "Its matches, tournaments, Reserves and uploads are deleted. Remove the bot from "
    "that server first.",
}


def add_commands(commands: _SubParsersAction[ArgumentParser]) -> None:
    help_text = "copy the database, while the bot runs or not"
    backup = commands.add_parser("backup", help=help_text, description=f"{help_text.capitalize()}.")
    target_help = "a new file, or a folder (default: backups, beside the database)"
    backup.add_argument("target", nargs="?", type=Path, metavar="TO", help=target_help)
    backup.set_defaults(run=_run_backup)

    help_text = "put a backup in the database's place, while the bot runs or not"
    restore = commands.add_parser(
        "restore", help=help_text, description=f"{help_text.capitalize()}."
    )
    restore.add_argument("backup", type=Path, metavar="BACKUP")
    restore.set_defaults(run=_run_restore)

    help_text = "remove a person's or a server's data, while the bot runs or not"
    forget = commands.add_parser("forget", help=help_text, description=f"{help_text.capitalize()}.")
    forget.add_argument("what", choices=("user", "server"))
    forget.add_argument(
        "id", type=_parse_discord_id, metavar="ID", help="from Copy User or Server ID"
    )
    forget.add_argument("--yes", action="store_true", help="do not ask first")
    forget.set_defaults(run=_run_forget)


def _parse_discord_id(text: str) -> int:
    if not (text.isdecimal() and 1 << 22 <= int(text) < 1 << 63):
        raise ArgumentTypeError("a Discord id is a number of about 18 digits")
    return int(text)


def _get_database_path() -> Path:
    return load_settings().database


def _run_backup(args: Namespace) -> int:
    print(create_backup(_get_database_path(), args.target))
    return 0


def _run_restore(args: Namespace) -> int:
    database = _get_database_path()
    with translate_errors(f"Cannot use the database {database}"):
        ensure_writable_path(database)
    with (
        backups.prepare_restore(args.backup, database) as copy_path,
        lock.lock_exclusively(database) as is_bot_running,
    ):
        replaced_path = backups.replace_database(copy_path, database)
        removal_count = 0
        with translate_errors(
            f"Restored {database}, but cannot repeat removals until the bot starts"
        ):
            if removal_log.get_log_path(database).exists():
                removal_count = asyncio.run(_repeat_removals(database))
    print(
        f"Restored {database} from "
        f"{args.backup}.{' The bot is going on with it.' if is_bot_running else ''}"
    )
    if replaced_path:
        print(f"What it replaced is kept as {replaced_path}.")
    print(f"Data removals since the backup that were repeated: {removal_count}.")
    print(_RESTORE_NOTICE)
    return 0


def _run_forget(args: Namespace) -> int:
    database, subject = _get_database_path(), f"{args.what} {args.id}"
    if not database.is_file():
        raise DatabaseError(f"There is no database at {database}.")
    if not (
        args.yes
        or _ask_confirmation(
            f"Remove the data of {subject} for good? {_REMOVAL_WARNINGS[args.what]}"
        )
    ):
        print("Nothing has changed. To go ahead, answer yes or add --yes.")
        return 1
    with lock_exclusively(database), translate_errors(f"Cannot finish removing {subject}"):
        had_data = asyncio.run(_erase_subject(database, args.what, args.id))
    print(
        f"Removed {subject}. Backups still hold it."
        if had_data
        else f"Nothing is kept of {subject}."
    )
    return 0


def _ask_confirmation(question: str) -> bool:
    with suppress(EOFError):
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    return False


async def _erase_subject(path: Path, kind: SubjectKind, discord_id: int) -> bool:
    async with _open_database(path) as db:
        await repeat_removals(db)  # otherwise the new entry would mark earlier ones as applied
        had_data = await remove_data(db, kind, discord_id)
        if not await db.vacuum_database():
            raise OSError("another program is reading the database. Close it, and try again")
        return had_data


async def _repeat_removals(path: Path) -> int:
    async with _open_database(path) as db:
        return await repeat_removals(db)


@asynccontextmanager
async def _open_database(path: Path) -> AsyncIterator[Database]:
    db = Database(path)
    try:
        await db.migrate_schema()
        yield db
    except DBAPIError as error:
        raise error.orig or error from None
    finally:
        await db.close()
