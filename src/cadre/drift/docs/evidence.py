"""Confirming that a commit removed what a suspect mention names, by parsing the file before and after the commit."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from cadre.base.model import Kind
from cadre.drift.docs.declarations import examples_names
from cadre.drift.docs.present import Present
from cadre.drift.docs.scan import FOLDER
from cadre.drift.docs.suspects import Suspect
from cadre.drift.mentions import BLOCK, PATH, SPAN, SYMBOL, is_compound
from cadre.drift.past import Past, Version, text_at
from cadre.git import lineage
from cadre.git.repo import Repo
from cadre.graph.code_file import TYPE_KINDS, base_tokens
from cadre.store.memo import Removal
from cadre.syntax.manifests import task_kind
from cadre.syntax.name_table import NameTable
from cadre.syntax.nesting import Nesting

_JAVASCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".ts")
_MOST_TRIED = 6


def _bases_at(class_name: str, repo: Repo, encodings: Sequence[str], version: Version) -> set[str]:
    """The names of a class's base types in a commit. This parses the file, so call it in a worker."""
    from cadre.syntax.parse import parse

    parsed = parse(version[1], text_at(repo, encodings, version))
    names, nesting = NameTable(parsed.names), Nesting(parsed.definitions)
    classes = (definition for definition in parsed.definitions if definition.qualified == class_name)
    return {names.name(token) for definition in classes for token in base_tokens(names, nesting, definition)}


class Gone(NamedTuple):
    """A removal that has been confirmed."""

    removal: Removal
    qualified: str = ""
    """For a symbol or a task, its full name in the file."""


class RemovalFinder:
    def __init__(self, past: Past, present: Present) -> None:
        self._past = past
        self._present = present

    def commit_before(self, removal: Removal) -> str:
        """The last commit that still had what was removed."""
        return f"{removal.commit}^" if removal.commit else self._past.checkout.index.marker().commit

    def _newest_first(self, removals: Sequence[Removal]) -> list[Removal]:
        """The newest few of the removals, without those on other branches."""
        past = self._past
        outside = past.outside_head({removal.commit for removal in removals if removal.commit})
        on_branch = [removal for removal in removals if removal.commit not in outside]
        on_branch.sort(key=lambda removal: (-removal.time, removal))
        tied = sorted({removal.commit for removal in on_branch if removal.time == on_branch[0].time})
        if len(tied) > 1:
            latest = past.memo.recall(("latest", *tied), lambda: lineage.independent_commits(past.repo, tied))
            on_branch.sort(key=lambda removal: removal.commit not in latest)
        return on_branch[:_MOST_TRIED]

    def _versions(self, removal: Removal) -> list[Version]:
        if removal.kind in (PATH, FOLDER):
            return []
        return [(commit, removal.path) for commit in (self.commit_before(removal), removal.commit) if commit]

    def _removed_names(self, removal: Removal) -> Iterator[tuple[str, dict[str, str]]]:
        """Each qualified name that the commit removed from the file, with the file's outline before the commit."""
        outlines = self._past.outlines(versions := self._versions(removal))
        before, after = outlines[versions[0]], outlines[versions[1]] if removal.commit else {}
        for name in before.keys() - after.keys():
            if (name if task_kind(removal.path) else name.rpartition(".")[2]) == removal.name:
                yield name, before

    def _may_refer_to(
        self, suspect: Suspect, removal: Removal, qualified: str, outline: dict[str, str]
    ) -> bool:
        """Whether the suspect mention can refer to this removed definition."""
        if removal.kind != SYMBOL:
            return True
        parent, _, name = qualified.rpartition(".")
        kind, owner = outline[qualified], suspect.owner
        is_local = outline.get(parent) in (Kind.FUNCTION, Kind.METHOD, Kind.TEST)
        # In JavaScript, the inner functions of a factory are its interface.
        if kind == Kind.IMPL or (
            is_local and not (removal.path.endswith(_JAVASCRIPT_SUFFIXES) and is_compound(name))
        ):
            return False
        if parent and removal.commit and not suspect.needs_owner and self._present.tests_use_member(name):
            return False
        mention = suspect.mention
        if not owner:
            if parent and kind in (Kind.FIELD, Kind.VARIABLE) and mention.setting != SPAN:
                return False
            if kind == Kind.VARIABLE and mention.setting == BLOCK and name[0].islower():
                return False
            # An ordinary word counts only as the name of a type or of a function.
            return is_compound(name) or kind in TYPE_KINDS or (mention.name == name and kind == Kind.FUNCTION)
        if owner == (class_name := parent.rpartition(".")[2]):
            return True
        if suspect.needs_owner:
            return False
        if not parent:
            return owner in re.split(r"[/.]", removal.path) or self._present.is_our_module(owner)
        # `owner` may be a variable that holds an instance.
        module = examples_names(text := self._present.text(suspect.doc)).get(class_name)
        if module and not self._present.is_our_module(module):
            return False
        plausible = mention.setting == SPAN or class_name in text
        return plausible and is_compound(name) and owner[0].islower() and mention.name.startswith(f"{owner}.")

    def confirm(self, suspects: Sequence[Suspect]) -> list[Gone | None]:
        """For each suspect, the newest removal that makes it stale, or None."""
        # Both caches are filled for all suspects at once, which takes one git call and one worker.
        commits = {removal.commit for suspect in suspects for removal in suspect.removals if removal.commit}
        self._past.outside_head(commits)
        tried = [self._newest_first(suspect.removals) for suspect in suspects]
        self._past.outlines({version for removal in chain(*tried) for version in self._versions(removal)})
        return [next(self._confirmed(*pair), None) for pair in zip(suspects, tried, strict=True)]

    def _confirmed(self, suspect: Suspect, removals: list[Removal]) -> Iterator[Gone]:
        for removal in removals:
            if removal.kind in (PATH, FOLDER):
                yield Gone(removal)
                continue
            for qualified, outline in sorted(self._removed_names(removal)):
                if self._may_refer_to(suspect, removal, qualified, outline):
                    yield Gone(removal, qualified)

    def was_documented(self, suspect: Suspect, word: str, removal: Removal) -> bool:
        """Whether the doc had this wording before the removal. A doc that has moved since is followed.

        A line that was written after the removal must refer to something else of the same name.
        """
        repo, doc, before = self._past.repo, suspect.doc, self.commit_before(removal)
        line = self._present.text(doc).split("\n")[suspect.mention.line - 1]
        # ASCII reads the same whatever the doc's encoding was.
        around = re.search(rf"[ -~]{{0,40}}{re.escape(word)}[ -~]{{0,40}}", line)
        wording = around[0].strip() if around else word
        return not removal.commit or self._past.memo.recall(
            ("documented", before, doc, wording), lambda: lineage.had_text(repo, before, doc, wording)
        )

    def is_inherited_now(self, gone: Gone) -> bool:
        """Whether the commit that took a member from its class also gave the class other bases."""
        removal, class_name = gone.removal, gone.qualified.rpartition(".")[0]
        if removal.kind != SYMBOL or not class_name or not removal.commit:
            return False

        def gained_a_base() -> bool:
            versions = self._versions(removal)
            bases = self._past.in_worker(partial(_bases_at, class_name), versions, set[str]())
            before, after = (bases[version] for version in versions)
            return any(not self._present.definitions(base) or base == class_name for base in after - before)

        key = ("inherited", self._past.head, removal.commit, removal.path, class_name)
        return self._past.memo.recall(key, gained_a_base)
