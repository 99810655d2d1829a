"""Left behind: an environment variable, a flag, a column, a task or a key is gone, and is still set or named."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from cadre.base.model import Role
from cadre.base.text.paths import shown
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import words_of
from cadre.features.review.change import Change, Context, Mention, is_compound
from cadre.features.review.finding import LEFT_BEHIND, Finding
from cadre.features.review.named_by_string import FLAG, GO_FILES, KINDS, QUOTE, VARIABLE, NamedByString
from cadre.graph.code_file import CALLABLE_KINDS
from cadre.graph.diffs.change import FileChange, Version
from cadre.syntax.keys import keys_of
from cadre.syntax.languages import is_code

_MOST_FILES = 100
# Code that sets a variable does so for some other program.
_SETS_A_VARIABLE = lazy_pattern(
    r"""(?i)(set_?env|putenv|set_var)\(|\.env\("\w+", |env\w*\[["']\w+["']\] *=[^=]"""
)
_READ_BY_OTHER_PROGRAMS = lazy_pattern(
    r"(ANTHROPIC|AWS|AZURE|BUNDLE|CARGO|DOCKER|GH|GIT|GITHUB|GOOGLE|LC|LD|NODE|NPM|OPENAI|OTEL|PIP|RACK|RAILS|RUST|SSH|SSL|UV|XDG)_"
    r"|(BITBUCKET|BUILDKITE|CI_COMMIT|CIRCLE|RUNNER|TRAVIS)_"
    r"|PYTHON|PG[A-Z]|(POSTGRES|MYSQL|MARIADB)_(DB|DATABASE|USER|(ROOT_)?PASSWORD)$"
    r"|SECRET_KEY_BASE$|\w+_PROXY$|(FORCE|NO)_COLOR$|CLICOLOR"
)
_SETTINGS_OF_A_TEST_RUNNER = lazy_pattern(r"(^|/)(cypress|jest|playwright|vitest)\.([\w.]+\.)?config\.")
_OPENS_A_TABLE = lazy_pattern(r"(?i)\s*(model \w+ \{|create[ _]table\b)")
_BEGINNING = r"""["'`]([\w.-]+[_.-])(?:[$#]?\{|%s|["'] ?\+)"""
# A flag that follows one of these commands is that command's own.
_OTHER_PROGRAM = lazy_pattern(
    r"\b(apk|apt(-get)?|curl|git|helm|kubectl|rsync|wget|(docker|podman)( buildx| compose)? build"
    r"|(npm|pnpm|yarn|pip3?|bundle|poetry|uv) (ci|install|sync)|(cargo|go) (build|install|test))"
    r"( (?!--? )[^\s|&;`]+)* $"
)


def _may_declare(kind: NamedByString, file: FileChange) -> bool:
    if kind.files:
        is_a_sample = file.role is Role.TEST and "factories" not in kind.files
        return (
            bool(re.search(kind.files, file.old.path) and re.search(kind.marker, file.old.plain))
            and not is_a_sample
        )
    if _SETTINGS_OF_A_TEST_RUNNER.search(file.path):
        return False  # The tests themselves may read what their runner no longer does.
    has_embedded_ruby = file.role is Role.CONFIG and "<%=" in file.old.plain
    return (file.role is Role.SOURCE and is_code(file.language)) or has_embedded_ruby


def _declared_on(kind: NamedByString, version: Version, numbers: list[int]) -> dict[str, int]:
    """Maps each name that these lines declare or read to its line number."""
    return {
        match[match.lastindex or 0]: number
        for number in version.code_line_numbers(numbers)
        if not _SETS_A_VARIABLE.search(version.lines[number - 1])
        for match in re.finditer(kind.declared, version.lines[number - 1][:500])
    }


def _successor(change: Change, kind: NamedByString, file: FileChange, name: str, line: int) -> str:
    """The name that replaced `name` on an otherwise equal line. Empty if there is none, or if older lines have it."""
    hunk = next(hunk for hunk in file.hunks if line in hunk.removed)
    old_line = file.old.lines[line - 1].strip()
    for new, number in _declared_on(kind, file.new, list(hunk.added)).items():
        is_in_place = new != name and file.new.lines[number - 1].replace(new, name).strip() == old_line
        is_new = not re.search(rf"(?m)^{re.escape(new)}\b(?!-)", file.old.plain)
        if (
            is_in_place
            and is_new
            and all(change.is_added(mention.location) for mention in _mentions(change, kind, file, new))
        ):
            return new
    return ""


def _mentions(change: Change, kind: NamedByString, file: FileChange, name: str) -> list[Mention]:
    searched = name if "NAME" in kind.mentioned else " ".join(words_of(name))
    mentions = change.occurrences(kind.mention_pattern(name, file.old.path), change.files_with(searched))
    return [
        mention
        for mention in mentions
        if kind.noun != FLAG or not _OTHER_PROGRAM.search(mention.match.string[: mention.match.start()])
    ]


def _nested_settings(change: Change, name: str) -> Iterator[Mention]:
    """The mentions of a dotted name in files of settings, which spell `mail.host` as `host` below `mail`."""
    last_part = re.compile(re.escape(name.rpartition(".")[2]))
    for path in change.files_with(name) if "." in name else ():
        if change.role(path) is Role.CONFIG and (line := keys_of(path, change.text(path)).get(name)):
            mentions = change.occurrences(last_part, [path])
            yield from (mention for mention in mentions if mention.location.line == line)


def _may_be_put_together(change: Change, name: str) -> bool:
    """Whether code builds names that this one fits, as `${prefix}_CLIENT_ID` fits `AUTH_CLIENT_ID`."""
    added = "\n".join(file.new.lines[number - 1] for file in change.files for number in file.added)
    endings = re.findall(r"""(?:\}|%s|\+ ?["'])([_.-][\w.-]+)["'`]""", added)
    beginnings = re.findall(_BEGINNING, added)
    if name.endswith(tuple(endings)) or name.startswith(tuple(beginnings)):
        return True
    # Older code counts only if it shares two words with the name, as it may build quite other names.
    start = "_".join(name.split("_")[:2]) if name.count("_") > 1 and name.isupper() else ""
    sources = (path for path in (change.holders(start) if start else ()) if change.role(path) is Role.SOURCE)
    older = (beginning for path in sources for beginning in re.findall(_BEGINNING, change.text(path)))
    return any(name.startswith(beginning) and beginning.startswith(start) for beginning in older)


def _is_read_by_a_command(change: Change, mention: Mention) -> bool:
    """Whether a workflow or a script expands a variable for its own use, and does not just pass it on by that name."""
    path, line = mention.location.path, mention.match.string
    is_expanded = line[: mention.match.start()].endswith(("$", "${")) and line.count(mention.match[0]) == 1
    return is_expanded and mention.context is Context.DATA and change.role(path) is Role.CONFIG


def _is_declared_elsewhere(change: Change, kind: NamedByString, name: str) -> bool:
    declarers = (path for path in change.holders(name) if kind.files and re.search(kind.files, path))
    return any(
        name in match.groups()
        for path in declarers
        for line in change.lines(path)
        if name in line
        for match in re.finditer(kind.declared, line)
    )


def _may_be_kept(file: FileChange, name: str) -> bool:
    """Whether a new line of the declaring file has the name as a string, or takes in the fields of another type."""
    kept = re.compile(rf"""(?i)["']{"[_-]?".join(words_of(name))}["']|\(flatten\b|,(inline|squash)\b""")
    return any(kept.search(file.new.lines[number - 1]) for number in file.new.code_line_numbers(file.added))


def _may_be_derived(change: Change, name: str) -> bool:
    """Whether the change added a field or a parameter from which a library can derive the name.

    `dry_run` gives the flag `--dry-run`, and with a prefix the variable `APP_DRY_RUN`.
    """
    words = words_of(name)
    endings = [words, words[1:]] if name.isupper() and len(words) > 2 else [words]
    return any(
        words_of(declared) in endings
        for file in change.files
        if file.role is Role.SOURCE
        for number in file.new.code_line_numbers(file.added)
        for declared in re.findall(
            r"(?:^\s+(?:pub(?:\(\w+\))? )?|[(,] ?)(\w+)(?:: | +[a-z*\[].* `)", file.new.lines[number - 1]
        )
        if declared != name
    )


def _is_now_computed(change: Change, column: str) -> bool:
    """Whether a method has the name of a column, so that code gets the value without the column."""
    namesakes = change.view.named([column, f"{column}?"])
    return any(own.kind in CALLABLE_KINDS and change.role(path) is Role.SOURCE for path, own in namesakes)


def _is_still_declared(change: Change, kind: NamedByString, name: str, mentions: list[Mention]) -> bool:
    """Whether the project still declares or reads the name somewhere, perhaps in another way."""
    if kind.noun in (FLAG, VARIABLE) and _may_be_derived(change, name):
        return True
    if kind.noun == "The column" and _is_now_computed(change, name):
        return True
    if kind.files and kind.noun != FLAG:
        # A query can give the name to a value that it computes, and a struct of Go to a field of its API.
        in_go = [path for path in change.files_with(name) if kind.files == GO_FILES and path.endswith(".go")]
        return any(
            re.search(r"(?i)\bas $", mention.match.string[: mention.match.start()]) for mention in mentions
        ) or any(f'json:"{name}' in change.text(path) for path in in_go)
    # Pydantic reads the variable `API_KEY` for a field `api_key`.
    with_the_field = change.graph.modules.definers(name.lower()) if kind.noun == VARIABLE else ()
    if any("BaseSettings" in change.text(path) for path in with_the_field):
        return True
    read_by_settings = re.compile(
        rf"""(env\((\w+:)*["']?|ENV\[["']|\$\(|process\.env\.){re.escape(name)}\b"""
    )
    if _may_be_put_together(change, name) or any(
        _is_read_by_a_command(change, mention) for mention in mentions
    ):
        return True
    if any(
        read_by_settings.search(mention.match.string)
        for mention in mentions
        if change.role(mention.location.path) is Role.CONFIG or "process.env." not in mention.match.string
    ):
        return True
    bare = (name.replace("_", "-") if kind.noun == FLAG else name).lstrip("-").removeprefix("no-")
    quoted = re.compile(rf"{QUOTE}-*{re.escape(bare)}{QUOTE}")
    if any(mention.match[0].endswith(f'("{name}"') for mention in mentions):
        return False  # Go code asks its parser for a flag that no line declares.
    in_source = [path for path in change.files_with(bare) if change.role(path) is Role.SOURCE]
    # A parser of flags or settings may be given the name without its dashes, or as a field.
    return any(change.occurrences(quoted, in_source)) or any(
        mention.location.path in in_source and mention.context in (Context.CODE, Context.STRING)
        for mention in mentions
    )


def _may_run_in(change: Change, mention: Mention, folder: str) -> bool:
    """Whether a command may be meant for the tasks of a folder: it stands there, or its file names that folder."""
    path = mention.location.path
    return not folder or path.startswith(f"{folder}/") or basename(folder) in change.text(path)


def _stands_beside_its_successor(change: Change, file: FileChange, new: str, mentions: list[Mention]) -> bool:
    """Whether other source gained the new name and lost no line, so that there are now two names on purpose."""
    paths = {mention.location.path for mention in mentions} & change.by_path.keys() - {file.path}
    return any(
        other.role is Role.SOURCE
        and not other.removed
        and any(new in other.new.lines[line - 1] for line in other.added)
        for other in map(change.by_path.__getitem__, paths)
    )


def _finding(change: Change, kind: NamedByString, file: FileChange, name: str, line: int) -> Finding | None:
    if not kind.files and (len(change.holders(name)) > _MOST_FILES or _READ_BY_OTHER_PROGRAMS.match(name)):
        return None
    mentions = [*_mentions(change, kind, file, name), *_nested_settings(change, name)]
    if any(change.is_added(mention.location) and mention.context is not Context.DOC for mention in mentions):
        return None
    if not mentions or _is_declared_elsewhere(change, kind, name) or _may_be_kept(file, name):
        return None
    successor = _successor(change, kind, file, name, line)
    if successor and _stands_beside_its_successor(change, file, successor, mentions):
        successor = ""
    prefix = name.removesuffix(successor).rstrip("_") if successor and name.endswith(successor) else ""
    if prefix and any(
        re.search(rf"{QUOTE}{re.escape(prefix)}_?{QUOTE}", other.new.plain) for other in change.files
    ):
        return None  # The prefix is now added when the name is read.
    if kind.noun == VARIABLE and change.graph.modules.definers(name):
        # Code that has the name of a constant means that constant.
        mentions = [
            mention
            for mention in mentions
            if mention.context is not Context.CODE or "env" in mention.match.string.lower()
        ]
    # A removed flag or variable of one word may be any other program's.
    is_specific = kind.files or is_compound(name)
    # Another command may have a flag of the same name, whereas a variable means one thing in the whole program.
    may_live_on = not successor or (kind.noun == FLAG and not is_compound(name))
    if not (successor or (is_specific and not kind.only_if_renamed)) or (
        may_live_on and _is_still_declared(change, kind, name, mentions)
    ):
        return None
    assignment = rf"""^\W*{re.escape(name)}["']?\s*[:=]"""
    # A name that is a plain word counts only where it is assigned or quoted.
    if not is_specific and not name.isupper() and not name.startswith("--"):
        assigned_or_quoted = re.compile(rf"{assignment}|{QUOTE}{re.escape(name)}{QUOTE}")
        mentions = [mention for mention in mentions if assigned_or_quoted.search(mention.match.string)]
    # Rails has to ignore a column until it is dropped everywhere.
    mentions = [mention for mention in mentions if "ignored_columns" not in mention.match.string]
    if kind.is_local:
        mentions = [mention for mention in mentions if _may_run_in(change, mention, dirname(file.path))]
    places = change.in_order(mention.location for mention in mentions if not change.is_deliberate(mention))
    if not places:
        return None
    fate = f"was renamed to `{kind.as_written(successor)}` in" if successor else "was removed from"
    name = kind.as_written(name)
    is_set = change.role(places[0].path) is Role.CONFIG and re.search(assignment, change.line(places[0]))
    message = (
        f"{kind.noun} `{name}` {fate} {shown(file.path)}, and is still {'set' if is_set else 'named'} here."
    )
    return Finding(LEFT_BEHIND, message, places, cause=file.path, subject="" if successor else name)


def _went_with_its_table(kind: NamedByString, file: FileChange, line: int) -> bool:
    """Whether a column's whole table was dropped. Code that still needs it names the table, which says more."""
    hunk = next(hunk for hunk in file.hunks if line in hunk.removed)
    above = (file.old.lines[number - 1] for number in range(hunk.removed.start, line))
    return kind.noun == "The column" and any(map(_OPENS_A_TABLE.match, above))


def removed_strings(change: Change) -> Iterator[Finding]:
    reported = set()
    for file in change.files:
        for kind in (kind for kind in KINDS if file.removed and _may_declare(kind, file)):
            kept = _declared_on(kind, file.new, file.added)
            for name, line in _declared_on(kind, file.old, file.removed).items():
                is_candidate = name not in kept and name not in reported
                is_candidate = is_candidate and not _went_with_its_table(kind, file, line)
                if is_candidate and (finding := _finding(change, kind, file, name, line)):
                    reported.add(name)
                    yield finding
