"""`batchall library`. Imports are deferred so that `--help` is fast."""

import asyncio
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, nullcontext
from pathlib import Path

lazy from sqlalchemy.exc import DBAPIError
lazy from tqdm import tqdm

from db.files import ensure_writable_path, translate_errors
from rules.errors import InvalidDataError
from rules.files.board import FALLBACK_TERRAINS
lazy from bot.library.reading import find_files, read_files
lazy from bot.library.store import HostLibrary
lazy from bot.settings import load_settings
lazy from db.database import Database
lazy from db.lock import lock_exclusively
lazy from render.text import format_count
lazy from rules.files.zips import is_zip

MAX_CAUSE_COUNT = 8


def add_commands(commands: _SubParsersAction[ArgumentParser]) -> None:
    help_text = "offer your MegaMek designs and maps to every server, while the bot runs or not"
    library = commands.add_parser("library", help=help_text, description=f"O{help_text[1:]}.")
    actions = library.add_subparsers(title="actions", metavar="ACTION", required=True)
    add = actions.add_parser("add", help="read a MegaMek installation, a folder or a zip")
    add.add_argument("path", type=Path, metavar="PATH")
    add.add_argument(
        "--other-terrain",
        choices=list(FALLBACK_TERRAINS),
        help="take maps with buildings, swamp and the like too, and play those hexes as this",
    )
    add.add_argument("--verbose", action="store_true", help="name every file that is left out")
    add.set_defaults(run=_run_add)
    actions.add_parser("list", help="show what has been added").set_defaults(run=_run_list)
    remove = actions.add_parser("remove", help="take out what one `add` put in")
    remove.add_argument("which", metavar="PATH", help="or its number in the list")
    remove.set_defaults(run=_run_remove)


def run_with_library[T](
    operation: Callable[[HostLibrary], Awaitable[T]], default: T | None = None
) -> T:
    """Run `operation` on the host library and return its result.

    If `default` is None, lock and migrate the database first. Otherwise `operation` must only read,
    and `default` is returned if the database has no library.
    """

    path = load_settings().database

    async def run_operation() -> T:
        db = Database(path)
        try:
            if default is None:
                await db.migrate_schema()
            return await operation(HostLibrary(db))
        except DBAPIError as error:
            if default is not None and "no such table" in str(error.orig):  # not yet migrated
                return default
            raise error.orig or error from None
        finally:
            await db.close()

    if default is not None and not path.is_file():
        return default
    lock_context = lock_exclusively(path) if default is None else nullcontext()
    with translate_errors(f"Cannot use the database {path}"):
        if default is None:
            ensure_writable_path(path)
        with lock_context:
            return asyncio.run(run_operation())


def _run_add(args: Namespace) -> int:
    fallback_terrain = FALLBACK_TERRAINS.get(args.other_terrain)
    with ExitStack() as exit_stack:
        files = find_files(args.path, exit_stack)
        contents = read_files(tqdm(files, unit="file", leave=False, disable=None), fallback_terrain)
    is_empty = not (contents.designs or contents.maps or contents.name_changes)
    if not is_empty:
        run_with_library(lambda library: library.add_source(_normalize_path(args.path), contents))
    counts_text = (
        f"{format_count(len(contents.designs), 'design')} and "
        f"{format_count(len(contents.maps), 'map')}"
    )
    print(f"Took {counts_text} from {format_count(len(files), 'file')}.")
    if contents.name_changes:
        print(f"Took {format_count(len(contents.name_changes), 'name change')}.")
    if contents.rejections:
        print(f"Left out {len(contents.rejections)}. The commonest reasons:")
    for cause, count in contents.rejection_counts[:MAX_CAUSE_COUNT]:
        print(f"{count:>6}  {cause}")
    # A rejected zip may contain thousands of designs, so it is listed even without --verbose.
    rejected_zips = [(path, reason) for path, reason in contents.rejections if is_zip(path)]
    for path, reason in contents.rejections if args.verbose else rejected_zips[:MAX_CAUSE_COUNT]:
        print(f"{path}: {reason}")
    return int(is_empty)


def _normalize_path(path: Path) -> str:
    """Return the absolute `path` as valid Unicode, which SQLite requires."""
    return str(path.resolve()).encode(errors="replace").decode()


def _load_sources() -> list[tuple[int, str, int, int]]:
    return run_with_library(lambda library: library.list_sources(), default=[])


def _run_list(_: Namespace) -> int:
    lines = [
        f"{number}  {path}: {format_count(design_count, 'design')}, "
        f"{format_count(map_count, 'map')}"
        for number, path, design_count, map_count in _load_sources()
    ]
    print("\n".join(lines) or "The library is empty. Fill it with: batchall library add PATH")
    return 0


def _run_remove(args: Namespace) -> int:
    for number, path, *_ in _load_sources():
        if args.which == str(number) or _normalize_path(Path(args.which)) == path:
            break
    else:
        raise InvalidDataError(
            f"{args.which} is not in the library. `batchall library list` shows what is."
        )
    run_with_library(lambda library: library.remove_source(path))
    print(f"Removed {path}. Matches and scenarios keep what they already use of it.")
    return 0
