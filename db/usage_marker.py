"""Detection of a database that was emptied or deleted, as opposed to a new one."""

from pathlib import Path

from db.backups import list_backups
from db.files import DatabaseError, copy_ownership, create_private_file, get_sidecar_path

# Lists the databases of a directory, one per line. It is not named after a database, so deleting
# `batchall.db*` does not remove it.
_MARKER_FILENAME = ".databases-used"


def _read_database_names(marker_path: Path) -> list[str]:
    return marker_path.read_text("utf-8", "replace").splitlines() if marker_path.exists() else []


def record_usage(database: Path) -> None:
    real_path = get_sidecar_path(database, "")
    marker_path = real_path.with_name(_MARKER_FILENAME)
    if real_path.name not in _read_database_names(marker_path):
        create_private_file(marker_path)
        copy_ownership(marker_path, real_path)
        with marker_path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{real_path.name}\n")


def check_never_used(database: Path) -> None:
    """Raise `DatabaseError` if a marker, WAL or backup shows that `database` was in use."""
    real_path, backups = get_sidecar_path(database, ""), list_backups(database)
    marker_path, wal_path = (
        real_path.with_name(_MARKER_FILENAME),
        get_sidecar_path(database, "-wal"),
    )
    evidence = {
        marker_path: real_path.name in _read_database_names(marker_path),
        wal_path: wal_path.exists() and wal_path.stat().st_size > 0,
        real_path.with_name("backups"): bool(backups),
    }
    if not (evidence_paths := [str(path) for path, is_present in evidence.items() if is_present]):
        return
    advice = (
        f"There are no backups in {real_path.with_name('backups')}; `batchall restore` takes any"
    )
    if backups:
        advice = f"The newest of its backups is put back by `batchall restore {backups[-1]}`"
    raise DatabaseError(
        f"{database} is {'empty' if real_path.exists() else 'missing'}, but has been "
        f"used. {advice}. "
        f"To start afresh instead, first move away {' and '.join(evidence_paths)}."
    )
