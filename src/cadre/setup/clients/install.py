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
from cadre.setup.clients import inspection, placement, user_files
from cadre.setup.clients.git_exclude import update_excludes
from cadre.setup.clients.placement import TargetFile
from cadre.setup.clients.receipt import Receipt
from cadre.setup.clients.table import CLIENTS, NAMES, Client

_PROMPT_HOOK_CLIENTS = ("claude", "codex", "gemini", "qwen")


@dataclass
class FileUpdate:
    name: str
    before: str | None
    after: str | None
    """`before` is None if the file was created, and `after` is None if it was deleted."""

    def diff(self) -> str:
        # The diff has no context lines, because they could hold another server's keys.
        old, new = (well_formed(text or "").splitlines() for text in (self.before, self.after))
        source = "/dev/null" if self.before is None else self.name
        return "\n".join(difflib.unified_diff(old, new, source, self.name, n=0, lineterm=""))


@dataclass
class Outcome:
    clients: list[Client] = field(default_factory=list)
    """The clients whose list of servers was set up."""
    changes: list[FileUpdate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    _visited: set[Path] = field(default_factory=set)

    def first_visit(self, path: Path) -> bool:
        """Whether this file has not been handled yet. Clients share some files, by name or by symlink."""
        first = path not in self._visited
        self._visited.add(path)
        return first

    @contextmanager
    def collecting_problems(self) -> Iterator[None]:
        """Record an error as a problem and carry on, so that one bad file does not stop the others."""
        try:
            yield
        except CadreError as error:
            if str(error) not in self.problems:
                self.problems.append(str(error))


def _receipt_key(root: Path, path: Path) -> str:
    """A file's name in the receipt. It is relative inside the project, so that the project can be moved."""
    return path.relative_to(root).as_posix() if root in path.parents else str(path)


def _is_chosen(client: Client, names: Collection[str]) -> bool:
    if client.name in names:
        return True
    return "all" in names and (not client.user_folder or client.user_folder().is_dir())


def _add_parts(repo: Repo, target: TargetFile, receipt: Receipt | None, outcome: Outcome) -> str:
    """Add the target's parts to its file, and return the new text. Without a receipt, nothing is written."""
    path = target.path(repo.root)
    key = _receipt_key(repo.root, path)
    with user_files.untouched_on_error(path):
        old = user_files.read(path)
        versions = list(accumulate(target.parts, lambda text, part: part.add(text), initial=old.text))
        if not outcome.first_visit(path) or versions[-1] == old.text:
            return versions[-1]
        if receipt:
            new_folders = list(takewhile(lambda folder: not folder.exists(), path.parents))
            user_files.write(path, old.encode(versions[-1]))
            receipt.folders += [_receipt_key(repo.root, folder) for folder in new_folders]
            receipt.record(key, old.data is not None, versions)
    outcome.changes.append(FileUpdate(key, None if old.data is None else old.text, versions[-1]))
    return versions[-1]


def install(repo: Repo, names: Collection[str], dry_run: bool = False, prompt_hook: bool = False) -> Outcome:
    chosen = [client for client in CLIENTS if _is_chosen(client, names)]
    outcome = set_up(repo, chosen, dry_run, prompt_hook)
    if prompt_hook and not any(client.name in _PROMPT_HOOK_CLIENTS for client in chosen):
        outcome.problems.append(
            f"--prompt-hook needs one of these clients: {', '.join(_PROMPT_HOOK_CLIENTS)}."
        )
    for name in NAMES if "all" in names else ():
        if all(client.name != name for client in chosen):
            outcome.notes.append(f"Skipped {name}: it is not installed. Name it to set it up anyway.")
    return outcome


def set_up(
    repo: Repo, clients: Iterable[Client], dry_run: bool = False, prompt_hook: bool = False
) -> Outcome:
    outcome = Outcome()
    # All files are chosen first, so that a file created for one client does not move another client's rule.
    plans = [
        (client, placement.target_files(client, repo, prompt_hook and client.name in _PROMPT_HOOK_CLIENTS))
        for client in clients
    ]
    receipt = Receipt.load(repo) if plans and not dry_run else None
    if receipt:
        receipt.root = str(receipt.first_root(repo))
        receipt.save(repo)  # If the receipt cannot be saved, fail before any file has changed.
    for client, (config, *other_targets) in plans:
        with outcome.collecting_problems():
            server = placement.server_entry(client, repo)
            if not server.owns(server.read(_add_parts(repo, config, receipt, outcome))):
                outcome.notes.append(f'Kept your own "{server.name}" server in {config.name}.')
            outcome.clients.append(client)
            if problem := inspection.why_client_cannot_read(client, config, repo.root):
                outcome.notes.append(problem)
            for target in other_targets:
                with outcome.collecting_problems():
                    _add_parts(repo, target, receipt, outcome)
        if receipt:
            receipt.configs = sorted({*receipt.configs, *(ready.config for ready in outcome.clients)})
            receipt.save(repo)
    if receipt:
        with outcome.collecting_problems():
            in_project = [target for _, targets in plans for target in targets if not target.user_level]
            names = [target.name for target in in_project if PROGRAM[0] in target.text_or_empty(repo.root)]
            update_excludes(repo, names)
    return outcome


def _remove_parts(target: TargetFile, path: Path, key: str, receipt: Receipt) -> FileUpdate | None:
    with user_files.untouched_on_error(path):
        old = user_files.read(path)
        text = receipt.original(key, old.text)
        if text is None:
            text = old.text
            for part in target.parts:
                text = part.remove(text, receipt.empty_objects(key))
        if text == old.text:
            return None
        is_empty = not text or (target.parts[0].is_only_scaffolding(text) and not target.user_level)
        if is_empty and not receipt.existed(key):
            path.unlink()
            return FileUpdate(key, old.text, None)
        user_files.write(path, old.encode(text))
        return FileUpdate(key, old.text, text)


def uninstall(repo: Repo) -> Outcome:
    outcome = Outcome()
    receipt = Receipt.load(repo)
    targets = [target for client in CLIENTS for target in placement.possible_files(client, repo)]
    for target in targets:
        # A file that does not mention cf is passed over in silence, however broken it is.
        mentions_cf = re.search("cadre|claude-hook", target.text_or_empty(repo.root))
        if not mentions_cf or not outcome.first_visit(path := target.path(repo.root)):
            continue
        with outcome.collecting_problems():
            if change := _remove_parts(target, path, _receipt_key(repo.root, path), receipt):
                outcome.changes.append(change)
    with outcome.collecting_problems():
        update_excludes(repo, [], keep_existing=False)
    for folder in sorted(receipt.folders, reverse=True):
        with suppress(OSError):  # not empty, or gone
            (repo.root / folder).rmdir()
    if not outcome.problems:
        Receipt.path(repo).unlink(missing_ok=True)
    return outcome
