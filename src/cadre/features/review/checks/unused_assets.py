"""Left unused: the change took away the last mention of an image or a template, and the file stays."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename, dirname

from cadre.base.text.paths import shown
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import terms
from cadre.features.review.change import Change
from cadre.features.review.finding import LEFT_UNUSED, Finding, Location
from cadre.features.review.outside_users import is_part_of_an_application, may_be_named_in_an_unread_file
from cadre.graph.diffs.change import FileChange

_IMAGE_OR_TEMPLATE = lazy_pattern(
    r"(?<![\w@./:-])[\w@./-]*\w\.(?:png|jpe?g|gif|webp|avif|svg|html|html\.twig|njk|jinja2?|hbs|ejs)(?![\w.])"
)
_PARTIAL_OF_RAILS = lazy_pattern(r"""\brender[ (](?:partial: )?["']([\w/]*/)?(\w+)["']""")
# Browsers, mail clients, other sites and frameworks ask for these by a name of their own.
_ASKED_FOR_FROM_OUTSIDE = lazy_pattern(
    r"(?i)favicon|logo|touch-icon|(^|/)(og|opengraph)\b|(^|/)(index|\d{3})\.html$"
    r"|templates/(admin|account|registration|bundles|wagtail\w*)/|_(list|detail|form|confirm_delete)\.html$"
    r"|(^|/)(public|static)/.*(mail|\.html$)"
)
_VARIABLE = r"""(?:[$#]?\{|%|\*|<%|["'`] *[+.~,)])"""


def _files_by_name(change: Change) -> dict[str, list[str]]:
    paths = defaultdict(list)
    for path in change.view.files:
        paths[basename(path)].append(path)
    return paths


def _dropped_paths(change: Change, file: FileChange) -> Iterator[str]:
    """The unchanged images and templates that the removed lines of a file named beyond doubt."""
    removed = "\n".join(
        file.old.lines[number - 1][:500] for number in file.old.code_line_numbers(file.removed)
    )
    written = [re.sub(r"^[@.]*/(\.\./)*", "", path) for path in _IMAGE_OR_TEMPLATE.findall(removed)]
    written += (f"{folder}_{name}.html.erb" for folder, name in _PARTIAL_OF_RAILS.findall(removed))
    for tail in dict.fromkeys(written):
        namesakes = change.once(_files_by_name).get(basename(tail), [])
        if (
            len(namesakes) == 1
            and f"/{namesakes[0]}".endswith(f"/{tail}")
            and namesakes[0] not in change.by_path
        ):
            yield namesakes[0]


def _may_be_named(change: Change, path: str) -> bool:
    """Whether some text has the file's stem, or goes on with a variable after its folder or a part of its stem."""
    folder, stem = basename(dirname(path)), basename(path).partition(".")[0].lstrip("_")
    starts = [stem[: joint.end()] for joint in re.finditer(r"[_-]", stem)]
    patterns = {
        stem: rf"(?<![a-zA-Z\d]){re.escape(stem)}(?![\w-])",
        folder: rf"\b{re.escape(folder)}/{_VARIABLE}|/{re.escape(folder)}/?[\"'`]",
        **{start: rf"""["'`/]{re.escape(start)}{_VARIABLE}""" for start in starts},
    }
    return (
        not terms(stem)
        or any(
            re.search(pattern, change.text(other))
            for words, pattern in patterns.items()
            for other in change.holders(words) - {path}
        )
        or may_be_named_in_an_unread_file(change, [stem])
    )


def unused_assets(change: Change) -> Iterator[Finding]:
    last_users = {
        path: file for file in change.files if file.removed for path in _dropped_paths(change, file)
    }
    unused = [
        path
        for path in sorted(last_users)
        if not _ASKED_FOR_FROM_OUTSIDE.search(path)
        and is_part_of_an_application(change, path)
        and not _may_be_named(change, path)
    ]
    if unused:
        user = last_users[unused[0]]
        message = f"Nothing names this file any more. Its last use was in {shown(user.old.path)}."
        yield Finding(LEFT_UNUSED, message, [Location(path, 1) for path in unused], cause=user.path)
