"""The steps that find stale mentions. Each costs more than the one before, and has far fewer names to look at."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from cadre.drift.docs import scan
from cadre.drift.docs.evidence import Gone, RemovalFinder
from cadre.drift.docs.intent import exempt_lines, forbidden_names, is_about_the_past
from cadre.drift.docs.present import Present
from cadre.drift.docs.successors import Successors
from cadre.drift.docs.suspects import Doc, Suspect, possibly_removed
from cadre.drift.mentions import PATH, SYMBOL, Mention, mentions
from cadre.drift.past import Past
from cadre.git import lineage
from cadre.graph.checkout import Checkout
from cadre.store.memo import Removal

StaleFields = tuple[str, int, str, str, str, str]
"""The fields of a `StaleMention`."""


def _checkable_mentions(path: str, text: str) -> list[Mention]:
    """A doc's mentions, without those that name something removed on purpose."""
    if is_about_the_past(path, text):
        return []
    exempt, forbidden = exempt_lines(text), forbidden_names(text)
    return [
        mention
        for mention in mentions(text)
        if mention.line not in exempt
        and mention.name.rpartition(".")[2] not in forbidden.get(mention.line, "")
    ]


def _suspects(past: Past, present: Present, docs: Sequence[str]) -> Iterator[Suspect]:
    keys = {path: ("mentions", path, past.checkout.view.files[path].sha256) for path in docs}
    cached = past.recall_many(
        keys, lambda missing: {path: _checkable_mentions(path, present.text(path)) for path in missing}
    )
    # Nearly every name still exists, so each is looked up once in the checkout before any history is read.
    distinct = {(kind, name) for rows in cached.values() for kind, name, *_ in rows}
    defined = present.defined_among({part for _, name in distinct for part in name.split(".")})
    to_look_up = {(kind, name): possibly_removed(present, defined, kind, name) for kind, name in distinct}
    if not (names := set(chain.from_iterable(to_look_up.values()))):
        return
    scan.scan_recent(past)
    removals: dict[str, list[Removal]] = defaultdict(list)
    for removal in (*past.memo.removals(names), *scan.uncommitted_removals(past.checkout, names)):
        removals[removal.name].append(removal)
    for path, rows in cached.items():
        doc = Doc(present, path, removals)
        for mention in map(Mention._make, rows):
            if not removals.keys().isdisjoint(to_look_up[mention.kind, mention.name]):
                yield from doc.suspects(mention)


def _now_ignored(past: Past, removals: list[Removal]) -> set[str]:
    """The removed paths that git now ignores. Those are generated, so a doc is still right to name them."""
    files = {removal.path for removal in removals if removal.kind == PATH}
    folders = {f"{removal.path}/" for removal in removals if removal.kind == scan.FOLDER}
    if not (names := sorted(files | folders)):
        return set()
    rules = [info.sha256 for path, info in past.checkout.view.files.items() if path.endswith(".gitignore")]
    ignored = past.memo.recall(("ignored", rules, names), lambda: sorted(lineage.ignored(past.repo, names)))
    return {name.removesuffix("/") for name in ignored}


def _stale_name(mention: Mention, gone: Gone) -> str:
    """The mentioned name, cut after the part that was removed."""
    if mention.kind != SYMBOL:
        return mention.name
    parts = mention.name.split(".")
    return ".".join(parts[: parts.index(gone.removal.name.partition(".")[0]) + 1])


def check_docs(checkout: Checkout, docs: Sequence[str]) -> Iterator[StaleFields]:
    past, present = Past(checkout), Present(checkout)
    if not (suspects := list(_suspects(past, present, docs))):
        return
    finder = RemovalFinder(past, present)
    successors = Successors(past, present, finder)
    confirmed = finder.confirm(suspects)
    ignored = _now_ignored(past, [gone.removal for gone in confirmed if gone])
    seen: set[object] = set()
    for suspect, gone in zip(suspects, confirmed, strict=True):
        if gone is None or (gone.removal.path in ignored and not gone.qualified):
            continue
        path, mention = suspect.doc, suspect.mention
        keys = {(path, mention.line, mention.name), (path, mention.line, gone)}
        if keys & seen:
            continue
        name = _stale_name(mention, gone)
        word = name.rpartition(".")[2] if mention.kind == SYMBOL else name
        if suspect.is_ambiguous and not finder.was_documented(suspect, word, gone.removal):
            continue
        seen |= keys
        successor = successors.of(suspect, gone)
        if successor or not (suspect.needs_successor or finder.is_inherited_now(gone)):
            yield path, mention.line, name, mention.kind, gone.removal.commit, successor
