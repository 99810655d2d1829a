"""Finds the files that may still use a definition.

Wherever its name is written, that counts as a use, unless the text there is known to be something else.
"""

import re
from collections.abc import Iterator
from posixpath import dirname

from cadre.base.model import Kind
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import words_of
from cadre.features.review.change import Change, Context, Mention, is_commented_out_code
from cadre.features.review.dangling import is_declared_locally
from cadre.features.review.outside_users import may_be_imported_by_other_projects
from cadre.graph.code_file import CALLABLE_KINDS, spelling
from cadre.graph.symbols import Symbol
from cadre.syntax import name_table as table

# Any other annotation on a class may write accessors for its private fields, or store them.
_LEAVES_FIELDS_ALONE = lazy_pattern(
    r"@(Component|Controller|Directive|Injectable|RestController|Service|Slf4j|Required\w+|ExtendWith)\b"
)
# In the other languages, a framework may reach `getFullName` as `fullName`, or `CartPolicy` as `:cart_policy`.
_KEEP_ONE_SPELLING = ("go", "python", "rust", "typescript")
_PASSES_NAMES_ON = lazy_pattern(r"export (type )?(\*|\{(?![^}]*\b(as|default)\b)[^}]*\}) from ")
_MOST_HOLDERS = 150


def spellings_of(name: str) -> set[str]:
    """A name, and how templates, settings and frameworks write it: `full_name` and `full-name` for `getFullName`."""
    words = words_of(name)
    forms = [words, words[1:]] if len(words) > 2 and words[0] in ("get", "is", "set") else [words]
    return {name, *(joint.join(form) for form in forms if len(form) > 1 for joint in ("", "_", "-"))}


def is_a_private_field(change: Change, symbol: Symbol) -> bool:
    """Whether only the code of its own class can read a field."""
    owners = change.graph.file(symbol.path).owners(symbol.definition)
    is_private = symbol.definition.kind is Kind.FIELD and symbol.definition.signature.startswith("private ")
    return is_private and all(
        _LEAVES_FIELDS_ALONE.match(mark) for owner in owners for mark in owner.decorators
    )


def private_scope(change: Change, symbol: Symbol) -> set[str]:
    """The only files that can use a definition. Empty if any file can."""
    path, definition = symbol
    file = change.graph.file(path)
    if definition.exported or path.endswith(".d.ts"):
        return set()
    if file.family == "go":
        return {other for other in change.holders(definition.name) if dirname(other) == file.folder} | {path}
    is_local = any(owner.kind in CALLABLE_KINDS for owner in file.owners(definition))
    is_in_a_module = file.family == "typescript" and bool(file.imports) and not definition.parent
    is_a_field_of_java = file.language == "java" and is_a_private_field(change, symbol)
    return {path} if is_local or is_in_a_module or is_a_field_of_java else set()


def _is_only_passed_on(change: Change, symbol: Symbol, mention: Mention) -> bool:
    """Whether a mention is a module's path in an import, or an index file's export that only this project can use."""
    file, (path, line) = change.graph.file(mention.location.path), mention.location
    statement = next((own for own in file.imports if own.line <= line <= own.end), None)
    is_the_default = "default" in change.lines(symbol.path)[symbol.definition.line - 1]
    if not statement or file.family != "typescript" or is_the_default:
        return False
    text = " ".join(change.lines(path)[statement.line - 1 : statement.end])
    if text.startswith("import "):
        return mention.context is Context.STRING
    return bool(_PASSES_NAMES_ON.match(text)) and not may_be_imported_by_other_projects(change, path)


def _is_a_namesake(change: Change, symbol: Symbol, mention: Mention) -> bool:
    """Whether a name in code declares something else, or surely leads to something else."""
    file, token = change.graph.file(mention.location.path), change.token_of(mention)
    if token is None or file.is_template:
        return False
    if change.graph.modules.is_member(symbol):
        # A call of an interface's method may run any of its namesakes, so only their definitions are no uses.
        namesakes = (own for own in file.named(mention.match[0]) if own.kind is Kind.METHOD)
        is_a_method = symbol.definition.kind is Kind.METHOD
        return is_a_method and any(file.token_of(own) == token for own in namesakes)
    if file.path == symbol.path or file.family not in _KEEP_ONE_SPELLING:
        return False
    meaning = change.graph.names.meaning(file, token)
    if meaning.symbols:
        leads_elsewhere = all(other.path != symbol.path for other in meaning.symbols)
        return leads_elsewhere and meaning.sure and not meaning.is_open
    # `const { total } = await load()` declares a name and uses it at once.
    return not file.table.roles[token] & table.MEMBER and is_declared_locally(file, token)


def _may_be_a_use(change: Change, symbol: Symbol, mention: Mention) -> bool:
    (path, line), definition = mention.location, symbol.definition
    if path == symbol.path and definition.start <= line <= definition.end:
        return False
    if mention.context is Context.DOC:
        return path.endswith(".mdx")
    if mention.context is Context.COMMENT:
        # A use that is only commented out is expected back, and a comment may give a type or a directive.
        is_read_by_a_tool = re.search(r"[@{]|//go:|#\s*type:", mention.match.string)
        is_code = is_commented_out_code(mention.match.string)
        return bool(change.is_added(mention.location) or is_code or is_read_by_a_tool)
    if mention.context is Context.DATA:
        return change.is_kept_current(path) or not path.endswith((".snap", ".log", ".patch", ".diff"))
    if mention.match[0] != spelling(definition):
        definer, user = change.graph.file(symbol.path), change.graph.file(path)
        is_markup = user.is_template or user.is_embedding
        return is_markup or definer.family not in _KEEP_ONE_SPELLING
    is_a_namesake = mention.context is Context.CODE and _is_a_namesake(change, symbol, mention)
    return not (is_a_namesake or _is_only_passed_on(change, symbol, mention))


def possible_users(change: Change, symbol: Symbol) -> Iterator[str]:
    """The files that may use a definition. A name in too many files to read is taken to be used in all."""
    name, scope = spelling(symbol.definition), private_scope(change, symbol)
    spellings = {name} if scope and not change.graph.file(symbol.path).is_embedding else spellings_of(name)
    words = "|".join(map(re.escape, sorted(spellings)))
    pattern = re.compile(rf"(?<!\w)(?:{words})(?!\w)", re.IGNORECASE if len(spellings) > 1 else 0)

    def may_use_it(path: str) -> bool:
        mentions = change.occurrences(pattern, [path], in_long_lines_too=True)
        return any(_may_be_a_use(change, symbol, mention) for mention in mentions)

    yield from filter(may_use_it, [symbol.path])
    for text in (name, *(spellings - {name})):
        others = (scope or change.holders(text)) - {symbol.path}
        yield from others if len(others) > _MOST_HOLDERS else filter(may_use_it, others)
