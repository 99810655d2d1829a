"""The modes of blame that look at a file's lines: `symbol` and `file`."""

from collections import Counter
from collections.abc import Sequence

from cadre.base.errors import UsageError
from cadre.base.model import Definition
from cadre.base.reply import Block, Reply
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, one_line
from cadre.features.blame.listing import commit_facts, commit_line, day, heading, limited, reply
from cadre.git import authorship
from cadre.git.authorship import UNCOMMITTED, Revision
from cadre.graph import symbols
from cadre.workspace.workspace import Workspace

_COMMITS_SHOWN = 5


def blamed(workspace: Workspace, path: str) -> list[Revision]:
    """The commit that last changed each line of the file, with the lines counted as a read counts them."""
    length = len(workspace.source(path).lines)
    if path not in workspace.index.files:
        return [UNCOMMITTED] * length
    # git counts the byte after the last line break of UTF-16 as a line, and a file with CR ends as one.
    lines = authorship.blame(workspace.repo, path)[:length]
    return lines + lines[-1:] * (length - len(lines))


def _newest_first(lines: Sequence[Revision]) -> list[Revision]:
    return sorted({line for line in lines if line.id}, key=lambda commit: (-commit.time, commit.id))


def _lines_per_author(lines: Sequence[Revision]) -> list[tuple[str, int]]:
    return Counter(line.author for line in lines).most_common()


def _symbol_block(
    workspace: Workspace, path: str, definition: Definition, lines: Sequence[Revision], detailed: bool
) -> Block:
    revisions = lines[definition.start - 1 : definition.end]
    shares, commits = _lines_per_author(revisions), _newest_first(revisions)
    most = _COMMITS_SHOWN if detailed else 2
    authors = ", ".join(f"{one_line(name, 60)} {count / len(revisions):.0%}" for name, count in shares[:most])
    text = f"{definition.qualified} {definition.start}-{definition.end}: {authors}"
    if len(shares) > most:
        text += f", +{len(shares) - most}"
    short = text + (f"; last {day(commits[0].time)} {commits[0].id[:8]}" if commits else "")
    line_counts = Counter(revisions)
    details = [
        f" {commit_line(workspace, commit)} ({counted(line_counts[commit], 'line')})"
        for commit in commits[: 2 * _COMMITS_SHOWN]
    ]
    if len(commits) > len(details):
        details.append(f" [{counted(len(commits) - len(details), 'older commit')}]")
    result = {
        "path": path,
        "line": definition.line,
        "symbol": definition.qualified,
        "authors": [{"author": name, "lines": count} for name, count in shares],
        "last": commit_facts(workspace, commits[0]) if commits else None,
    }
    return Block(("\n".join([text, *details]), short) if detailed else (short,), item=result)


def by_symbol(workspace: Workspace, path: str, symbol: str, limit: int) -> Reply:
    if symbol:
        matches = symbols.find(workspace, symbol, path)
    elif path:
        matches = [symbols.Symbol(path, item) for item in symbols.parsed(workspace, path).definitions]
    else:
        raise UsageError(advice("mode=symbol needs a filePath, a symbol, or both."))
    if not matches:
        return by_file(workspace, path, limit)
    blocks = []
    for file in dict.fromkeys(match.path for match in matches[:limit]):
        lines = blamed(workspace, file)
        blocks.append(heading(f"{workspace.label(file)}: who last changed each definition's lines"))
        definitions = [match.definition for match in matches[:limit] if match.path == file]
        blocks += [_symbol_block(workspace, file, item, lines, bool(symbol)) for item in definitions]
    if len(matches) > limit:
        blocks.append(heading(f"[{counted(len(matches) - limit, 'more definition')}; raise limit]"))
    return reply(blocks, total=len(matches))


def by_file(workspace: Workspace, path: str, limit: int) -> Reply:
    if not path:
        raise UsageError(advice("mode=file needs a filePath."))
    lines = blamed(workspace, path)
    commits, shares = _newest_first(lines), _lines_per_author(lines)
    latest = {commit.author: commit for commit in reversed(commits)}
    authors = []
    for name, count in shares:
        last = latest.get(name)
        text = f"{one_line(name, 60)}: {counted(count, 'line')}, {count / len(lines):.0%}"
        if last:
            text += f", last {day(last.time)}"
        item = {"author": name, "email": last.email if last else "", "lines": count}
        authors.append(Block((text,), item=item))
    title = f"{workspace.label(path)}: {counted(len(lines), 'line')}"
    title += f", last changed by {counted(len(latest), 'author')} in {counted(len(commits), 'commit')}"
    blocks = [heading(title), *limited(authors, limit, "author")]
    if newest := [f" {commit_line(workspace, commit)}" for commit in commits[:_COMMITS_SHOWN]]:
        blocks.append(Block(("\n".join(["Newest of these commits:", *newest]),)))
    return reply(blocks, path=path, lines=len(lines), total=len(shares))
