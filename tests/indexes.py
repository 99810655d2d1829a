"""Looking into a repository's index."""

from cadre.store.index import Index


def index_file(project):
    with project.workspace() as workspace:
        return workspace.locations.worktree / "index.db"


def skipped(project):
    with project.workspace() as workspace:
        return {path: info.skip for path, info in workspace.index.files.items() if info.skip}


def drift(project):
    with project.workspace() as workspace:
        return workspace.drift


def found(project, query):
    """The files that a briefing names, best first."""
    return [file["path"] for file in project.ask("cf_query", query=query).data["files"]]


def contents(index: Index):
    """Every row of every table, with the row ids that depend on the order of writing replaced by what they name."""
    db = index.db
    owners = {"files": dict(db.rows("SELECT id, path FROM files"))}
    owners["commits"] = dict(db.rows("SELECT id, hash FROM commits"))
    tables = dict(db.rows("SELECT name, type FROM pragma_table_list WHERE schema = 'main'"))
    result = {"marker": index.marker()._replace(generation=""), "files as read": dict(index.files)}
    for table in (name for name, kind in tables.items() if kind == "table" and not name.startswith("sqlite")):
        columns = [name for (name,) in db.rows("SELECT name FROM pragma_table_info(?)", table)]
        keys = {"file_id": owners["files"], "commit_id": owners["commits"], "id": owners.get(table)}
        rows = [
            tuple(
                keys[name][value] if keys.get(name) else value
                for name, value in zip(columns, row, strict=True)
            )
            for row in db.rows(f'SELECT * FROM "{table}"')
        ]
        if table not in ("meta", "files_as_json"):
            result[table] = sorted(rows)
    for table, owner in (("search", "files"), ("messages", "commits")):
        db.run(f"CREATE VIRTUAL TABLE temp.{table}_terms USING fts5vocab(main, {table}, instance)")
        rows = db.rows(f"SELECT doc, term, col, offset FROM {table}_terms")
        result[table] = sorted((owners[owner][row[0]], *row[1:]) for row in rows)
    return result


def assert_equals_fresh(project):
    """The index that captures have kept up to date equals one that is built now, from nothing."""
    from cadre.capture.committed import capture

    with project.workspace() as workspace:
        fresh = Index(None)
        capture(workspace.repo, workspace.settings, fresh, workspace.caller.progress, wait=0)
        assert contents(workspace.index) == contents(fresh)
        fresh.close()
