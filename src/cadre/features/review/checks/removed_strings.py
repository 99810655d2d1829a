"""Left behind: an environment variable, a flag, a column, a task or a key is gone, and is still set or named."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cadre.base.model import Role
from cadre.base.text.paths import shown
from cadre.features.review.change import Change, Context, Mention, is_compound
from cadre.features.review.finding import LEFT_BEHIND, Finding
from cadre.graph.diffs.change import FileChange, Version
from cadre.syntax.keys import keys_of
from cadre.syntax.languages import is_code


class NamedByString(NamedTuple):
    """A kind of thing that code declares or reads by a string."""

    noun: str
    files: str
    """A pattern for the paths that declare it. If empty, any source file does."""
    declared: str
    """A pattern for a line that declares or reads one. The last group that matches is its name."""
    mentioned: str = r"(?<![\w$-])NAME(?![\w$-])"


_QUOTE = "[\"'`]"
KINDS = (
    NamedByString(
        "The environment variable",
        "",
        rf"(?i:env)\w*(?:\.\w+|::\w+)?(?:[(\[]\s*{_QUOTE}|\.|:\")([A-Z][A-Z\d_]{{2,}})\b|\$\{{([A-Z][A-Z\d]*_\w+):[-?]",
        r"(?<![\w-])NAME(?![\w-])",
    ),
    NamedByString(
        "The flag",
        "",
        rf"(?i:option|argument|flag|opts\.on|\barg\b|case\b|===?|long:|name:)"
        rf".{{0,40}}?{_QUOTE}(?:-\w, *)?(--[a-z][\w-]+)"
        rf"|^\s*{_QUOTE}(--[a-z]\w*-[\w-]+){_QUOTE},$",
    ),
    NamedByString(
        "The flag",
        r"\.go$",
        r"(?i:flags?)(?:\(\))?\.[A-Z]\w*\((?:&[\w.]+, )?\"([a-z][\w-]+)\"",
        r"(?<![\w-])--?NAME(?![\w-])",
    ),
    NamedByString(
        "The setting",
        "",
        rf"\b(?i:\w*(?:config|settings?|cfg|conf|viper))(?:\.\w*(?i:get|fetch|dig)\w*)?[(\[]{_QUOTE}([\w.-]+){_QUOTE}",
    ),
    NamedByString("The column", r"(^|/)db/schema\.rb$", r"^\s+t\.(?!index|check)\w+ \"(\w+_\w+)\""),
    NamedByString(
        "The column", r"(?i)(^|/)(schema|structure|latest)\.sql$", r"^\s+[`\"]?([a-z]+_\w+)[`\"]? [A-Za-z]"
    ),
    NamedByString(
        "The make target", r"(?i)(^|/)makefile$|\.mk$", r"^([a-z][\w-]*):(?!=)", r"\bmake +NAME(?![\w-])"
    ),
    NamedByString(
        "The script",
        r"(^|/)package\.json$",
        r"^\s+\"([a-z][\w:-]*)\": \"(?![\^~\d<>*]|workspace:|npm:|catalog:)",
        r"\b(?:npm run|(?:yarn|pnpm|bun)(?: run)?) +NAME(?![\w:-])",
    ),
)
_MOST_FILES = 100
_READ_BY_OTHER_PROGRAMS = re.compile(
    r"(ANTHROPIC|AWS|AZURE|CARGO|DOCKER|GH|GIT|GITHUB|GOOGLE|LC|LD|NODE|NPM|OPENAI|OTEL|PIP|RUST|SSH|SSL|UV|XDG)_"
    r"|PYTHON|PG[A-Z]|\w+_PROXY$|(FORCE|NO)_COLOR$"
)
_IS_SET = r"""^\W*NAME["']?\s*[:=]"""


def _declares(kind: NamedByString, path: str, role: Role, language: str) -> bool:
    return bool(re.search(kind.files, path)) if kind.files else role is Role.SOURCE and is_code(language)


def _names_on(kind: NamedByString, version: Version, numbers: list[int]) -> dict[str, int]:
    return {
        match[match.lastindex or 0]: number
        for number in version.code(numbers)
        for match in re.finditer(kind.declared, version.lines[number - 1][:500])
    }


def _successor(change: Change, kind: NamedByString, file: FileChange, name: str, line: int) -> str:
    """The name that took its place on the same line, if no older line has that name."""
    hunk = next(hunk for hunk in file.hunks if line in hunk.removed)
    for new, number in _names_on(kind, file.new, list(hunk.added)).items():
        is_in_place = (
            file.new.lines[number - 1].replace(new, name).strip() == file.old.lines[line - 1].strip()
        )
        if (
            is_in_place
            and new != name
            and not any(not change.is_added(mention.location) for mention in _mentions(change, kind, new))
        ):
            return new
    return ""


def _mentions(change: Change, kind: NamedByString, name: str) -> list[Mention]:
    pattern = re.compile(kind.mentioned.replace("NAME", re.escape(name)))
    return list(change.occurrences(pattern, change.files_with(name)))


def _nested_settings(change: Change, name: str) -> Iterator[Mention]:
    """A file of settings spells `mail.host` as `host` below `mail`."""
    last = re.compile(re.escape(name.rpartition(".")[2]))
    for path in change.files_with(name) if "." in name else ():
        if change.role(path) is Role.CONFIG and (
            line := keys_of(path, change.graph.modules.text(path)).get(name)
        ):
            yield from (
                mention for mention in change.occurrences(last, [path]) if mention.location.line == line
            )


def _may_be_put_together(change: Change, name: str) -> bool:
    """Whether added code builds names that this one fits, as `${prefix}_CLIENT_ID` fits `AUTH_CLIENT_ID`."""
    added = "\n".join(file.new.lines[number - 1] for file in change.files for number in file.added)
    endings = re.findall(r"""(?:\}|%s|\+ ?["'])([_.-][\w.-]+)["'`]""", added)
    beginnings = re.findall(r"""["'`]([\w.-]+[_.-])(?:[$#]?\{|%s|["'] ?\+)""", added)
    return name.endswith(tuple(endings)) or name.startswith(tuple(beginnings))


def _is_still_declared(change: Change, kind: NamedByString, name: str, mentions: list[Mention]) -> bool:
    if kind.files and not kind.files.endswith(r"\.go$"):
        declarers = (path for path in change.holders(name) if re.search(kind.files, path))
        return any(
            name in match.groups()
            for path in declarers
            for line in change.lines(path)
            for match in re.finditer(kind.declared, line)
        )
    if _may_be_put_together(change, name):
        return True
    bare = name.lstrip("-").removeprefix("no-")
    quoted = re.compile(rf"{_QUOTE}-*{re.escape(bare)}{_QUOTE}")
    in_source = [path for path in change.files_with(bare) if change.role(path) is Role.SOURCE]
    # A parser of flags or settings may be given the name without its dashes, or as a field.
    return any(change.occurrences(quoted, in_source)) or any(
        mention.location.path in in_source and mention.context in (Context.CODE, Context.STRING)
        for mention in mentions
    )


def _finding(change: Change, kind: NamedByString, file: FileChange, name: str, line: int) -> Finding | None:
    is_specific = is_compound(re.sub(r"[.-]", "_", name.lstrip("-")))
    if not kind.files and (len(change.holders(name)) > _MOST_FILES or _READ_BY_OTHER_PROGRAMS.match(name)):
        return None
    mentions, successor = (
        [*_mentions(change, kind, name), *_nested_settings(change, name)],
        _successor(change, kind, file, name, line),
    )
    if any(change.is_added(mention.location) and mention.context is not Context.DOC for mention in mentions):
        return None
    # A removed flag or variable of one word may be any other program's.
    if not (successor or is_specific or kind.files) or (
        not successor and _is_still_declared(change, kind, name, mentions)
    ):
        return None
    if not is_specific and not kind.files and not name.isupper() and not name.startswith("--"):
        is_set = re.compile(_IS_SET.replace("NAME", re.escape(name)) + rf"|{_QUOTE}{re.escape(name)}{_QUOTE}")
        mentions = [mention for mention in mentions if is_set.search(mention.match.string)]
    places = change.in_order(mention.location for mention in mentions if not change.is_deliberate(mention))
    if not places:
        return None
    fate = f"was renamed to `{successor}` in" if successor else "was removed from"
    verb = (
        "set"
        if change.role(places[0].path) is Role.CONFIG
        and re.search(_IS_SET.replace("NAME", re.escape(name)), change.line(places[0]))
        else "named"
    )
    return Finding(
        LEFT_BEHIND,
        f"{kind.noun} `{name}` {fate} {shown(file.path)}, and is still {verb} here.",
        places,
        cause=file.path,
    )


def removed_strings(change: Change) -> Iterator[Finding]:
    seen = set()
    for file in change.files:
        for kind in KINDS:
            if file.removed and _declares(kind, file.old.path, file.role, file.language):
                kept = _names_on(kind, file.new, file.added)
                for name, line in _names_on(kind, file.old, file.removed).items():
                    if (
                        name not in kept
                        and name not in seen
                        and (finding := _finding(change, kind, file, name, line))
                    ):
                        seen.add(name)
                        yield finding
