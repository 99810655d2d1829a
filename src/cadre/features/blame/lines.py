"""The modes that look at one file's lines: symbol and file."""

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
    """One for each line that a read shows."""
    length = len(workspace.source(path).lines)
    if path not in workspace.index.files:
        return [UNCOMMITTED] * length
    # git counts the byte after the last line break of UTF-16 as a line, and a file with CR ends as one.
    lines = authorship.blame(workspace.repo, path)[:length]
    return lines + lines[-1:] * (length - len(lines))


def _newest_first(lines: Sequence[Revision]) -> list[Revision]:
    return sorted({line for line in lines if line.id}, key=lambda each: (-each.time, each.id))


def _shares(lines: Sequence[Revision]) -> list[tuple[str, int]]:
    return Counter(line.author for line in lines).most_common()


def _symbol_block(
    workspace: Workspace, path: str, definition: Definition, lines: Sequence[Revision], detailed: bool
) -> Block:
    own = lines[definition.start - 1 : definition.end]
    shares, commits = _shares(own), _newest_first(own)
    most = _COMMITS_SHOWN if detailed else 2
    authors = ", ".join(f"{one_line(name, 60)} {count / len(own):.0%}" for name, count in shares[:most])
    text = f"{definition.qualified} {definition.start}-{definition.end}: {authors}" + (
        f", +{len(shares) - most}" if len(shares) > most else ""
    )
    short = text + (f"; last {day(commits[0].time)} {commits[0].id[:8]}" if commits else "")
    weights = Counter(own)
    details = [
        f" {commit_line(workspace, each)} ({counted(weights[each], 'line')})"
        for each in commits[: 2 * _COMMITS_SHOWN]
    ]
    details += (
        [f" [{counted(len(commits) - len(details), 'older commit')}]"] if len(commits) > len(details) else []
    )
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
        found = symbols.find(workspace, symbol, path)
    elif path:
        found = [symbols.Symbol(path, each) for each in symbols.parsed(workspace, path).definitions]
    else:
        raise UsageError(advice("mode=symbol needs a filePath, a symbol, or both."))
    if not found:
        return by_file(workspace, path, limit)
    blocks = []
    for file in dict.fromkeys(each.path for each in found[:limit]):
        lines = blamed(workspace, file)
        blocks.append(heading(f"{workspace.label(file)}: who last changed each definition's lines"))
        blocks += [
            _symbol_block(workspace, file, each, lines, bool(symbol))
            for other, each in found[:limit]
            if other == file
        ]
    blocks += (
        [heading(f"[{counted(len(found) - limit, 'more definition')}; raise limit]")]
        if len(found) > limit
        else []
    )
    return reply(blocks, total=len(found))


def by_file(workspace: Workspace, path: str, limit: int) -> Reply:
    if not path:
        raise UsageError(advice("mode=file needs a filePath."))
    lines = blamed(workspace, path)
    commits, shares = _newest_first(lines), _shares(lines)
    latest = {each.author: each for each in reversed(commits)}
    authors = []
    for name, count in shares:
        last = latest.get(name)
        text = f"{one_line(name, 60)}: {counted(count, 'line')}, {count / len(lines):.0%}" + (
            f", last {day(last.time)}" if last else ""
        )
        authors.append(
            Block((text,), item={"author": name, "email": last.email if last else "", "lines": count})
        )
    title = f"{workspace.label(path)}: {counted(len(lines), 'line')}"
    title += f", last changed by {counted(len(latest), 'author')} in {counted(len(commits), 'commit')}"
    newest = "\n".join(
        [
            "Newest of these commits:",
            *(f" {commit_line(workspace, each)}" for each in commits[:_COMMITS_SHOWN]),
        ]
    )
    blocks = [heading(title), *limited(authors, limit, "author"), *([Block((newest,))] if commits else [])]
    return reply(blocks, path=path, lines=len(lines), total=len(shares))
