"""Finding the commit that removed a suspect, by parsing the file before it and after it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from cadre.base.model import Kind
from cadre.drift.docs.declarations import examples_names
from cadre.drift.docs.judging import Suspect
from cadre.drift.docs.present import Present
from cadre.drift.docs.scan import FOLDER
from cadre.drift.mentions import BLOCK, PATH, SPAN, SYMBOL, is_compound
from cadre.drift.past import Past, Version
from cadre.git import lineage
from cadre.graph.checkout import Checkout
from cadre.store.memo import Removal
from cadre.syntax.manifests import task_kind

_CLASS_HEADER = re.compile(r"\bclass \w+([^{\n]*)")
_SCRIPTS = (".js", ".mjs", ".cjs", ".ts")
_MOST_TRIED = 6
_TYPES = (Kind.CLASS, Kind.INTERFACE, Kind.STRUCT, Kind.ENUM, Kind.TYPE)


def _bases(code: str) -> set[str]:
    found = _CLASS_HEADER.search(code)
    return set(re.findall(r"\b_?[A-Z]\w*", found[1])) if found else set()


class Gone(NamedTuple):
    removal: Removal
    qualified: str = ""
    """For a symbol or a task, its full name in the file."""


class RemovalFinder:
    def __init__(self, checkout: Checkout, past: Past, present: Present) -> None:
        self._checkout = checkout
        self._past = past
        self._present = present

    def before(self, removal: Removal) -> str:
        """The last commit that had it."""
        return f"{removal.commit}^" if removal.commit else self._checkout.index.marker().commit

    def newest_first(self, removals: Sequence[Removal]) -> list[Removal]:
        """Without those on other branches."""
        past = self._past
        outside = past.outside_head({each.commit for each in removals if each.commit})
        ours = sorted(
            (each for each in removals if each.commit not in outside), key=lambda each: (-each.time, each)
        )
        tied = sorted({each.commit for each in ours if each.time == ours[0].time})
        if len(tied) > 1:
            last = past.memo.recall(("latest", *tied), lambda: lineage.latest(self._checkout.repo, tied))
            ours.sort(key=lambda each: each.commit not in last)
        return ours[:_MOST_TRIED]

    def _versions(self, removal: Removal) -> list[Version]:
        if removal.kind in (PATH, FOLDER):
            return []
        return [(commit, removal.path) for commit in (self.before(removal), removal.commit) if commit]

    def _lost(self, removal: Removal) -> Iterator[tuple[str, dict[str, str]]]:
        """Each qualified name that the commit took from the file, with the file's outline before."""
        outlines = self._past.outlines(versions := self._versions(removal))
        before, after = outlines[versions[0]], outlines[versions[1]] if removal.commit else {}
        for name in before.keys() - after.keys():
            if (name if task_kind(removal.path) else name.rpartition(".")[2]) == removal.name:
                yield name, before

    def _fits(self, suspect: Suspect, removal: Removal, qualified: str, outline: dict[str, str]) -> bool:
        if removal.kind != SYMBOL:
            return True
        parent, _, name = qualified.rpartition(".")
        kind, owner = outline[qualified], suspect.owner
        is_local = outline.get(parent) in (Kind.FUNCTION, Kind.METHOD, Kind.TEST)
        # In JavaScript, the inner functions of a factory are its interface.
        if kind == Kind.IMPL or (is_local and not (removal.path.endswith(_SCRIPTS) and is_compound(name))):
            return False
        if parent and removal.commit and not suspect.exact and self._present.tests_use_member(name):
            return False
        mention = suspect.mention
        if not owner:
            if parent and kind in (Kind.FIELD, Kind.VARIABLE) and mention.setting != SPAN:
                return False
            if kind == Kind.VARIABLE and mention.setting == BLOCK and name[0].islower():
                return False
            # An ordinary word must have stood for something well known.
            return is_compound(name) or kind in _TYPES or (mention.name == name and kind == Kind.FUNCTION)
        if owner == (holder := parent.rpartition(".")[2]):
            return True
        if suspect.exact:
            return False
        if not parent:
            return owner in re.split(r"[/.]", removal.path) or self._present.is_our_module(owner)
        # `owner` may be a variable that holds an instance.
        module = examples_names(text := self._present.text(suspect.doc)).get(holder)
        if module and not self._present.is_our_module(module):
            return False
        plausible = mention.setting == SPAN or holder in text
        return plausible and is_compound(name) and owner[0].islower() and mention.name.startswith(f"{owner}.")

    def confirm(self, suspects: Sequence[Suspect]) -> list[Gone | None]:
        self._past.outside_head(
            {each.commit for suspect in suspects for each in suspect.removals if each.commit}
        )
        tried = [self.newest_first(suspect.removals) for suspect in suspects]
        self._past.outlines({version for removal in chain(*tried) for version in self._versions(removal)})
        return [next(self._confirmed(*pair), None) for pair in zip(suspects, tried, strict=True)]

    def _confirmed(self, suspect: Suspect, removals: list[Removal]) -> Iterator[Gone]:
        for removal in removals:
            if removal.kind in (PATH, FOLDER):
                yield Gone(removal)
                continue
            for qualified, outline in sorted(self._lost(removal)):
                if self._fits(suspect, removal, qualified, outline):
                    yield Gone(removal, qualified)

    def was_documented(self, suspect: Suspect, word: str, removal: Removal) -> bool:
        """Whether the doc had this wording before the removal. A doc that has moved since is followed.

        Whoever wrote the line later meant something that was there to be meant.
        """
        repo, doc, before = self._checkout.repo, suspect.doc, self.before(removal)
        line = self._present.text(doc).split("\n")[suspect.mention.line - 1]
        # ASCII reads the same whatever the doc's encoding was.
        around = re.search(rf"[ -~]{{0,40}}{re.escape(word)}[ -~]{{0,40}}", line)
        wording = around[0].strip() if around else word
        return not removal.commit or self._past.memo.recall(
            ("documented", before, doc, wording), lambda: lineage.had_word(repo, before, doc, wording)
        )

    def is_inherited_now(self, gone: Gone) -> bool:
        """Whether the commit that took a member from its class also gave the class other bases."""
        removal, holder = gone.removal, gone.qualified.rpartition(".")[0]
        if removal.kind != SYMBOL or not holder or not removal.commit:
            return False

        def gained_a_base() -> bool:
            code = self._past.code(versions := self._versions(removal))
            before, after = (_bases(code[version].get(holder, "")) for version in versions)
            return any(not self._present.definitions(base) or base == holder for base in after - before)

        key = ("inherited", self._past.head, removal.commit, removal.path, holder)
        return self._past.memo.recall(key, gained_a_base)
