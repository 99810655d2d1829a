"""Judges whether a name in code can mean a removed definition, though it did not surely resolve to that before."""

import re
from posixpath import dirname

from cadre.base.model import Kind, Role
from cadre.base.text.terms import terms
from cadre.features.review.change import Change, Mention, is_compound
from cadre.features.review.dangling import (
    is_declared_locally,
    is_from_a_library,
    receiver_name,
)
from cadre.features.review.packages import lists_as_published
from cadre.features.review.removals import Removal
from cadre.graph.code_file import CALLABLE_KINDS, CodeFile
from cadre.syntax import name_table as table
from cadre.syntax.languages import STYLESHEETS, family, is_embedding
from cadre.syntax.scoping import can_see

_STANDARD_MODULES = ("std", "env", "fs", "io", "mem", "process", "str", "thread")
# In these languages, an object of unknown type may be a module that offers a top-level function.
_MODULES_ARE_VALUES = ("python", "typescript", "ruby", "php", "lua", "html")


def needs_an_object(change: Change, removal: Removal) -> bool:
    """Whether other files can reach the name only as a member, because its component or module does not export it."""
    old, definition = change.earlier.file(removal.file.old.path), removal.definition
    return old.is_embedding or (old.family == "typescript" and bool(old.imports) and not definition.exported)


def _is_of_another_type(change: Change, user: CodeFile, receiver: str, removal: Removal) -> bool:
    """Whether the receiver seems to be a library's class, or an object of a type other than the removed member's.

    `order.total` is taken for a member of `Order`, if `Order` has a base class that may supply it, as a model has.
    """
    type_name = "".join(word[:1].upper() + word[1:] for word in receiver.lstrip("@$").split("_"))
    types = change.graph.modules.types_named(type_name, user.family) if type_name else []
    has_a_base = any(True for named in types for _ in change.graph.names.base_tokens(named))
    if any(
        base.definition.name == removal.owner
        for named in types
        for base in change.graph.names.ancestors(named)
    ):
        return False
    if user.family == "typescript" and receiver[:1].isupper() and removal.definition.kind is Kind.FIELD:
        return receiver != removal.owner  # This is another enum, or an object of constants.
    is_from_outside = receiver[:1].isupper() and not change.graph.modules.definers(receiver)
    return (has_a_base or is_from_outside) and type_name not in removal.owner


def _may_be_the_removed_member(change: Change, user: CodeFile, receiver: str, removal: Removal) -> bool:
    """Whether `receiver.name`, with a receiver of unknown type, can be a use of the removed definition."""
    if not removal.is_member:
        # Django hands out the project's own settings as `django.conf.settings`.
        is_named_after_module = receiver in removal.file.old.path.removesuffix(".py").split("/")[-2:]
        is_a_proxy = is_named_after_module and receiver == "settings"
        is_a_library = is_from_a_library(change, user, receiver) and not is_a_proxy
        # A global such as `Intl` is the platform's.
        is_a_global = user.family == "typescript" and receiver[:1].isupper() and receiver not in user.bindings
        is_a_library = is_a_library or (is_a_global and not change.graph.modules.definers(receiver))
        return user.family in _MODULES_ARE_VALUES and is_compound(removal.name) and not is_a_library
    if any(binding.imported.module.endswith(STYLESHEETS) for binding in user.bindings.get(receiver, ())):
        return False  # The member is a class of that stylesheet.
    # Where types are declared, a value of a type that is gone would have to be named somewhere in the file.
    is_owner_gone = removal.owner and not change.graph.modules.definers(removal.owner)
    declares_types = user.family not in _MODULES_ARE_VALUES
    if (
        is_owner_gone
        and declares_types
        and not removal.has_a_long_name
        and user.path not in change.holders(removal.owner)
    ):
        return False
    # Many of a library's types have a member called `tick` or `flush`, so the receiver must be named after the type.
    if (
        declares_types
        and not is_compound(removal.name)
        and set(terms(receiver)).isdisjoint(terms(removal.owner))
    ):
        return False
    return not (removal.owner and _is_of_another_type(change, user, receiver, removal))


def _is_part_of_a_longer_name(mention: Mention) -> bool:
    """Whether a sign makes another name of it, as in `#total`, `@total` or `save!`."""
    line, (start, end) = mention.match.string, mention.match.span()
    is_an_attribute = line[:start].endswith("@") and mention.location.path.endswith((".rb", ".erb"))
    return line[:start].endswith("#") or is_an_attribute or bool(re.match(r"[!?](?![=.?])", line[end:]))


def _starts_from_a_library(change: Change, user: CodeFile, token: int) -> bool:
    """Whether a chain of plain members starts with what a library offers, as `faker.commerce.department` does."""
    while user.table.receivers[token] >= 0:
        token = user.table.receivers[token]
        if user.table.roles[token] & table.CALLED:
            return False  # A library's function may return one of the project's objects.
    return user.family == "typescript" and is_from_a_library(change, user, user.table.name(token))


def _may_be_on_its_module(change: Change, user: CodeFile, token: int, removal: Removal) -> bool:
    """Whether the receiver of a top-level name may stand for the module, and is not just some object."""
    receiver = user.table.receivers[token]
    if user.path == removal.file.path:
        return receiver_name(user, token) in (*user.scoping.own_object, "exports")
    # Only a bare name that the file does not declare can be a module, as `Shop` and `window` can.
    is_a_global = receiver >= 0 and not (
        is_declared_locally(user, receiver) or user.table.roles[receiver] & (table.MEMBER | table.CALLED)
    )
    # A component can expose a function to its parent, which calls it through a reference.
    is_offered = removal.definition.exported or is_embedding(removal.file.language)
    is_unmistakable = removal.has_a_long_name and is_offered
    return is_a_global or is_unmistakable or user.path in change.importers(removal.file.old.path)


def _is_in_a_published_crate(change: Change, mention: Mention) -> bool:
    """Whether a path of Rust starts with a dependency that a manifest gives by its version alone."""
    start = re.search(r"(\w+)(::\w+)*::$", mention.match.string[: mention.match.start()])
    manifests = (change.text(path) for path in change.view.files if path.endswith("Cargo.toml"))
    return start is not None and any(lists_as_published(text, start[1]) for text in manifests)


def _may_see_a_plain_word(change: Change, user: CodeFile, removal: Removal) -> bool:
    """Whether a bare name of one word may be the removed one, and not a framework's, such as `capture` or `lock!`."""
    if user.scoping.imports_every_name:
        return False
    is_a_helper = user.is_template and re.search(r"helper|controller", removal.file.path)
    is_a_method = removal.owner and removal.definition.kind in CALLABLE_KINDS
    return not is_a_method or bool(is_a_helper) or user.path in change.holders(removal.owner)


def _may_be_the_bare_name(change: Change, user: CodeFile, removal: Removal) -> bool:
    if removal.name in user.scoping.predefined:
        return False
    if user.scoping.folder_is_package and user.folder != dirname(removal.file.old.path):
        return False  # The name is one of its own package, perhaps from a generated file.
    is_a_plain_word = user.path != removal.file.path and not is_compound(removal.name)
    if is_a_plain_word and not _may_see_a_plain_word(change, user, removal):
        return False
    return not removal.is_member or user.scoping.implicit_self or user.is_embedding


def _is_a_prop_of_another_tag(change: Change, mention: Mention, removal: Removal) -> bool:
    """Whether a field of a type such as `CartProps` is spelled as an attribute of a tag other than `<Cart>`."""
    path, line = mention.location
    before = "\n".join([*change.code_lines(path)[: line - 1], mention.match.string[: mention.match.start()]])
    tags = (
        re.findall(r"<([A-Z]\w*)", before)
        if mention.match.string.startswith("=", mention.match.end())
        else []
    )
    component = removal.owner.removesuffix("Props")
    return bool(tags) and component not in ("", removal.owner) and tags[-1] not in component


def may_be_a_use(change: Change, mention: Mention, removal: Removal) -> bool:
    """Whether a mention in code that did not resolve to the removed definition can still have meant that definition."""
    user, token = change.graph.file(mention.location.path), change.token_of(mention)
    is_elsewhere = user.path != removal.file.path
    # Where other files reach a test's helper by an import, their uses would have been resolved.
    if is_elsewhere and removal.is_in_a_test and user.scoping.imports_every_name:
        return False
    # In Go's templates, `.Total` after a space is a field of whatever is rendered.
    if token is None or (
        user.family == "html" and mention.match.string.endswith('" .', 0, mention.match.start())
    ):
        is_a_key = removal.definition.kind is Kind.FUNCTION and mention.match.string.startswith(
            ": ", mention.match.end()
        )
        return is_compound(removal.name) and not (is_a_key or _is_part_of_a_longer_name(mention))
    meaning, roles = change.graph.names.meaning(user, token), user.table.roles[token]
    is_foreign = user.family == "rust" and _is_in_a_published_crate(change, mention)
    if meaning.symbols or meaning.modules or is_declared_locally(user, token) or is_foreign:
        return False
    if is_elsewhere and is_embedding(removal.file.language) and removal.definition.kind is Kind.VARIABLE:
        return False
    if is_elsewhere and needs_an_object(change, removal) and not roles & (table.MEMBER | table.LABEL):
        return False
    is_field = removal.definition.kind is Kind.FIELD
    if not can_see(user.family, family(removal.file.language)):
        is_offered_to_c = f"//export {removal.name}\n" in removal.file.old.plain
        is_sent_as_data = is_field and (removal.definition.exported or removal.file.language != "go")
        return (is_sent_as_data and is_compound(removal.name)) or is_offered_to_c
    if roles & table.MEMBER:
        receiver = receiver_name(user, token)
        is_on_its_owner = bool(receiver) and receiver == removal.owner
        is_possible = meaning.is_open or removal.has_a_long_name
        is_possible = is_possible and not (removal.is_member and _starts_from_a_library(change, user, token))
        # `shop::total` is a path through modules, which may be those of another crate of this project.
        if not removal.is_member and mention.match.string[: mention.match.start()].endswith("::"):
            is_a_module = receiver not in _STANDARD_MODULES and user.family != "php"
            return is_a_module and (is_compound(removal.name) or receiver in ("crate", "super"))
        if not (removal.is_member or _may_be_on_its_module(change, user, token, removal)):
            return False
        return is_on_its_owner or (
            is_possible and _may_be_the_removed_member(change, user, receiver, removal)
        )
    if roles & table.LABEL:
        # A test replaces a module's function by giving its name as a key.
        if change.role(user.path) is Role.TEST and removal.has_a_long_name and not removal.is_member:
            return removal.definition.kind in CALLABLE_KINDS and removal.definition.exported
        is_renamed_field = is_field and is_compound(removal.name) and bool(removal.successor)
        return (
            meaning.is_open and is_renamed_field and not _is_a_prop_of_another_tag(change, mention, removal)
        )
    return _may_be_the_bare_name(change, user, removal)
