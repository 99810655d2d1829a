"""Opening a durable database: its format version, its migrations and the backup made before them."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from cadre.base.errors import CadreError, DamagedError, ReadOnlyError
from cadre.store.backup import attach_backup, backup_rows
from cadre.store.database import Database
from cadre.store.locations import can_write

MIGRATIONS = Path(__file__).parent / "migrations"


def migrations(folder: Path = MIGRATIONS) -> dict[int, Path]:
    """Returns the migration scripts by the format version that each leads to. A released script never changes."""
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
    """Backs up and upgrades a database. All steps are one transaction, so a failure leaves the old format intact."""
    from sqlite_utils import Migrations

    with db.tables() as tables:
        version = format_version(db)
        if db.path and 0 < version < max(scripts):
            # A connection that holds the write lock cannot be the source of a backup.
            backup = db.path.with_name(f"{db.path.name}.v{version}.bak")
            partial_backup = backup.with_suffix(".part")
            partial_backup.unlink(missing_ok=True)
            with closing(Database(db.path)) as reader:
                reader.copy_to(partial_backup)
            partial_backup.replace(backup)
        steps = Migrations("cadre")
        for target, script in scripts.items():
            if target > version:
                steps(name=script.stem)(_step(db, script, target))
        steps.apply(tables)


def _step(db: Database, script: Path, target: int) -> Callable[[object], None]:
    """Returns one migration step. It records the format version in `user_version`, which every release can read."""

    def apply(tables: object) -> None:
        db.run_script(script.read_text(encoding="utf-8"))
        db.run(f"PRAGMA user_version = {target}")

    return apply


def open_durable(path: Path, folder: Path = MIGRATIONS) -> Database:
    """Opens a database and migrates it. In a read-only folder, reads work and each write fails with a clear error."""
    scripts = migrations(folder)
    writable = can_write(path.parent)
    if not writable and not path.exists():
        db = Database(None)
        migrate(db, scripts)
        db.run("PRAGMA query_only = ON")
        db.path = path
        return db
    # A database without a WAL file is complete, so SQLite can read it as immutable and need not create one.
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
    """Raises `DamagedError` if the database is missing or empty although its backup has rows."""
    is_empty = not path.exists() or not path.stat().st_size
    if is_empty and backup_rows(path):
        raise DamagedError(path, "it is missing or empty, though decisions or checkpoints were stored")


def open_state(path: Path) -> Database:
    require_not_lost(path)
    db = open_durable(path)
    try:
        if can_write(path.parent):
            attach_backup(db)
    except BaseException:
        db.close()
        raise
    return db
