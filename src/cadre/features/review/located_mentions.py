"""Finds text that names a removed definition together with its old type, its old file or its old module.

Such text can mean nothing else, so it is reported even if other code has the same name.
"""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from cadre.base.text.terms import whole_word
from cadre.features.review.change import Change, Context, Mention, is_compound
from cadre.features.review.finding import Location
from cadre.features.review.old_names import is_on_a_library
from cadre.features.review.removals import Removal
from cadre.features.review.surviving_names import OFFERS_UNSEEN_NAMES
from cadre.graph.diffs.change import FileChange
from cadre.syntax.languages import family


def _in_prose(change: Change, pattern: re.Pattern[str], *words: str) -> Iterator[Mention]:
    """The matches in the comments and docs of the files that have all of these words."""
    paths = sorted(filter(change.is_kept_current, set.intersection(*map(change.holders, words))))
    for mention in change.occurrences(pattern, paths):
        if mention.context in (Context.DOC, Context.COMMENT) and not change.is_deliberate(mention):
            yield mention


def _with_its_type(change: Change, removal: Removal) -> Iterator[Mention]:
    """The mentions such as `Cart.total`, if the type stays and no longer has that member."""
    graph, owner, name = change.graph, removal.owner, removal.name
    types = graph.modules.types_named(owner, family(removal.file.language)) if owner else []
    if not types or any(graph.names.member(named, name) for named in types):
        return
    if any(kept.parent.rpartition(".")[2] == owner for _, kept in change.view.named([name])):
        return
    # A pattern that starts with plain text is searched much faster than one that starts by looking behind.
    start = re.escape(owner)
    pattern = re.compile(rf"{start}(?<![\w$]{start})(?:\.|::|#){re.escape(name)}(?![\w?!])")
    yield from (
        found for found in _in_prose(change, pattern, owner, name) if not is_on_a_library(change, found)
    )
    if removal.file.language == "php":  # Laravel names an action as `CartController@show`.
        action = f"{owner}@{name}"
        mentions = change.occurrences(whole_word(action), change.files_with(action))
        yield from (mention for mention in mentions if not change.is_deliberate(mention))


def _with_its_file(change: Change, removal: Removal, new_path: str) -> Iterator[Mention]:
    """The mentions on a line that also has the name of the file which the definition left."""
    file, name = removal.file, removal.name
    old_name = basename(file.old.path)
    if file.status != "changed" or not is_compound(name) or old_name == basename(new_path):
        return
    if old_name in map(basename, change.graph.modules.definers(name)):
        return  # Another file of that name may be the one that is meant.
    if re.search(rf"\bexport \{{[^{{}}]*\b{re.escape(name)}\b", file.new.plain):
        return  # The file still passes the name on.
    in_the_file = re.compile(
        rf"(?<![\w-]){re.escape(old_name)}\W{{1,4}}(?:s )?\W?{re.escape(name)}\b"
        rf"|\b{re.escape(name)}\W{{1,5}}(?:in |from )?\W?[\w./-]*(?<![\w-]){re.escape(old_name)}\b"
    )
    for mention in _in_prose(change, whole_word(name), name, old_name):
        if in_the_file.search(mention.match.string):
            yield mention


def mentions_by_module(change: Change, file: FileChange, name: str) -> Iterator[Mention]:
    """The strings, settings and docs that give a name with a module which lacks it now.

    Tasks, mocks and entry points are written as `shop.tasks.purge` or `shop.cli:main`, and Go's linker takes
    `-X main.version=1`.
    """
    *folders, stem = file.old.path.rpartition(".")[0].removesuffix("/__init__").split("/")
    if file.language == "go" and (package := re.search(r"(?m)^package (\w+)", file.old.plain)):
        word, pattern = package[1], rf"-X[ =][\"']?(\S*/)?{package[1]}\.{re.escape(name)}="
        beside = (path for path in change.graph.modules.definers(name) if dirname(path) == dirname(file.path))
        is_kept = any(beside)
    elif file.language == "python" and folders and file.status == "changed":
        word, pattern = stem, rf"(?<!\w){re.escape(f'{folders[-1]}.{stem}')}[.:]{re.escape(name)}\b"
        new = change.graph.file(file.path)
        is_declared = (
            new.named(name)
            or name in new.bindings
            or any(row.first < 0 for row in new.table.declarations(name))
        )
        is_kept = bool(
            is_declared or file.path.endswith("__init__.py") or OFFERS_UNSEEN_NAMES.search(file.new.plain)
        )
    else:
        return
    paths = sorted(filter(change.is_kept_current, change.holders(word) & change.holders(name)))
    for mention in () if is_kept else change.occurrences(re.compile(pattern), paths):
        if mention.context is not Context.CODE and not change.is_deliberate(mention):
            yield mention


def located_mentions(change: Change, removal: Removal, new_path: str) -> list[Location]:
    """`new_path` is the file that the definition moved to, or empty if it did not move."""
    mentions = [*_with_its_type(change, removal), *_with_its_file(change, removal, new_path)]
    mentions += () if removal.owner else mentions_by_module(change, removal.file, removal.name)
    return [mention.location for mention in mentions]
