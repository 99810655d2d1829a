"""Finds text that still spells the name of a removed definition, once nothing in the repository has that name.

This is the weakest evidence of a leftover. Nothing is reported if the name may live on with another meaning
(`other_meanings.py`), and a name in code only if it can mean the removed definition (`possible_uses.py`).
"""

import re
from posixpath import dirname

from cadre.base.model import Kind, Role
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import whole_word
from cadre.features.review.catalogs import without_translation_keys
from cadre.features.review.change import Change, Context, Mention, is_compound
from cadre.features.review.dangling import is_from_a_library
from cadre.features.review.finding import Location
from cadre.features.review.other_meanings import is_older_than_its_definition, lives_on
from cadre.features.review.possible_uses import may_be_a_use, needs_an_object
from cadre.features.review.removals import Removal
from cadre.graph.code_file import CALLABLE_KINDS, TYPE_KINDS
from cadre.syntax.languages import STYLESHEETS, family, is_embedding
from cadre.syntax.scoping import is_distinctive

_FILE_EXTENSION = lazy_pattern(
    r"\.(vue|svelte|[jt]sx?|py|rb|go|rs|html|css|json|md|toml|ya?ml|png|jpe?g|svg)\b"
)
_TESTING = lazy_pattern(
    r"(?i)test|spec|mock|fake|fixture|assert|helper|agents\.md|claude\.md|contributing|rules/"
)
_OTHER_TEMPLATES = (".blade.php", ".cshtml", ".haml", ".liquid", ".slim")
_MOST_FILES = 200
_SHORTEST_WORD = 4


def _is_spelled_as_code(mention: Mention, removal: Removal) -> bool:
    """Whether prose writes a name that is also a plain word as code: `Meter.reset`, `reset()` or in backticks."""
    before, after = mention.match.string[: mention.match.start()], mention.match.string[mention.match.end() :]
    is_qualified = removal.owner and re.search(rf"\b{re.escape(removal.owner)}(\.|::|#)$", before)
    is_called = removal.definition.kind in CALLABLE_KINDS and after.startswith("()")
    is_in_backticks = before.endswith("`") and after.startswith(("`", "(")) and not removal.owner
    return bool(is_qualified or is_called or (is_in_backticks and len(removal.name) >= _SHORTEST_WORD))


def _is_only_a_value(change: Change, mention: Mention, removal: Removal) -> bool:
    """Whether a key or a whole string spells a type or a constant, in a language that looks up neither by name."""
    line, (start, end) = mention.match.string, mention.match.span()
    is_a_whole_string = line[:start].endswith(("'", '"')) and line[end:].startswith(line[start - 1])
    is_looked_up = removal.definition.kind not in (*TYPE_KINDS, Kind.VARIABLE) or (
        family(removal.file.language) not in ("go", "rust", "typescript")
    )
    if mention.context is Context.DATA and not line[:start].strip() and line[end:].startswith(":"):
        return removal.definition.kind is Kind.VARIABLE and removal.file.language in ("go", "rust")
    # The strings in Go's templates are not told apart from their code.
    is_in_a_template = removal.file.language == "go" and mention.location.path.endswith(".html")
    is_in_source = mention.context is Context.STRING and change.role(mention.location.path) is Role.SOURCE
    # The value of a field, as in `Kind: "Issuer"`, looks nothing up.
    is_given_to_a_field = mention.context is Context.STRING and re.search(r"^\s+\w+: +.$", line[:start])
    if is_given_to_a_field and is_a_whole_string and removal.file.language in ("go", "rust"):
        return True
    return (is_in_source or is_in_a_template) and is_a_whole_string and not is_looked_up


def is_on_a_library(change: Change, mention: Mention) -> bool:
    """Whether text gives the name after that of a library which its file imports, as in `http.Serve`."""
    qualifier = re.search(r"\b(\w+)(\.|::)(\w+(\.|::))?$", mention.match.string[: mention.match.start()])
    return bool(
        qualifier and is_from_a_library(change, change.graph.file(mention.location.path), qualifier[1])
    )


def _is_imported_from_elsewhere(change: Change, mention: Mention) -> bool:
    """Whether the mention's file imports a component or another definition under the name."""
    file, name = change.graph.file(mention.location.path), mention.match[0]
    return name in file.bindings and bool(change.graph.modules.bound(file, name).symbols)


def _is_about_tests(mention: Mention) -> bool:
    """Whether a line of a doc may speak of the code of tests, and not of the product."""
    return bool(_TESTING.search(f"{mention.location.path} {mention.match.string}"))


def _is_left_behind(change: Change, mention: Mention, removal: Removal) -> bool:
    if mention.match.string.startswith(f":{removal.name} =>", max(mention.match.start() - 1, 0)):
        return False  # This is the key of a hash in Ruby.
    is_an_id = re.search(r'(?<![\w:-])(id|name)="$', mention.match.string[: mention.match.start()])
    if (is_an_id and is_embedding(removal.file.language)) or _is_imported_from_elsewhere(change, mention):
        return False
    if mention.location.path.endswith(STYLESHEETS) and mention.context is not Context.COMMENT:
        return False
    is_a_link = mention.match.string.endswith('="/', 0, mention.match.start())
    if is_a_link or _is_only_a_value(change, mention, removal):
        return False
    if mention.context is Context.CODE:
        return may_be_a_use(change, mention, removal)
    is_a_file_name = _FILE_EXTENSION.match(mention.match.string, mention.match.end())
    is_in_an_import = change.graph.file(mention.location.path).in_import(mention.location.line)
    is_an_imported_path = is_in_an_import and mention.context is Context.STRING
    is_in_a_url = re.search(r"""(://\S*|["'` ])/$""", mention.match.string[: mention.match.start()])
    # In a component's own markup, an attribute belongs to another component.
    is_an_attribute = mention.location.path == removal.file.path and mention.match.string.startswith(
        ("={", '="'), mention.match.end()
    )
    if is_in_a_url or (is_an_attribute and is_embedding(removal.file.language)):
        return False
    if is_a_file_name or is_an_imported_path or change.is_deliberate(mention):
        return False
    if is_on_a_library(change, mention):
        return False
    # An example that defines the name for itself does not speak of the project's definition.
    is_in_a_doc = mention.context is Context.DOC
    if (
        is_in_a_doc
        and not removal.successor
        and change.names_of_examples(mention.location.path).get(removal.name) == ""
    ):
        return False
    # Nothing reaches a test's helper by a string or a key, and `env::temp_dir` is a library's function.
    is_qualified = mention.match.string[: mention.match.start()].endswith(("::", "."))
    if removal.is_in_a_test and (is_qualified or mention.context in (Context.STRING, Context.DATA)):
        return False
    if removal.is_in_a_test and is_in_a_doc and not _is_about_tests(mention):
        return False
    return is_compound(removal.name) or _is_spelled_as_code(mention, removal)


def _in_other_case(name: str) -> str:
    """Converts snake case to camel case, and the reverse: `giftNote` for `gift_note`."""
    if "_" in name.strip("_"):
        return re.sub(r"(?<=.)_([a-z])", lambda match: match[1].upper(), name)
    return re.sub(r"(?<=[a-z\d])[A-Z]", lambda match: f"_{match[0].lower()}", name)


def _mentions_in_other_case(change: Change, old_name: str, new_name: str) -> list[Location]:
    """Where a renamed field is still spelled in the other case style, as a client often spells a server's field."""
    old, new = _in_other_case(old_name), _in_other_case(new_name)
    if old == old_name or old_name.lower() == new_name.lower():
        return []
    mentions = list(change.occurrences(whole_word(old), change.files_with(old)))
    paths = {mention.location.path for mention in mentions}
    knows_both = any(whole_word(new).search(change.text(path)) for path in paths)
    if knows_both or any(change.is_added(mention.location) for mention in mentions):
        return []
    return [mention.location for mention in mentions if not change.is_deliberate(mention)]


def _files_that_know_the_owner(change: Change, removal: Removal) -> set[str]:
    """The files that name a member's type, import its file or stand in its folder, and templates, which need not."""
    path = removal.file.old.path
    holders = change.holders(removal.name)
    beside = {other for other in holders if dirname(other) == dirname(path)}
    templates = {
        other for other in holders if change.graph.file(other).is_template or other.endswith(_OTHER_TEMPLATES)
    }
    if "@Component(" in removal.file.old.plain and removal.file.language == "typescript":
        # Only its own template, which stands beside it, sees the members of an Angular component.
        templates = set()
    if is_compound(removal.name) and "/concerns/" in path:
        return holders  # Code uses the methods of a model's mixin without naming the mixin.
    if not (is_compound(removal.name) or change.graph.file(removal.file.path).named(removal.owner)):
        # The type is gone too, and names such as `Connection` and `recv` are any library's.
        return change.importers(path) | {removal.file.path} | beside | templates
    return change.importers(path) | beside | templates | change.holders(removal.owner)


def _belongs_to_its_file(change: Change, removal: Removal) -> bool:
    """Whether a variable, or another definition with a short name, was private to its module, component or script."""
    language, definition = removal.file.language, removal.definition
    if removal.owner:
        return False
    if language == "go" and not (definition.exported or removal.has_a_long_name):
        return True
    if definition.kind is Kind.VARIABLE:
        return not definition.exported or is_embedding(language) or family(language) == "shell"
    return needs_an_object(change, removal) and not removal.has_a_long_name


def _files_that_saw_it(change: Change, removal: Removal, paths: list[str]) -> set[str]:
    """The files that could use a private definition: in Go those of its folder, and elsewhere its importers."""
    if removal.file.language == "go":
        return {
            path for path in paths if path.endswith(".go") and dirname(path) == dirname(removal.file.old.path)
        }
    return {removal.file.path, *change.importers(removal.file.old.path)}


def _may_speak_of_another_file(change: Change, mention: Mention) -> bool:
    """Whether a mention is in a comment of code, or is written as code in a doc."""
    if mention.context is Context.COMMENT:
        return change.role(mention.location.path) is not Role.CONFIG
    return mention.context is Context.DOC and "`" in mention.match.string


def remaining_mentions(change: Change, removal: Removal, has_broken_uses: bool) -> list[Location]:
    """The places that still spell a removed name.

    `has_broken_uses` says that some references are known to have led to the definition, and now lead nowhere.
    """
    if removal.name == "default":
        return []  # Every module's default export has this name.
    places = []
    is_a_public_field = removal.definition.kind is Kind.FIELD and removal.definition.exported
    if is_a_public_field and removal.successor and not removal.is_in_a_test:
        places += _mentions_in_other_case(change, removal.name, removal.successor.name)
    paths = change.files_with(removal.name)
    # Whatever passes on a field of `CartProps` has to name `Cart`.
    if (component := removal.owner.removesuffix("Props")) not in ("", removal.owner):
        paths = sorted(
            {*change.holders(component), *change.importers(removal.file.path), removal.file.path} & {*paths}
        )
    if removal.file.role is Role.EXAMPLE or removal.is_in_a_test:
        # Docs name tests and their shared helpers, but not the short helpers inside those.
        is_inner = removal.is_in_a_test and removal.owner and not removal.has_a_long_name
        other_roles = (Role.SOURCE, Role.CONFIG, Role.DOC) if is_inner else (Role.SOURCE, Role.CONFIG)
        paths = [path for path in paths if change.role(path) not in other_roles or path == removal.file.path]
    if len(paths) > _MOST_FILES and is_compound(removal.name) and is_distinctive(removal.name):
        change.unfinished.append(
            f"Mentions of `{removal.name}` were not listed, as {len(paths):,} files may have it."
        )
    if len(paths) <= _MOST_FILES and is_distinctive(removal.name):
        mentions = list(change.occurrences(whole_word(removal.name), paths))
        if lives_on(change, removal, mentions, has_broken_uses):
            return places
        if _belongs_to_its_file(change, removal):
            users = _files_that_saw_it(change, removal, paths)
            mentions = [
                mention
                for mention in mentions
                if mention.location.path in users
                or (is_compound(removal.name) and _may_speak_of_another_file(change, mention))
            ]
        # Libraries and other types have members called `set_port` or `createdAt` too.
        is_of_a_type = removal.owner and removal.definition.kind in (Kind.METHOD, Kind.FIELD)
        is_unmistakable = removal.has_a_long_name or (
            is_compound(removal.name) and (removal.name[0] == "_" or removal.successor)
        )
        if is_of_a_type and not (has_broken_uses or is_unmistakable):
            related = _files_that_know_the_owner(change, removal)
            mentions = [mention for mention in mentions if mention.location.path in related]
        mentions = without_translation_keys(mentions)
        left = [mention for mention in mentions if _is_left_behind(change, mention, removal)]
        # Text may be about any code that has the name, and some of that code has another meaning for it.
        if any(mention.context is Context.CODE and mention not in left for mention in mentions):
            left = [mention for mention in left if mention.context is Context.CODE]
        left_in = {mention.location.path for mention in left}
        if left and (has_broken_uses or not is_older_than_its_definition(change, removal, left_in)):
            places += [mention.location for mention in left]
    return places
