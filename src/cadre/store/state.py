"""Opening a durable database: its format version, its migrations and the backup made before them."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from cadre.base.errors import CadreError, DamagedError, ReadOnlyError
from cadre.store.backup import keep_spare, spare_rows
from cadre.store.database import Database
from cadre.store.locations import can_write

MIGRATIONS = Path(__file__).parent / "migrations"


def migrations(folder: Path = MIGRATIONS) -> dict[int, Path]:
    """Each script by the format version that it leads to. A released script never changes."""
    return {int(script.name.partition("_")[0]): script for script in sorted(folder.glob("*.sql"))}


def format_version(db: Database) -> int:
    return int(db.value("PRAGMA user_version"))


def refuse_newer(path: Path, version: int, scripts: dict[int, Path]) -> None:
    if version > max(scripts):
        raise CadreError(
            f"{path} has format {version}, newer than the {max(scripts)} that this cf knows. "
            "It was left untouched; upgrade cadre-fabric."
        )


def migrate(db: Database, scripts: dict[int, Path]) -> None:
    """All steps are one transaction, so a failure leaves the old format whole."""
    from sqlite_utils import Migrations

    with db.tables() as tables:
        version = format_version(db)
        if db.path and 0 < version < max(scripts):
            # A connection that holds the write lock cannot be the source of a backup.
            backup = db.path.with_name(f"{db.path.name}.v{version}.bak")
            draft = backup.with_suffix(".part")
            draft.unlink(missing_ok=True)
            with closing(Database(db.path)) as reader:
                reader.copy_to(draft)
            draft.replace(backup)
        steps = Migrations("cadre")
        for target, script in scripts.items():
            if target > version:
                steps(name=script.stem)(_step(db, script, target))
        steps.apply(tables)


def _step(db: Database, script: Path, target: int) -> Callable[[object], None]:
    """The format version stays in `user_version`, which every release can read."""

    def apply(tables: object) -> None:
        db.run_script(script.read_text(encoding="utf-8"))
        db.run(f"PRAGMA user_version = {target}")

    return apply


def open_durable(path: Path, folder: Path = MIGRATIONS) -> Database:
    """In a read-only folder, reads work and each write fails with a clear error."""
    scripts = migrations(folder)
    writable = can_write(path.parent)
    if not writable and not path.exists():
        db = Database(None)
        migrate(db, scripts)
        db.run("PRAGMA query_only = ON")
        db.path = path
        return db
    # Without a WAL beside it the file is whole, and SQLite can read it without making one.
    db = Database(path, read_only=not writable and not path.with_name(f"{path.name}-wal").exists())
    try:
        version = format_version(db)
        refuse_newer(path, version, scripts)
        if version < max(scripts):
            if not writable:
                raise ReadOnlyError(
                    f"{path} needs an upgrade, but its folder is read-only. Run cf where it can write."
                )
            db.use_wal()
            migrate(db, scripts)
    except BaseException:
        db.close()
        raise
    return db


def require_not_lost(path: Path) -> None:
    """A database that has gone must not be taken for one in which nothing was ever stored."""
    is_empty = not path.exists() or not path.stat().st_size
    if is_empty and spare_rows(path):
        raise DamagedError(path, "it is missing or empty, though decisions or checkpoints were stored")


def open_state(path: Path) -> Database:
    require_not_lost(path)
    db = open_durable(path)
    try:
        if can_write(path.parent):
            keep_spare(db)
    except BaseException:
        db.close()
        raise
    return db
