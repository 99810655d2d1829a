"""Left behind: a heading of a Markdown doc was renamed or removed, and a link still points at it."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath, splitext

from cadre.base.model import Definition
from cadre.base.text.paths import shown
from cadre.base.text.quoting import one_line
from cadre.features.review.change import Change, Mention
from cadre.features.review.finding import LEFT_BEHIND, Finding
from cadre.graph.diffs.change import FileChange, Version

_PAGES_OF_A_FOLDER = ("index", "readme")


def _fragment_of(version: Version, heading: Definition) -> str:
    """What follows the `#` in a link to a heading, as GitHub and most site generators spell it."""
    if explicit := re.search(r"\{ ?#([\w-]+) ?\}", version.lines[heading.line - 1]):
        return explicit[1]
    title = re.sub(r"\]\([^()]*\)|<[^<>`]*>(?!`)", "", heading.name)
    return re.sub(r"[^\w -]", "", title.strip().lower()).replace(" ", "-")


def _letters(text: str) -> str:
    """Generators differ in what they do with signs, so fragments are compared without them."""
    return re.sub(r"[\W_]", "", text)


def _page_of(path: str) -> str:
    """A doc's path as a site has it: without the suffix, and without the name of an index page."""
    stem = splitext(path)[0] if path.endswith((".md", ".mdx", ".html")) else path.rstrip("/")
    return dirname(stem) if basename(stem).lower() in _PAGES_OF_A_FOLDER else stem


def _leads_to(change: Change, link: Mention, doc: str) -> bool:
    """Whether the part of a link before its `#` means this doc."""
    before = link.match.string[: link.match.start()]
    target = re.split(r"""[\s("'<=`]""", before)[-1]
    if not target:
        return link.location.path == doc and before.endswith(("](", 'href="', "]: "))
    if re.search(r"/(blob|tree)/(?!main/|master/|develop/)", target):
        return False  # The link is pinned to another version.
    if "/tree/" in target and basename(doc).lower() != "readme.md":
        return False  # The page of a folder shows only its README.
    relative = normpath(join(dirname(link.location.path), target))
    if relative in change.view.files:
        return relative == doc
    # A site serves the doc under some other root, so only the page's name can be compared.
    name = basename(_page_of(doc))
    namesakes = [path for path in change.view.files if basename(_page_of(path)) == name]
    return bool(name) and name == basename(_page_of(target)) and namesakes == [doc]


def _findings_in(change: Change, file: FileChange) -> Iterator[Finding]:
    headings = file.new.parsed.definitions
    kept = {_letters(_fragment_of(file.new, heading)) for heading in headings}
    kept.update(map(_letters, re.findall(r"""\b(?:id|name)=["']?([\w-]+)""", file.new.plain)))
    for gone in file.old.parsed.definitions:
        fragment = _fragment_of(file.old, gone)
        if not _letters(fragment) or _letters(fragment) in kept:
            continue
        links = change.occurrences(
            re.compile(rf"#{re.escape(fragment)}(?![\w-])"), change.files_with(fragment)
        )
        if places := change.in_order(link.location for link in links if _leads_to(change, link, file.path)):
            hunks = [hunk for hunk in file.hunks if gone.line in hunk.removed and len(hunk.removed) == 1]
            new = [new for new in headings for hunk in hunks if list(hunk.added) == [new.line]]
            fate = f"is now `#{_fragment_of(file.new, new[0])}` in" if new else "was removed from"
            message = f"The heading `#{one_line(fragment, 80)}` {fate} {shown(file.path)}, and is still linked here."
            yield Finding(
                LEFT_BEHIND, message, places, cause=file.path, subject="" if new else f"#{fragment}"
            )


def renamed_headings(change: Change) -> Iterator[Finding]:
    for file in change.files:
        if file.status == "changed" and file.removed and file.path.endswith((".md", ".mdx")):
            yield from _findings_in(change, file)
