"""All that one call of a tool works with. Each part is opened on first use, and closed with the call."""

import os
import re
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cadre.base import config
from cadre.base.config import Settings
from cadre.base.errors import CadreError, UsageError
from cadre.base.hidden import hidden_by
from cadre.base.model import Drift, Progress, Skip
from cadre.base.reply import DEFAULT_BUDGET
from cadre.base.secrets.file_kinds import is_secret_path
from cadre.base.secrets.masking import mask
from cadre.base.text import paths
from cadre.capture.secrets import (
    files_holding_secrets,
    masked_values,
    values_in_hidden_files,
    values_in_secret_files,
)
from cadre.drift.comparison import Comparison
from cadre.git import listing, objects, worktree
from cadre.git.repo import Repo
from cadre.git.status import Status, status
from cadre.graph.source import LARGEST_READ, Source, source_of
from cadre.store.database import Database
from cadre.store.index import Index
from cadre.store.locations import DRAFTS_FILE, STATE_FILE, Locations, hide_from_git, locate
from cadre.store.state import open_state
from cadre.store.view import Overlay, View
from cadre.workspace.caller import Caller
from cadre.workspace.catch_up import CatchUp
from cadre.workspace.changes import Changes
from cadre.workspace.client_rules import RULE_FILES, client_rules
from cadre.workspace.hidden_text import HiddenText

if TYPE_CHECKING:
    from cadre.graph.edges import Graph

_MAY_HOLD_RULES = re.compile(r"ignore$|exclude$|settings(?:\.local)?\.json$")
_NESTED_RULE_FILES = tuple(f"/{name}" for name in RULE_FILES)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        details = path.stat()
    except OSError:
        return None
    return details.st_dev, details.st_ino


class Workspace(ExitStack):
    def __init__(self, caller: Caller, named_budget: int | None = None) -> None:
        super().__init__()
        self.caller = caller
        self.named_budget = named_budget
        self.budget = named_budget or DEFAULT_BUDGET
        self.warnings: list[str] = []
        self.sources: dict[str, Source] = {}

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    @cached_property
    def repo(self) -> Repo:
        return Repo.discover(self.caller.directory)

    @property
    def worktree_key(self) -> str:
        """The path of the root, in the form in which stored outputs record it."""
        return paths.from_os(str(self.repo.root))

    @cached_property
    def _untracked(self) -> Future[list[str]]:
        return self.enter_context(ThreadPoolExecutor(1)).submit(listing.untracked_files, self.repo)

    @cached_property
    def _configured(self) -> Settings:
        """The settings from files and variables. Reading them starts git's search for untracked files."""
        _ = self._untracked
        return config.load(self.repo.root, self.warn)

    @cached_property
    def settings(self) -> Settings:
        """The configured settings, with the rules by which the agents' clients hide files."""
        settings = self._configured
        candidates = (*listing.tracked_matching(self.repo, _MAY_HOLD_RULES), *self._untracked.result())
        nested = [path for path in candidates if path.endswith(_NESTED_RULE_FILES)]
        main_root = self.repo.common_dir.parent if self.repo.common_dir.name == ".git" else self.repo.root
        return replace(settings, hiding=settings.hiding + client_rules(self.repo.root, main_root, nested))

    @cached_property
    def secret_file_values(self) -> set[str]:
        """The secrets in files such as `.env`. Unlike values found in code, these are surely not test data."""
        return values_in_secret_files(self.repo, self._untracked.result())

    @cached_property
    def _committed_secrets(self) -> set[str]:
        files = self.index.remember(
            "holding secrets", lambda: files_holding_secrets(self.index.files.values())
        )
        masked = self.index.remember("masked values", lambda: masked_values(self.repo, files))
        return masked | values_in_hidden_files(self.repo, files) | self.secret_file_values

    @cached_property
    def _uncommitted_secrets(self) -> set[str]:
        return masked_values(self.repo, self.view.drafts.values())

    @property
    def secrets(self) -> set[str]:
        """The secret values to mask wherever they appear. Never show or store them.

        Those of uncommitted files count once the call has a `view`, as only then does it run `git status`.
        """
        return self._committed_secrets | (self._uncommitted_secrets if "view" in vars(self) else set())

    @cached_property
    def printable_secrets(self) -> set[str]:
        """A copy of `secrets`, to which a command adds the values of the uncommitted files that it may print."""
        return set(self.secrets)

    def secrets_if_known(self) -> set[str]:
        """Returns `secrets` if the index is open, or else the values of secret files; none outside a repository."""
        with suppress(CadreError, OSError):
            return self.secrets if "index" in vars(self) else self.secret_file_values
        return set()

    def mask(self, text: str) -> str:
        """Masks a user's own text, such as a note or a commit message, so that it may be stored or shown."""
        return mask(text, known=self.secrets if "index" in vars(self) else self.secret_file_values)

    def hidden_paths(self) -> list[str]:
        """Returns the files that the user hides, whether git tracks them or not."""
        if not self.settings.hiding:
            return []
        tracked = [path for path, info in self.index.files.items() if info.skip == Skip.EXCLUDED]
        return tracked + [path for path in self._untracked.result() if hidden_by(self.settings.hiding, path)]

    @cached_property
    def hidden_text(self) -> HiddenText:
        return HiddenText(self.repo, self.hidden_paths)

    def is_now_hidden(self, lines: Iterable[str]) -> bool:
        """Whether the text of a file that is gone has moved into a hidden file."""
        return self.hidden_text.holds_most_of(lines)

    def why_withheld(self, path: str) -> str:
        """Returns why a path may not be shown, as the rest of a sentence about the path; or "" if it may be shown."""
        if is_secret_path(path):
            return "is a file for secrets, and is never shown"
        source = hidden_by(self.settings.hiding, path)
        return source and f"is withheld: {paths.shown(source)} hides it"

    @cached_property
    def locations(self) -> Locations:
        places = locate(self.repo.git_dir, self.repo.common_dir, self._configured.state_dir)
        if self._configured.state_dir and places.shared.resolve().is_relative_to(self.repo.common_dir.parent):
            hide_from_git(places.shared)
        return places

    @cached_property
    def state(self) -> Database:
        return self.enter_context(closing(open_state(self.locations.shared / STATE_FILE)))

    @cached_property
    def catch_up(self) -> CatchUp:
        return CatchUp(self.repo, self.settings, self.locations, self.caller.progress, self.warn)

    @property
    def is_index_behind(self) -> bool:
        return self.catch_up.behind

    @property
    def cache_folder(self) -> Path:
        return self.catch_up.folder

    @property
    def progress(self) -> Progress:
        return self.caller.progress

    @cached_property
    def index(self) -> Index:
        """The committed files, caught up with HEAD."""
        self.callback(self.catch_up.capture_the_rest)
        return self.enter_context(closing(self.catch_up.open()))

    @cached_property
    def _status(self) -> Future[Status]:
        return self.enter_context(ThreadPoolExecutor(1)).submit(status, self.repo)

    def start_git_status(self) -> None:
        """Runs `git status` in the background, for a call that has other work to do before it needs the result."""
        _ = self.locations  # A state folder in the work tree has to be hidden from git first.
        _ = self._status

    @property
    def status(self) -> Status:
        return self._status.result()

    @cached_property
    def view(self) -> View:
        """The index with uncommitted and untracked files laid over it. Tools look things up here."""
        self.start_git_status()
        return View(self.index, self._overlay)

    def _changes(self) -> Changes:
        return Changes(self.repo, self.settings, self.index, lambda: self._committed_secrets)

    @cached_property
    def _comparison(self) -> Comparison:
        return self._changes().compare(self.status)

    @property
    def drift(self) -> Drift:
        return self._comparison.drift

    @cached_property
    def graph(self) -> "Graph":
        from cadre.graph.edges import Graph

        return Graph(self.view, lambda path: self.source(path).text)

    def _overlay(self) -> Overlay:
        overlay = self._changes().overlay(self._comparison, self.cache_folder / DRAFTS_FILE, self.warn)
        if overlay.drafts:
            self.callback(overlay.drafts.close)
        return overlay

    def label(self, path: str) -> str:
        """Returns the path as a reply shows it, marked if its content is not committed."""
        # While the index is behind, committed files are laid over it too.
        if not self.view.is_draft(path) or (path in self.view.files and path not in self.status.paths):
            return paths.shown(path)
        if path not in self.index.files:
            return f"{paths.shown(path)} [untracked]"
        state = "changed" if path in self.view.files else "deleted"
        return f"{paths.shown(path)} [{state}]"

    def resolve(self, given: str) -> str:
        """Returns the repository path of a file or folder that a caller named, which need not exist; "" is the root.

        A relative name starts at the caller's folder if it exists there, or else at the root.
        """
        if "\0" in given or len(given) > 4096:
            raise UsageError("That is not a valid path.")
        name = paths.to_os(given)
        in_callers_folder = self.caller.directory / name
        named = in_callers_folder if os.path.lexists(in_callers_folder) else self.repo.root / name
        real = Path(os.path.realpath(named))
        # The system follows links to places whose full path is too long for `realpath` to look at.
        if not real.is_relative_to(self.repo.root) or _identity(named) not in (None, _identity(real)):
            self._refuse_other_worktree(given, real)
            raise CadreError(f"{paths.shown(given)} leads outside the repository. Name a path inside it.")
        parts = real.relative_to(self.repo.root).parts
        private = (self.repo.git_dir, self.repo.common_dir, self.locations.shared)
        if ".git" in map(str.lower, parts) or any(
            real.is_relative_to(folder) and not self.repo.root.is_relative_to(folder) for folder in private
        ):
            raise CadreError(f"{paths.shown(given)} is inside the git dir. Name a file of the work tree.")
        return paths.from_os("/".join(parts))

    def _refuse_other_worktree(self, given: str, real: Path) -> None:
        listing = self.repo.run("worktree", "list", "--porcelain", "-z").split(b"\0")
        for root in (Path(os.fsdecode(line[9:])) for line in listing if line.startswith(b"worktree ")):
            if root != self.repo.root and real.is_relative_to(root):
                raise CadreError(
                    f"{paths.shown(given)} is in another worktree of this repository, and this call works in "
                    f"{self.repo.root}. Start the client there, or run `cf -C {root}`."
                )

    def source(self, path: str) -> Source:
        """Returns a file's masked text from disk. A secret, binary, huge or missing file raises a clear error."""
        if path not in self.sources:
            if why := self.why_withheld(path):
                raise CadreError(f"{paths.shown(path)} {why}.")
            data = self._read(path)
            self.sources[path] = source_of(
                path, data, self.index.files.get(path), self.settings.encodings, lambda: self.secrets
            )
        return self.sources[path]

    def _read(self, path: str) -> bytes:
        if (data := worktree.read(self.repo.root, path, LARGEST_READ)) is not None:
            return data
        if (info := self.view.files.get(path)) and not info.skip and not self.view.is_draft(path):
            # A sparse checkout leaves it off the disk.
            return objects.read_blob(self.repo, info.blob)
        shown = paths.shown(path)
        if (self.repo.root / paths.to_os(path)).is_dir():
            raise CadreError(f"{shown or '.'} is a folder. Name a file in it.")
        if on_disk := worktree.fingerprint(self.repo.root, path, -1):
            why = on_disk.skip or f"{on_disk.size:,} bytes, over the limit of {LARGEST_READ >> 20} MiB"
            raise CadreError(f"{shown} cannot be read: {why}.")
        near = ", ".join(map(paths.shown, self._near_paths(path)))
        raise CadreError(f"{shown} does not exist." + (f" Near matches: {near}." if near else ""))

    def _near_paths(self, path: str) -> list[str]:
        import difflib

        by_name: dict[str, list[str]] = {}
        for file, info in self.view.files.items():
            if info.skip != Skip.EXCLUDED:
                by_name.setdefault(file.rpartition("/")[2], []).append(file)
        names = difflib.get_close_matches(path.rpartition("/")[2], by_name, n=3, cutoff=0.75)
        candidates = [file for name in names for file in by_name[name]]
        return difflib.get_close_matches(path, candidates, n=3, cutoff=0)

    def require_unrestricted(self) -> None:
        """Raises if the caller may not run commands. Call this before running one."""
        if self.caller.restriction:
            raise CadreError(self.caller.restriction)

    def require_edits(self) -> None:
        """Raises if editing is not allowed. Call this before writing to the work tree."""
        self.require_unrestricted()
        if not self.settings.allow_edits:
            raise CadreError(
                f"Editing is off. The user can turn it on with `allow_edits = true` in {config.user_file()}, "
                "or with CF_ALLOW_EDITS=1."
            )
