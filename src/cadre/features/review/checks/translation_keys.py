"""Finds the keys of translations and settings that code asks for, and that no file has or has any more."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from posixpath import dirname, splitext

from cadre.base.model import Role
from cadre.base.text.paths import shown
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import words_of
from cadre.features.review.catalogs import (
    KEY_FILE,
    TRANSLATION,
    catalog_entry,
    declared_keys,
    is_catalog,
    keys_now,
    requested_keys,
)
from cadre.features.review.change import Change, Context, is_compound
from cadre.features.review.finding import DOES_NOT_FIT, LEFT_BEHIND, Finding, Location, same_goes_for
from cadre.graph.diffs.change import FileChange
from cadre.syntax.languages import is_code
from cadre.syntax.roles import locale_of

_SAMPLED_FILES = _SAMPLED_KEYS = 20
_OPENED_SCOPE = lazy_pattern(r"""(?:Translations\(|keyPrefix: )["']?([\w.-]*)""")
# Paraglide makes a function of each key, and go-i18n takes the key as a field.
_ASKS_IN_ANOTHER_WAY = lazy_pattern(r"\bm\.\w+\(|\bMessageID: ")
_EXPECTS_NO_SUCH_TEXT = lazy_pattern(r"\.not\.|\.not_to\b|\.toBeNull\(|assert_?[nN]o|DontSee")
# A key stands in a string, or as Paraglide, Helm, Spring and Thymeleaf write it.
_USE_OF_A_KEY = (
    r"""(?<=["'`])([\w-]+:)?KEY(?=["'`])|(?<=\bm\.)KEY(?=\()"""
    r"""|(?<=\.Values\.)KEY\b|(?<=["'][$#]\{)KEY(?=[:}])"""
)


def _uses(change: Change, key: str) -> list[Location]:
    spelled = re.escape(key).replace(r"\.", "[.:]")  # .NET joins the parts of a key by colons.
    quoted = re.compile(_USE_OF_A_KEY.replace("KEY", spelled))
    paths = [path for path in change.files_with(key) if not is_catalog(path)]
    return [
        mention.location
        for mention in change.occurrences(quoted, paths)
        if not (change.is_added(mention.location) and _EXPECTS_NO_SUCH_TEXT.search(mention.match.string))
        # In prose, a key without a dot may be any other name.
        if mention.context in (Context.CODE, Context.STRING)
        or (("." in key or mention.context is Context.DATA) and not change.is_deliberate(mention))
    ]


def _is_the_view_of(path: str, scope: str) -> bool:
    """Whether a file is the Rails view for a scope, as `views/cart/_row.html.erb` is for `cart.row`."""
    return "views/" in path and re.sub(r".*?views/|(?<=/)_|\..*", "", path) == scope.replace(".", "/")


def _opens_only(change: Change, path: str, scope: str) -> bool:
    """Whether a file takes its texts from this scope and no other, as after `useTranslations("cart")`."""
    return path in change.holders(scope) and set(_OPENED_SCOPE.findall(change.text(path))) == {scope}


def _uses_in_a_scope(change: Change, key: str) -> Iterator[Location]:
    """The calls that give only the end of a key, as their file gives its start."""
    parts = key.split(".")
    for cut in range(1, len(parts)):
        scope, end = ".".join(parts[:cut]), ".".join(parts[cut:])
        for path in change.holders(end):
            is_its_view = _is_the_view_of(path, scope)
            if (is_its_view or _opens_only(change, path, scope)) and change.is_kept_current(path):
                call = re.compile(rf"""(?<![\w$])t[ (]["']{re.escape("." * is_its_view + end)}["']""")
                yield from (mention.location for mention in change.occurrences(call, [path]))


def _older_keys(change: Change, file: FileChange) -> list[str]:
    """Some keys that a file asked for before the change. If it had none, those of the unchanged files beside it."""
    keys = [key for key, _ in requested_keys(file.old, range(1, len(file.old.lines) + 1))]
    folder, suffix = dirname(file.path), splitext(file.path)[1]
    beside = (path for path in change.view.files if path.startswith(folder) and path.endswith(suffix))
    unchanged = (path for path in beside if path not in change.by_path and change.role(path) is Role.SOURCE)
    for path in () if keys else islice(unchanged, _SAMPLED_FILES):
        keys += (call[2] for call in TRANSLATION.finditer(change.text(path)))
    return list(dict.fromkeys(keys))[:_SAMPLED_KEYS]


def _reads_from_catalogs(change: Change, file: FileChange) -> bool:
    """Whether most older keys are in a catalog. If not, the file has texts that cf does not know how to read."""
    older = _older_keys(change, file)
    return 2 * sum(bool(catalog_entry(change, key)) for key in older) >= len(older)


def _is_in_an_unusual_catalog(change: Change, key: str) -> bool:
    """Whether a file declares the key, though its name or its layout is not that of a language file."""
    key = key.rpartition(":")[2]
    declared = re.compile(
        rf"""^\W*{re.escape(key)}["']?\s*[:=]|^"?{re.escape(key)}"?[,;\t].|^msgid "{re.escape(key)}"$""",
        re.MULTILINE,
    )
    holders = sorted(change.holders(key))
    nested = filter(KEY_FILE.search, holders)
    return any(change.occurrences(declared, holders)) or any(
        f".{other}".endswith(f".{key}") for path in nested for other in keys_now(change, path)
    )


def _is_its_own_text(file: FileChange, key: str) -> bool:
    """Whether PHP asks for a text and not for a key. Its frameworks show a text without a translation as it stands."""
    return file.language == "php" and not re.fullmatch(r"[a-z][\w-]*([._][\w-]+)+", key)


def _new_keys_without_an_entry(change: Change) -> Iterator[tuple[FileChange, str, int]]:
    for file in change.files:
        if file.role is Role.SOURCE and is_code(file.language):
            old_keys = {key for key, _ in requested_keys(file.old, file.removed)}
            for key, line in requested_keys(file.new, file.new.code_line_numbers(file.added)):
                if not (key in old_keys or _is_its_own_text(file, key) or catalog_entry(change, key)):
                    yield file, key, line


def unknown_keys(change: Change) -> Iterator[Finding]:
    asks_for_a_key = any(TRANSLATION.search(line) for file in change.files for line in file.changed_code)
    catalogs = list(filter(is_catalog, change.view.files)) if asks_for_a_key else []
    requests = list(_new_keys_without_an_entry(change)) if catalogs else []
    unread = [path for path in catalogs if change.view.files[path].skip and locale_of(path) == "en"]
    if requests and unread:
        change.unfinished.append(
            f"New translation keys were not checked, as {shown(unread[0])} is not indexed."
        )
        return
    missing: dict[str, list[Location]] = {}
    for file, key, line in requests:
        if _reads_from_catalogs(change, file) and not _is_in_an_unusual_catalog(change, key):
            missing.setdefault(key, []).append(Location(file.path, line))
    if keys := [key for key in missing if re.search(r"[._-]|[a-z][A-Z]", key) or key.islower()]:
        message = f"No language file has the key `{keys[0]}`.{same_goes_for(keys[1:])}"
        yield Finding(
            DOES_NOT_FIT, message, list(dict.fromkeys(place for key in keys for place in missing[key]))
        )


def _renamed_in_code(change: Change, file: FileChange) -> Iterator[Finding]:
    """Findings for the keys that code renamed, while a catalog still has only the old key."""
    still_requested = {key for key, _ in requested_keys(file.new, file.added)}
    edits: dict[tuple[str, str], list[Location]] = {}
    for hunk in file.hunks:
        before, after = requested_keys(file.old, hunk.removed), requested_keys(file.new, hunk.added)
        for (old, old_line), (new, new_line) in zip(before, after, strict=False):
            renamed_line = file.old.lines[old_line - 1].replace(old, new).strip()
            if old not in still_requested and renamed_line == file.new.lines[new_line - 1].strip():
                edits.setdefault((old, new), []).append(Location(file.path, new_line))
    for (old, new), edited in edits.items():
        if not catalog_entry(change, new) and (entry := catalog_entry(change, old)):
            if (uses := _uses(change, old)) and set(words_of(old)).isdisjoint(words_of(new)):
                continue  # The line only shows another text now.
            message = f"The key `{old}` became `{new}` in {edited[0]}, but not in this file."
            yield Finding(LEFT_BEHIND, message, [entry, *uses, *edited], cause=file.path)


def _is_in_other_settings(change: Change, file: FileChange, key: str) -> bool:
    holders = filter(KEY_FILE.search, change.holders(key.rpartition(".")[2]) - {file.path})
    data_files = (path for path in holders if not is_code(change.view.files[path].language))
    return any(key in keys_now(change, path) for path in data_files)


def _has_the_same_value(file: FileChange, old_line: int, new_line: int) -> bool:
    """Whether one key took the place of another, and does not just stand in its row among other new lines."""
    is_alone = any(list(hunk.removed) == [old_line] for hunk in file.hunks)
    old, new = (
        re.split("[:=]", line, maxsplit=1)[-1]
        for line in (file.old.lines[old_line - 1], file.new.lines[new_line - 1])
    )
    return is_alone or old == new


def _has_gained_contexts(change: Change, key: str, added_keys: Iterable[str]) -> bool:
    """Whether `title` gave way to keys such as `title_draft`, between which i18next chooses by a call's `context`."""
    is_split = any(added.startswith(f"{key}_") for added in added_keys)
    return is_split and all(re.search(r"\bcontext\b", change.text(use.path)) for use in _uses(change, key))


def _removed_from_data(change: Change, file: FileChange) -> Iterator[Finding]:
    """Findings for the keys that a catalog or a file of settings lost, and that are still used."""
    old, new = (declared_keys(side.path, "\n".join(side.lines)) for side in (file.old, file.new))
    added = {line: key for key, line in new.items() if key not in old}
    paired = [hunk for hunk in file.hunks if hunk.is_line_for_line]
    new_line_of = {
        before: after for hunk in paired for before, after in zip(hunk.removed, hunk.added, strict=True)
    }
    for key in sorted(key for key in old.keys() - new.keys() if "." in key or is_compound(key)):
        if " " in key and key in file.old.lines[old[key] - 1]:
            continue  # A whole key that is a sentence is shown as it stands.
        if _has_gained_contexts(change, key, added.values()):
            continue
        successor = added.get(new_line_of[old[key]]) if old[key] in new_line_of else None
        if successor and not _has_the_same_value(file, old[key], new[successor]):
            successor = None
        if is_catalog(file.old.path):
            is_lost = not catalog_entry(change, key, only_english=True)
        else:  # A setting that is only left out has its default.
            is_lost = bool(successor) and not _is_in_other_settings(change, file, key)
        places = change.in_order([*_uses(change, key), *_uses_in_a_scope(change, key)]) if is_lost else []
        if (
            is_catalog(file.old.path) and "." not in key
        ):  # A column or a field may be spelled like such a key.
            lines = {place: change.line(place) for place in places}
            places = [
                place
                for place, line in lines.items()
                if TRANSLATION.search(line) or _ASKS_IN_ANOTHER_WAY.search(line)
            ]
        if places:
            fate = f"was renamed to `{successor}` in" if successor else "was removed from"
            message = f"The key `{key}` {fate} {shown(file.path)}, and is still used here."
            yield Finding(LEFT_BEHIND, message, places, cause=file.path, subject="" if successor else key)


def removed_keys(change: Change) -> Iterator[Finding]:
    for file in (file for file in change.files if file.removed):
        path, locale = file.old.path, locale_of(file.old.path)
        is_named_settings = file.role is Role.CONFIG and re.search(
            r"(?i)config|settings|(^|/)(values|application|messages)\.(ya?ml|properties)$", path
        )
        is_settings = is_named_settings or re.search(r"(^|/)[cC]onfig/\w+\.php$", path)
        if KEY_FILE.search(path) and (locale == "en" or (is_settings and not locale)):
            yield from _removed_from_data(change, file)
        elif file.role is Role.SOURCE:
            yield from _renamed_in_code(change, file)
