"""The modes of blame that start from commits: `author` and `recent`."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from difflib import get_close_matches

from cadre.base.errors import CadreError, UsageError
from cadre.base.model import Role
from cadre.base.reply import Block, Reply
from cadre.base.text import paths
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, listed, one_line
from cadre.features.blame.lines import blamed
from cadre.features.blame.listing import commit_facts, commit_line, day, heading, limited, reply
from cadre.git import authorship, lineage
from cadre.git.authorship import Revision
from cadre.syntax.languages import is_code
from cadre.syntax.nesting import Nesting
from cadre.workspace.workspace import Workspace

DEFAULT_DAYS = 30
_MOST_COMMITS = 1_000
_FILES_BLAMED = 10
_NAMED = 6
_NEWEST = 5


def _cutoff(days_back: int | None) -> int:
    return int(time.time()) - days_back * 86_400 if days_back else 0


def _definitions(workspace: Workspace, path: str, commit_ids: Collection[str]) -> list[str]:
    """The file's definitions that still have lines from these commits, ordered by how many such lines they have."""
    definitions = workspace.view.definitions(path)
    try:
        lines = blamed(workspace, path)
    except CadreError as error:
        workspace.warn(f"Definitions are left out: {error}")
        return []
    nesting = Nesting(definitions)
    owners = (nesting.innermost(number) for number, line in enumerate(lines, 1) if line.id in commit_ids)
    return [name for name, _ in Counter(owner.qualified for owner in owners if owner).most_common()]


def _file_blocks(
    workspace: Workspace, by_file: dict[str, list[Revision]], limit: int, commit_ids: Collection[str]
) -> list[Block]:
    files = workspace.view.files
    code = [
        path
        for path in list(by_file)[:limit]
        if path in files and is_code(files[path].language) and not files[path].skip
    ]
    chosen = sorted(code, key=lambda path: files[path].role is not Role.SOURCE)[:_FILES_BLAMED]
    blocks = []
    for path, commits in by_file.items():
        names = _definitions(workspace, path, commit_ids) if path in chosen else []
        label = workspace.label(path) if path in files else f"{paths.shown(path)} [gone]"
        text = f"{label}: {counted(len(commits), 'commit')}, last {day(commits[0].time)}"
        result = {
            "path": path,
            "commits": len(commits),
            "symbols": names,
            "last": commit_facts(workspace, commits[0]),
        }
        blocks.append(Block((text + (f"; {listed(names, _NAMED)}" if names else ""),), item=result))
    note = advice(f"[definitions are named for {_FILES_BLAMED} files only; for another, give filePath]")
    return [*limited(blocks, limit, "file"), *([Block((note,))] if len(code) > len(chosen) else [])]


def _by_file(workspace: Workspace, commits: Sequence[Revision], path: str) -> dict[str, list[Revision]]:
    """The commits of each file under its present path, with the file that changed last coming first."""
    # The oldest commit of a shallow clone seems to add every file, so it is left out.
    boundary = workspace.repo.shallow_boundary()
    ids = [commit.id for commit in commits[:_MOST_COMMITS] if commit.id not in boundary]
    detailed = authorship.log(workspace.repo, path, ids=ids) if ids else []
    files = workspace.index.files
    times_of_old_paths = [
        commit.time for commit in detailed if any(file not in files for file in commit.paths)
    ]
    moved = lineage.renames_since(workspace.repo, min(times_of_old_paths)) if times_of_old_paths else {}
    by_file: dict[str, list[Revision]] = {}
    for commit in detailed:
        present_paths = (file if file in files else moved.get(file, file) for file in commit.paths)
        for changed in dict.fromkeys(present_paths):
            by_file.setdefault(changed, []).append(commit)
    return by_file


def _commit_blocks(workspace: Workspace, commits: Sequence[Revision], shown: int) -> list[Block]:
    lines = [commit_line(workspace, commit) for commit in commits[:shown]]
    if len(commits) > shown:
        lines.append(f"[{counted(len(commits) - shown, 'older commit')}]")
    return [Block((f" {line}",), priority=0.2) for line in lines]


def _files_heading(commits: Sequence[Revision], order: str) -> Block:
    basis = f", from the newest {_MOST_COMMITS:,} commits" if len(commits) > _MOST_COMMITS else ""
    return heading(f"Files, {order}{basis}, with the definitions that keep those changes:")


def _scope(path: str, days_back: int | None) -> str:
    where = f" in {paths.shown(path)}" if path else ""
    return f"{where} in the last {counted(days_back, 'day')}" if days_back else where


def _author_filter(query: str) -> Callable[[Revision], bool]:
    return lambda commit: query.casefold() in f"{commit.author} <{commit.email}>".casefold()


def by_author(workspace: Workspace, query: str, path: str, days_back: int | None, limit: int) -> Reply:
    if not (query := query.strip()):
        raise UsageError("mode=author needs an authorQuery: a part of a name or an address.")
    since, is_theirs = _cutoff(days_back), _author_filter(query)
    all_commits = authorship.log(workspace.repo, path, since)
    if not (commits := list(filter(is_theirs, all_commits))):
        names = Counter(commit.author for commit in all_commits)
        near = get_close_matches(query[:100], names, n=3) or [name for name, _ in names.most_common(3)]
        hint = f" Authors there include {', '.join(near)}." if near else ""
        text = f"No commit by {one_line(query, 60)!r}{_scope(path, days_back)}.{hint}"
        return reply([heading(text)], total=0)
    authors = Counter(commit.author for commit in commits).most_common()
    labels = [one_line(name, 60) + (f" ({count:,})" if len(authors) > 1 else "") for name, count in authors]
    times = [commit.time for commit in commits]
    period = f"{day(min(times))} to {day(max(times))}"
    title = f"{listed(labels, _NAMED)}: {counted(len(commits), 'commit')}{_scope(path, days_back)}, {period}"
    by_file = dict(sorted(_by_file(workspace, commits, path).items(), key=lambda item: -len(item[1])))
    by_file = {file: changes for file, changes in by_file.items() if file in workspace.view.files}
    ids = {commit.id for commit in commits}
    files = _file_blocks(workspace, by_file, limit, ids)
    blocks = [
        heading(title),
        *_commit_blocks(workspace, commits, min(limit, _NEWEST)),
        _files_heading(commits, "most changed first"),
        *files,
    ]
    return reply(blocks, total=len(by_file), commits=len(commits), authors=[name for name, _ in authors])


def recent(workspace: Workspace, query: str, path: str, days_back: int | None, limit: int) -> Reply:
    days = days_back or DEFAULT_DAYS
    scope = (f" by {one_line(query, 60)!r}" if query else "") + _scope(path, days)
    if not (
        commits := list(
            filter(_author_filter(query.strip()), authorship.log(workspace.repo, path, _cutoff(days)))
        )
    ):
        older = next(filter(_author_filter(query.strip()), authorship.log(workspace.repo, path)), None)
        hint = (
            f" The last one is {commit_line(workspace, older)}\n{advice('Raise daysBack')} to see more."
            if older
            else ""
        )
        return reply([heading(f"No commit{scope}.{hint}")], total=0, commits=0)
    by_file, ids = _by_file(workspace, commits, path), {commit.id for commit in commits}
    blocks = [
        heading(f"{counted(len(commits), 'commit')}{scope}"),
        *_commit_blocks(workspace, commits, limit),
        _files_heading(commits, "last changed first"),
        *_file_blocks(workspace, by_file, limit, ids),
    ]
    return reply(blocks, total=len(by_file), commits=len(commits))
