"""Finds the uses of a moved or deleted file by the name that a framework derives from its path."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from cadre.features.review.change import Change
from cadre.features.review.finding import Location
from cadre.graph.links import template_name

# Commands of Django, pages of Next and SvelteKit, examples of Cargo and partials of EJS. Each has a pattern for its
# path, and one for a use.
_NAMED_BY_THEIR_PATH = (
    (r"/management/commands/(\w+)\.py$", r"""(manage\.py |django-admin |call_command\(["'])NAME\b"""),
    (
        r"(?:^|/)(?:app|routes)/([\w()/-]*\w)/(?:page\.[jt]sx|\+page\.svelte)$",
        r"""(href[=:] ?\{?|(goto|push|redirect)\()["'`]/NAME["'`?#]""",
    ),
    (r"(?:^|/)examples/([\w-]+)(?:/main)?\.rs$", r"--example[ =]NAME(?![\w-])"),
    (r"(?:^|/)views/([\w/-]+)\.ejs$", r"""\binclude\(["'][./]*NAME["']"""),
)


def _template_uses(change: Change, old: str) -> Iterator[Location]:
    for path, request in change.view.asking_for(template_name(old).lower(), ["template"]):
        now = change.graph.links.templates(path, request.key)
        # Rails looks for a partial without a folder only beside the view, and among those of the application.
        if "/" not in request.key and dirname(path) == dirname(old) and path.endswith(".erb"):
            now = [other for other in now if dirname(other) == dirname(old) or "/application/" in other]
        if not now and change.earlier.links.templates(path, request.key) == [old]:
            yield Location(path, request.line)


def _name_given_by(path: str) -> tuple[str, str]:
    """The name that a framework derives from a path, and a pattern for its use. Both are empty if it has none."""
    for path_pattern, use in _NAMED_BY_THEIR_PATH:
        if match := re.search(path_pattern, path):
            # A folder in round brackets only groups pages.
            name = re.sub(r"\([\w-]+\)/", "", match[1])
            return name, use.replace("NAME", re.escape(name))
    return "", ""


def _uses_of_its_name(change: Change, old: str) -> Iterator[Location]:
    name, use = _name_given_by(old)
    if not name:
        return
    similar = (path for path in change.view.files if basename(name) in path)
    has_another_file = any(_name_given_by(path)[0] == name for path in similar)
    # A page with a parameter may now answer at that address, and a new mention, such as a redirect, keeps it alive.
    has_a_parameter = any(path.startswith(f"{dirname(dirname(old))}/[") for path in change.view.files)
    is_written_anew = any(
        name in file.new.lines[number - 1] for file in change.files for number in file.added
    )
    settings = (path for path in change.holders(name) if basename(path).startswith("next.config."))
    is_redirected = any(
        re.search(rf"""source: ["']/{re.escape(name)}["']""", change.text(path)) for path in settings
    )
    if not (has_another_file or has_a_parameter or is_written_anew or is_redirected):
        mentions = change.occurrences(re.compile(use), change.files_with(name))
        yield from (mention.location for mention in mentions if not change.is_deliberate(mention))


def uses_by_derived_name(change: Change, old: str) -> list[Location]:
    return [*_template_uses(change, old), *_uses_of_its_name(change, old)]
