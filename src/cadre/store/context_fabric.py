"""Reading the decisions in Context Fabric's database."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from cadre.base.errors import CadreError, DamagedError
from cadre.store.database import Database, Row, with_sidecars


def read_decisions(path: Path) -> list[Row]:
    """Returns (title, rationale, status, milliseconds, tags as JSON) for each decision, oldest first."""
    sql = "SELECT title, rationale, status, captured_at, tags FROM cf_decisions ORDER BY id"
    # Opening a database can change it and create files next to it, so a copy is read.
    with tempfile.TemporaryDirectory() as folder:
        for file in with_sidecars(path):
            if file.is_file() and not file.is_symlink():
                shutil.copyfile(file, Path(folder, file.name))
        try:
            with closing(Database(Path(folder, path.name))) as db:
                return db.rows(sql)
        except DamagedError as error:
            raise CadreError(f"it is not a readable Context Fabric database ({error.__cause__})") from error
