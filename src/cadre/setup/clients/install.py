"""Setting clients up, and undoing it."""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import accumulate, takewhile
from pathlib import Path

from cadre.base.errors import CadreError
from cadre.base.text.decoding import well_formed
from cadre.git.repo import Repo
from cadre.hooks.scripts import PROGRAM
from cadre.setup.clients import excluding, files, inspection, placement
from cadre.setup.clients.placement import Placed
from cadre.setup.clients.receipt import Receipt
from cadre.setup.clients.table import CLIENTS, NAMES, Client

_TAKE_TEXT_WITH_A_PROMPT = ("claude", "codex", "gemini", "qwen")


@dataclass
class FileUpdate:
    name: str
    before: str | None
    after: str | None
    """None where there is no file."""

    def diff(self) -> str:
        # No context lines: they could be another server's keys.
        old, new = (well_formed(text or "").splitlines() for text in (self.before, self.after))
        source = "/dev/null" if self.before is None else self.name
        return "\n".join(difflib.unified_diff(old, new, source, self.name, n=0, lineterm=""))


@dataclass
class Outcome:
    clients: list[Client] = field(default_factory=list)
    """Those that now have a server."""
    changes: list[FileUpdate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    _visited: set[Path] = field(default_factory=set)

    def first_visit(self, path: Path) -> bool:
        """Clients share some files, by name or by symlink."""
        first = path not in self._visited
        self._visited.add(path)
        return first

    @contextmanager
    def going_on(self) -> Iterator[None]:
        """One bad file does not stop the others."""
        try:
            yield
        except CadreError as error:
            if str(error) not in self.problems:
                self.problems.append(str(error))


def _key(root: Path, path: Path) -> str:
    """Relative inside the project, so that the receipt survives a move."""
    return path.relative_to(root).as_posix() if root in path.parents else str(path)


def _is_chosen(client: Client, names: Collection[str]) -> bool:
    return client.name in names or (
        "all" in names and (not client.user_folder or client.user_folder().is_dir())
    )


def _add(repo: Repo, placed: Placed, receipt: Receipt | None, outcome: Outcome) -> str:
    """Returns the file's new text. Without a receipt, nothing is written."""
    path = placed.path(repo.root)
    key = _key(repo.root, path)
    with files.untouched_on_error(path):
        old = files.read(path)
        versions = list(accumulate(placed.parts, lambda text, part: part.add(text), initial=old.text))
        if not outcome.first_visit(path) or versions[-1] == old.text:
            return versions[-1]
        if receipt:
            folders = [
                _key(repo.root, folder) for folder in takewhile(lambda p: not p.exists(), path.parents)
            ]
            files.write(path, old.encode(versions[-1]))
            receipt.folders += folders
            receipt.record(key, old.data is not None, versions)
    outcome.changes.append(FileUpdate(key, None if old.data is None else old.text, versions[-1]))
    return versions[-1]


def install(repo: Repo, names: Collection[str], dry_run: bool = False, prompt_hook: bool = False) -> Outcome:
    chosen = [client for client in CLIENTS if _is_chosen(client, names)]
    outcome = set_up(repo, chosen, dry_run, prompt_hook)
    if prompt_hook and not any(client.name in _TAKE_TEXT_WITH_A_PROMPT for client in chosen):
        outcome.problems.append(
            f"--prompt-hook needs one of these clients: {', '.join(_TAKE_TEXT_WITH_A_PROMPT)}."
        )
    for name in NAMES if "all" in names else ():
        if all(client.name != name for client in chosen):
            outcome.notes.append(f"Skipped {name}: it is not installed. Name it to set it up anyway.")
    return outcome


def set_up(
    repo: Repo, clients: Iterable[Client], dry_run: bool = False, prompt_hook: bool = False
) -> Outcome:
    outcome = Outcome()
    # Places are chosen first, so that a file we create for one client does not move another's rule.
    plans = [
        (client, placement.parts_of(client, repo, prompt_hook and client.name in _TAKE_TEXT_WITH_A_PROMPT))
        for client in clients
    ]
    receipt = Receipt.load(repo) if plans and not dry_run else None
    if receipt:
        receipt.root = str(receipt.first_root(repo))
        receipt.save(repo)  # Find out now if we could not.
    for client, (config, *guidance) in plans:
        with outcome.going_on():
            server = placement.server(client, repo)
            if not server.owns(server.read(_add(repo, config, receipt, outcome))):
                outcome.notes.append(f'Kept your own "{server.name}" server in {config.name}.')
            outcome.clients.append(client)
            if flaw := inspection.flaw(client, config, repo.root):
                outcome.notes.append(flaw)
            for placed in guidance:
                with outcome.going_on():
                    _add(repo, placed, receipt, outcome)
        if receipt:
            receipt.configs = sorted({*receipt.configs, *(done.config for done in outcome.clients)})
            receipt.save(repo)
    if receipt:
        with outcome.going_on():
            excluding.exclude(
                repo,
                [placed.name for _, plan in plans for placed in plan if _names_this_machine(repo, placed)],
            )
    return outcome


def _names_this_machine(repo: Repo, placed: Placed) -> bool:
    with suppress(CadreError, OSError, ValueError):
        return not placed.user_level and PROGRAM[0] in files.read(placed.path(repo.root)).text
    return False


def _remove(placed: Placed, path: Path, key: str, receipt: Receipt) -> FileUpdate | None:
    with files.untouched_on_error(path):
        old = files.read(path)
        text = receipt.original(key, old.text)
        if text is None:
            text = old.text
            for part in placed.parts:
                text = part.remove(text, receipt.empty_objects(key))
        if text == old.text:
            return None
        if not receipt.existed(key) and (
            not text or (placed.parts[0].is_all_of(text) and not placed.user_level)
        ):
            path.unlink()
            return FileUpdate(key, old.text, None)
        files.write(path, old.encode(text))
        return FileUpdate(key, old.text, text)


def _may_hold_ours(placed: Placed, root: Path) -> bool:
    """Keeps quiet about files that we never changed, however broken they are."""
    with suppress(CadreError, OSError, ValueError):
        return bool(re.search("cadre|claude-hook", files.read(placed.path(root)).text))
    return False


def uninstall(repo: Repo) -> Outcome:
    outcome = Outcome()
    receipt = Receipt.load(repo)
    places = [placed for client in CLIENTS for placed in placement.everywhere(client, repo)]
    for placed in places:
        if not _may_hold_ours(placed, repo.root) or not outcome.first_visit(path := placed.path(repo.root)):
            continue
        with outcome.going_on():
            if change := _remove(placed, path, _key(repo.root, path), receipt):
                outcome.changes.append(change)
    with outcome.going_on():
        excluding.exclude_nothing(repo)
    for folder in sorted(receipt.folders, reverse=True):
        with suppress(OSError):  # not empty, or gone
            (repo.root / folder).rmdir()
    if not outcome.problems:
        Receipt.path(repo).unlink(missing_ok=True)
    return outcome
