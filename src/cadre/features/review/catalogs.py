"""Reads catalogs, which are the files of translations for one language, and the keys that code asks them for."""

from collections.abc import Iterable, Iterator
from posixpath import basename

from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import words_of
from cadre.features.review.change import Change, Mention
from cadre.features.review.finding import Location
from cadre.graph.diffs.change import Version
from cadre.syntax.keys import keys_of
from cadre.syntax.roles import locale_of

# The query builder goqu names a table with `T`.
TRANSLATION = lazy_pattern(
    r"""(?:(?<![\w$])(?:\$?tc?|trans|trans_choice|translate|__|\$_)\(|@lang\(|i18nKey=|(?<!goqu)\.Tr?\((?:[\w.]+, )?"""
    r"""|\{\{-? *[\w.$]*\bTr? )"""
    r"""\s*(["'])\.?([\w-][\w.:-]*\w)\1(?!\s*[+.~])"""
)
_HAS_A_DEFAULT = lazy_pattern(r"""\s*,\s*["'`]|.*\bdefault|,[^()]*\bdefault""")
_LONGEST_CALL = 6
_HAS_A_CONTEXT = lazy_pattern(r""",\s*\{[^{}]*\bcontext: ["'](\w+)""")
# Laravel writes a package's key as `package::key`, and Rails brings these groups of keys along.
_FROM_A_LIBRARY = lazy_pattern(r"[\w-]+::|(date|datetime|number|support|time)\.\w+_|errors\.messages\.")
_PLURAL = lazy_pattern(r"_(?:zero|one|two|few|many|other|plural)$")
_NAMESPACE = lazy_pattern(r"^[\w-]+:")
KEY_FILE = lazy_pattern(r"\.(json5?|ya?ml|toml|properties|php|[jt]s|ini)$")


def declared_keys(path: str, text: str) -> dict[str, int]:
    """Maps a file's keys, spelled as code asks for them, to their line numbers.

    Rails' leading language, a script's `module.exports` and a plural suffix are dropped.
    Laravel's leading file name is added.
    """
    keys, stem = keys_of(path, text), basename(path).partition(".")[0]
    if path.endswith(".php"):
        return {_PLURAL.sub("", f"{stem}.{key}"): line for key, line in keys.items()}
    start = "module.exports." if "module.exports" in keys else f"{locale_of(path)}."
    return {_PLURAL.sub("", key.removeprefix(start)): line for key, line in keys.items()}


def keys_now(change: Change, path: str) -> dict[str, int]:
    return change.view.remember_of_file(path, "keys", lambda: declared_keys(path, change.text(path)))


def is_catalog(path: str) -> bool:
    return bool(locale_of(path) and KEY_FILE.search(path))


def _is_asked_for_as(key: str, declared: str, stem: str) -> bool:
    """Whether code can ask for a declared key as `key`. `stem` is the name of the catalog's file."""
    # An index file can load `ai-chat.ts` under any name, such as `views.chat`.
    namespace = key.removesuffix(f".{declared}").rpartition(".")[2]
    is_in_its_namespace = "." in declared or not set(words_of(namespace)).isdisjoint(words_of(stem))
    return f".{stem}.{declared}".endswith(f".{key}") or (key.endswith(f".{declared}") and is_in_its_namespace)


def catalog_entry(change: Change, key: str, only_english: bool = False) -> Location | None:
    """Where a catalog declares a key. Code may omit the key's start, or add a namespace that the loader gives."""
    key = _PLURAL.sub("", _NAMESPACE.sub("", key))
    last_part = key.rpartition(".")[2]
    paths = list(filter(is_catalog, change.holders(last_part) | change.holders(f"{last_part}_other")))
    for path in sorted(paths, key=lambda path: (locale_of(path) != "en", path)):
        if not only_english or locale_of(path) == "en":
            stem = basename(path).partition(".")[0]
            for declared, line in keys_now(change, path).items():
                if declared.endswith(last_part) and _is_asked_for_as(key, declared, stem):
                    return Location(path, line)
    return None


def _is_in_a_requested_key(mention: Mention) -> bool:
    calls = TRANSLATION.finditer(mention.match.string)
    return any(call.start(2) <= mention.match.start() < call.end(2) for call in calls)


def without_translation_keys(mentions: list[Mention]) -> list[Mention]:
    """Drops the mentions of a name in the keys that code asks for. If there are any, also those in catalogs."""
    others = [mention for mention in mentions if not _is_in_a_requested_key(mention)]
    is_asked_for = len(others) < len(mentions)
    return [mention for mention in others if not (is_asked_for and is_catalog(mention.location.path))]


def requested_keys(version: Version, numbers: Iterable[int]) -> Iterator[tuple[str, int]]:
    """Yields each translation key that these lines ask for without a default, with its line number.

    A component with a block `<i18n>` has texts of its own, which are not read.
    """
    for number in () if "\n<i18n" in version.plain else numbers:
        for match in TRANSLATION.finditer(version.lines[number - 1]):
            # Qt's `translate` takes the name of a class first, and then the text.
            is_a_context = match[0].startswith("translate") and match[2][0].isupper() and match[2].isalnum()
            options = "\n".join(version.lines[number - 1 : number + _LONGEST_CALL])[match.end() :]
            if not (is_a_context or _HAS_A_DEFAULT.match(options) or _FROM_A_LIBRARY.match(match[2])):
                # i18next adds a context to the key, as it does a plural suffix.
                context = _HAS_A_CONTEXT.match(options)
                yield match[2] + (f"_{context[1]}" if context else ""), number
