"""Keys of translations and settings that code asks for, and that no file has or has any more."""

import re
from collections.abc import Iterator
from functools import partial

from cadre.base.model import Role
from cadre.base.text.paths import shown
from cadre.features.review.change import Change, Context, is_compound
from cadre.features.review.finding import DOES_NOT_FIT, LEFT_BEHIND, Finding, Location
from cadre.graph.diffs.change import FileChange
from cadre.syntax.keys import keys_of
from cadre.syntax.languages import is_code
from cadre.syntax.roles import locale_of

_TRANSLATION = re.compile(
    r"""(?:(?<![\w$])(?:\$?tc?|trans|trans_choice|translate|__|\$_)\(|@lang\(|i18nKey=)\s*(["'])\.?([\w-][\w.:-]*\w)\1(?!\s*[+.~])"""
)
_HAS_A_DEFAULT = re.compile(r"""\s*,\s*["'`]|.*\bdefault""")
_PLURAL = re.compile(r"_(?:zero|one|two|few|many|other|plural)$")
_KEY_FILE = re.compile(r"\.(json5?|ya?ml|toml|properties|php|[jt]s|ini)$")


def _keys(path: str, text: str) -> dict[str, int]:
    """As code asks for them: without the language that Rails puts first, and with the file that Laravel does."""
    keys, stem = keys_of(path, text), path.rpartition("/")[2].partition(".")[0]
    if path.endswith(".php"):
        return {f"{stem}.{key}": line for key, line in keys.items()}
    return {_PLURAL.sub("", key.removeprefix(f"{locale_of(path)}.")): line for key, line in keys.items()}


def _keys_now(change: Change, path: str) -> dict[str, int]:
    return change.view.remember_of_file(path, "keys", partial(_keys, path, change.graph.modules.text(path)))


def _is_catalog(path: str) -> bool:
    return bool(locale_of(path) and _KEY_FILE.search(path))


def _find(change: Change, key: str, in_any_language: bool) -> Location | None:
    """Code may leave out the start of a key, which a namespace or the place of its template then gives."""
    key = key.rpartition(":")[2]
    paths = [path for path in change.holders(key.rpartition(".")[2]) if _is_catalog(path)]
    for path in sorted(paths, key=lambda path: (locale_of(path) != "en", path)):
        if in_any_language or locale_of(path) == "en":
            stem = path.rpartition("/")[2].partition(".")[0]
            for own, line in _keys_now(change, path).items():
                if f".{stem}.{own}".endswith(f".{key}"):
                    return Location(path, line)
    return None


def _asked_on(file_lines: list[str], numbers: list[int]) -> Iterator[tuple[str, int]]:
    for number in numbers:
        for match in _TRANSLATION.finditer(file_lines[number - 1]):
            if not _HAS_A_DEFAULT.match(match.string, match.end()):
                yield match[2], number


def _uses(change: Change, key: str) -> list[Location]:
    quoted = re.compile(rf"""(?<=["'`:]){re.escape(key)}(?=["'`])""")
    paths = [path for path in change.files_with(key) if not _is_catalog(path)]
    return [
        mention.location
        for mention in change.occurrences(quoted, paths)
        if mention.context in (Context.CODE, Context.STRING) or not change.is_deliberate(mention)
    ]


def _is_read_from_catalogs(change: Change, file: FileChange) -> bool:
    """If a file's older keys are in no language file either, its texts come from somewhere else."""
    older = [key for key, _ in _asked_on(file.old.lines, list(range(1, len(file.old.lines) + 1)))][:5]
    return not older or any(_find(change, key, in_any_language=True) for key in older)


def _is_in_an_unusual_catalog(change: Change, key: str) -> bool:
    """Whether a file declares the key, though its name or its layout is not that of a language file."""
    declared = re.compile(rf"""^\W*{re.escape(key)}["']?\s*[:=]""", re.MULTILINE)
    return any(change.occurrences(declared, sorted(change.holders(key))))


def unknown_keys(change: Change) -> Iterator[Finding]:
    catalogs = [path for path in change.view.files if _is_catalog(path)]
    missing: dict[str, list[Location]] = {}
    for file in change.files if catalogs else ():
        if file.role is Role.SOURCE and is_code(file.language):
            known = {key for key, _ in _asked_on(file.old.lines, file.removed)}
            for key, line in _asked_on(file.new.lines, file.new.code(file.added)):
                if (
                    key not in known
                    and not _find(change, key, in_any_language=True)
                    and _is_read_from_catalogs(change, file)
                    and not _is_in_an_unusual_catalog(change, key)
                ):
                    missing.setdefault(key, []).append(Location(file.path, line))
    if missing and (
        unread := [path for path in catalogs if change.view.files[path].skip and locale_of(path) == "en"]
    ):
        change.unfinished.append(
            f"New translation keys were not checked, as {shown(unread[0])} is not indexed."
        )
        return
    for key, places in missing.items():
        if re.search(r"[._-]|[a-z][A-Z]", key) or key.islower():
            yield Finding(DOES_NOT_FIT, f"No language file has the key `{key}`.", places)


def _renamed_in_code(change: Change, file: FileChange) -> Iterator[Finding]:
    for hunk in file.hunks:
        old, new = (
            list(_asked_on(file.old.lines, list(hunk.removed))),
            list(_asked_on(file.new.lines, list(hunk.added))),
        )
        for (was, old_line), (now, line) in zip(old, new, strict=False):
            is_in_place = (
                file.old.lines[old_line - 1].replace(was, now).strip() == file.new.lines[line - 1].strip()
            )
            if (
                was != now
                and is_in_place
                and not _find(change, now, True)
                and (entry := _find(change, was, True))
            ):
                message = (
                    f"The key `{was}` became `{now}` in {Location(file.path, line)}, but not in this file."
                )
                yield Finding(
                    LEFT_BEHIND,
                    message,
                    [entry, *_uses(change, was), Location(file.path, line)],
                    cause=file.path,
                )


def _removed_from_data(change: Change, file: FileChange) -> Iterator[Finding]:
    old, new = (_keys(side.path, "\n".join(side.lines)) for side in (file.old, file.new))
    added = {line: key for key, line in new.items() if key not in old}
    for key in sorted(old.keys() - new.keys()):
        if "." not in key and not is_compound(key):
            continue
        others = (
            path
            for path in change.holders(key.rpartition(".")[2])
            if path != file.path and _KEY_FILE.search(path) and not is_code(change.view.files[path].language)
        )
        if _is_catalog(file.old.path):
            is_kept = bool(_find(change, key, in_any_language=False))
        else:
            is_kept = any(key in _keys_now(change, path) for path in others)
        hunks = [
            hunk for hunk in file.hunks if old[key] in hunk.removed and len(hunk.added) == len(hunk.removed)
        ]
        successor = next((added.get(hunk.added[hunk.removed.index(old[key])], "") for hunk in hunks), "")
        # A setting that is only left out has its default.
        if (
            not is_kept
            and (successor or _is_catalog(file.old.path))
            and (places := change.in_order(_uses(change, key)))
        ):
            fate = f"was renamed to `{successor}` in" if successor else "was removed from"
            yield Finding(
                LEFT_BEHIND,
                f"The key `{key}` {fate} {shown(file.path)}, and is still used here.",
                places,
                cause=file.path,
            )


def removed_keys(change: Change) -> Iterator[Finding]:
    for file in (file for file in change.files if file.removed):
        is_settings = (
            file.role is Role.CONFIG and re.search(r"(?i)config|settings", file.old.path)
        ) or re.search(r"(^|/)[cC]onfig/\w+\.php$", file.old.path)
        if _KEY_FILE.search(file.old.path) and (
            locale_of(file.old.path) == "en" or (is_settings and not locale_of(file.old.path))
        ):
            yield from _removed_from_data(change, file)
        elif file.role is Role.SOURCE:
            yield from _renamed_in_code(change, file)
