"""Judges whether a name still works though its definition is gone.

A base class, a mixin, a macro or a library may supply it, or it may now be declared in a way that is not indexed.
"""

import re
from posixpath import basename, dirname, splitext

from cadre.base.model import Definition, Kind, Skip
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import whole_word, words_of
from cadre.features.review.change import Change
from cadre.features.review.dangling import is_from_a_library
from cadre.features.review.finding import Location
from cadre.features.review.gained_members import owner_gained_members
from cadre.features.review.removals import OWNERS_ARE_PLAIN, Removal
from cadre.git import worktree
from cadre.graph.code_file import CALLABLE_KINDS, OWNER_KINDS, TYPE_KINDS, CodeFile
from cadre.graph.diffs.change import FileChange, Version
from cadre.graph.edges import Graph
from cadre.graph.symbols import Symbol
from cadre.syntax import name_table as table
from cadre.syntax.languages import family, is_code, language_of
from cadre.syntax.name_table import Form
from cadre.syntax.scoping import is_distinctive

OFFERS_UNSEEN_NAMES = lazy_pattern(
    r"export (type )?\*|export =|import \*|__getattr__|globals\(\)|sys\.modules|\bexports\b"
)
"""The ways in which a module offers names that it does not spell."""
# The ways to declare a variable that the index does not list as definitions.
_DECLARED_IN_PASSING = {
    "rust": r"(?m)^\w+!\(NAME\b|^ +(static|const) NAME:|\bmod NAME;"
    r"|\bmacro_rules! \w+ \{\n( .*\n|\n)*? +(pub )?(async )?fn NAME\b",
    "javascript": r"\b(window|globalThis)\.NAME =",
    "shell": r"\bNAME=|\b(for|read( -\w+)*) NAME\b",
    "svelte": r"\$: *NAME *=|\{(@const|#snippet) NAME\b|\{#each .* as NAME\b|generics=.*\bNAME\b",
    "vue": r"""\bNAME: \{\s*(type:|get\b)|v-for="[^"]*\bNAME\b[^"]* (in|of) |(v-slot|#)[\w:.-]*="[^"]*\bNAME\b""",
}
_PATCHES = lazy_pattern(r"(^|/)(initializers|(\w+_|monkey)?patch(es)?(_\w+)?|\w+_ext(ensions?)?)[/.]")
_CALLS_ITS_BASE = (
    r"(\bsuper(\([^()]*\))?\.|\bparent::|\bbase\.)NAME\b|(?<!pub\()\bsuper\b(?!::|(\([^()]*\))?\.)"
    r"|@[oO]verride\b|\boverride\b[^()\n]*\bNAME\b|\) (const )?override\b"
)
_DERIVED_METHODS = ("clone", "cmp", "default", "deserialize", "eq", "fmt", "hash", "serialize")


def new_path_of(change: Change, gone: Definition) -> str:
    """The changed file that has gained a definition of the same qualified name. Empty if there is none."""
    for file in change.files:
        before, after = (
            {own.qualified for own in side.parsed.definitions if own.kind is not Kind.TEST}
            for side in (file.old, file.new)
        )
        if gone.qualified in after - before:
            return file.path
    return ""


def is_declared_in_an_unread_form(change: Change, file: FileChange, name: str) -> bool:
    """Whether a file seems to have lost a declaration only because cf does not read its new form.

    A real removal leaves the name in the code less often than before, or leaves another declaration to explain it.
    """
    new = change.graph.file(file.path)
    if new.named(name) or name in new.bindings or new.table.declarations(name):
        return False
    # A name that stands next to a dot is a use.
    bare = re.compile(rf"(?<![\w.@])(?<!->|::){re.escape(name)}(?![\w.])")

    def count(side: Version, numbers: list[int]) -> int:
        return len(bare.findall("\n".join(side.code_lines[number - 1] for number in numbers)))

    gained = count(file.new, file.added)
    return gained > 0 and gained >= count(file.old, file.removed)


def _is_local_to_a_method(file: CodeFile, token: int) -> bool:
    """Whether a token declares a variable or a parameter of a type's method. A constructor's may be a field too."""
    around = file.around(file.table.line(token))
    return (
        bool(file.table.roles[token] & table.DECLARES)
        and any(outer.kind in TYPE_KINDS for outer in around)
        and any(outer.kind is Kind.METHOD and outer.name not in file.scoping.constructors for outer in around)
    )


def _is_declared_anew(change: Change, removal: Removal) -> bool:
    """Whether the file now sets the member as an attribute, or names it on a new line as a macro's argument."""
    file, added = change.graph.file(removal.file.path), change.added_lines(removal.file.path)
    # A member that moved to another type is lost to its old type, unless that type may be made up of others.
    has_moved_out = (removal.definition.kind is Kind.METHOD or file.language in OWNERS_ARE_PLAIN) and any(
        owner.definition.kind in (Kind.CLASS, Kind.STRUCT)
        for owner in change.graph.modules.types_named(removal.owner, file.family)
    )
    names, declaring = file.table, table.DECLARES | table.QUOTED | (0 if has_moved_out else table.DEFINES)
    return any(row.form == Form.ATTRIBUTE for row in names.declarations(removal.name)) or any(
        names.roles[token] & declaring
        and names.line(token) in added
        and not _is_local_to_a_method(file, token)
        for token in names.tokens_named(removal.name)
    )


def _has_a_base(graph: Graph, file: CodeFile, removal: Removal, only_from_a_library: bool = False) -> bool:
    """Whether a member's type has a base type."""
    return any(
        not (only_from_a_library and graph.names.meaning(file, token).symbols)
        for owner in file.owners(removal.definition)
        if owner.kind in TYPE_KINDS
        for token in graph.names.base_tokens(Symbol(file.path, owner))
    )


def _is_a_patch(change: Change, removal: Removal) -> bool:
    """Whether Ruby code had opened a library's module again. The library may well work without that patch."""
    is_a_module = removal.definition.kind in OWNER_KINDS
    is_in_a_module = is_a_module or removal.owner or "class_eval" in removal.file.old.plain
    if family(removal.file.language) != "ruby" or not is_in_a_module:
        return False
    # The module `FactoryBot` belongs to the gem `factory_bot`.
    gem = rf"""(?i)gem ["']{"[_-]?".join(map(re.escape, removal.name))}(["']|[_-]rails)"""
    is_a_gem = is_a_module and "Gemfile" in change.view.files and re.search(gem, change.text("Gemfile"))
    first_method = re.search(r"(?m)^ *def |\Z", removal.file.old.plain)
    opening = removal.file.old.plain[: first_method.start() if first_method else 0]
    says_so = re.search(r"(?i)monkey.?patch", f"{opening} {removal.definition.comment}")
    # Tests open the classes of their framework, and the inner modules of the product, to add to them.
    is_opened_by_a_test = is_a_module and (
        not {removal.owner, removal.name}.isdisjoint(("Minitest", "RSpec"))
        or (removal.is_in_a_test and removal.definition.kind is Kind.MODULE and removal.owner)
    )
    return bool(is_a_gem or says_so or is_opened_by_a_test or _PATCHES.search(removal.file.path))


def _is_a_namespace_of_a_folder(change: Change, removal: Removal) -> bool:
    """Whether Rails still makes up a module from the name of a folder, in which other files remain."""
    folder = dirname(removal.file.old.path)
    is_named_after_it = words_of(basename(folder)) == words_of(removal.name)
    is_a_namespace = (
        removal.file.language == "ruby" and removal.definition.kind is Kind.MODULE and is_named_after_it
    )
    return is_a_namespace and any(path.startswith(f"{folder}/") for path in change.view.files)


def _may_come_from_its_framework(change: Change, removal: Removal) -> bool:
    """Whether a model lost a member that Django supplies, or an accessor behind which Laravel may have a column."""
    file = change.graph.file(removal.file.path)
    if file.family == "php":
        return removal.definition.signature.endswith("): Attribute")
    is_supplied = removal.name in ("id", "objects", "pk") and file.family == "python"
    return is_supplied and _has_a_base(change.graph, file, removal)


def _may_be_inherited(change: Change, removal: Removal) -> bool:
    """Whether a method was an override, so that its callers now reach the method of a base class."""
    if re.search(_CALLS_ITS_BASE.replace("NAME", re.escape(removal.name)), removal.old_code):
        return True
    # A common name, or one that other classes have too, is likely to be the base class's.
    is_conventional = not is_distinctive(removal.name) or len(change.graph.modules.definers(removal.name)) > 1
    is_owner_gone = not any(change.graph.file(removal.file.path).owners(removal.definition))
    earlier = change.earlier.file(removal.file.old.path)
    has_library_base = _has_a_base(change.earlier, earlier, removal, only_from_a_library=True)
    return has_library_base and (is_conventional or is_owner_gone)


def _may_come_from_its_includer(change: Change, removal: Removal) -> bool:
    """Whether a mixin lost a method that other types have, so that the class which includes it may supply it."""
    file = change.graph.file(removal.file.path)
    is_in_a_mixin = file.scoping.modules_are_mixed_in and removal.definition.kind in CALLABLE_KINDS
    is_in_a_mixin = is_in_a_mixin and any(
        owner.kind is Kind.MODULE for owner in file.owners(removal.definition)
    )
    return is_in_a_mixin and not removal.successor and len(change.graph.modules.definers(removal.name)) > 1


def _may_come_from_a_mixin(change: Change, removal: Removal) -> bool:
    """Whether a Vue component has mixins, and the file of a mixin has the name."""
    has_mixins = removal.file.language == "vue" and re.search(
        r"\b(mixins: \[|Mixins\()", removal.file.new.plain
    )
    return bool(has_mixins) and any("mixin" in path.lower() for path in change.holders(removal.name))


def _has_moved_into_subclasses(change: Change, removal: Removal) -> bool:
    """Whether the change gave the member to a subclass, in a language where a base class can still use it."""
    file, graph = change.graph.file(removal.file.path), change.graph
    if file.family not in ("python", "ruby", "php") or removal.definition.kind not in (
        Kind.METHOD,
        Kind.FIELD,
    ):
        return False
    namesakes = graph.names.members_named(removal.name, file.family)
    new = (member for member in namesakes if member.definition.line in change.added_lines(member.path))
    return any(
        base.definition.qualified == removal.definition.parent
        for owner in filter(None, map(graph.hierarchy.owner, new))
        for base in graph.names.ancestors(owner)
    )


def _has_its_type_from_a_library(change: Change, removal: Removal) -> bool:
    """Whether the change replaced a member's type by a library's type of the same name."""
    paths = (file.path for file in change.files if file.path in change.view.files)
    return not change.graph.modules.definers(removal.owner) and any(
        is_from_a_library(change, change.graph.file(path), removal.owner) for path in paths
    )


def _has_its_members_inferred(change: Change, removal: Removal) -> bool:
    """Whether a member's type became an alias that lists no members, as `type Cart = z.infer<typeof schema>` is."""
    file = change.graph.file(removal.file.path)
    return file.family == "typescript" and any(
        owner.kind is Kind.TYPE
        and not any(file.children(owner))
        and "{" not in change.line(Location(file.path, owner.line))
        for owner in file.owners(removal.definition)
    )


def _is_backed_by_another_type(change: Change, removal: Removal) -> bool:
    """Whether a member's type in Go or Rust is now an alias, or hands calls on to another type through `Deref`."""
    if removal.file.language == "go":
        alias = re.search(rf"(?m)^(type |\t){re.escape(removal.owner)} += ", removal.file.new.plain)
        return bool(alias and change.graph.modules.definers(removal.name))
    if removal.file.language != "rust":
        return False
    modules = change.graph.modules
    is_an_alias = any(
        named.definition.kind is Kind.TYPE for named in modules.types_named(removal.owner, "rust")
    )
    has_a_target = re.search(rf"\bDeref for {re.escape(removal.owner)}\b", removal.file.new.plain)
    return is_an_alias or bool(has_a_target and modules.definers(removal.name))


def _has_moved_to_another_block(change: Change, removal: Removal) -> bool:
    """Whether a method of Rust moved to an `impl` block of another file, which imports the method's type."""
    new_path = new_path_of(change, removal.definition) if removal.file.language == "rust" else ""
    return bool(new_path) and removal.owner in change.graph.file(new_path).bindings


def _has_moved_out_of_a_mixin(change: Change, removal: Removal) -> bool:
    """Whether a mixin handed a member over to a component or a class that includes it."""
    new_path = new_path_of(change, removal.definition) if "mixin" in removal.file.path.lower() else ""
    return new_path in change.importers(removal.file.path)


def _has_moved_with_its_type(change: Change, removal: Removal) -> bool:
    """Whether a field's whole type moved to another file. What needs the old file is found by the type's name."""
    owners = change.graph.file(removal.file.path).named(removal.owner)
    is_gone_or_an_alias = all(f"{owner.name} = " in owner.signature for owner in owners)
    is_a_field = removal.definition.kind is Kind.FIELD
    return is_a_field and is_gone_or_an_alias and bool(new_path_of(change, removal.definition))


def _has_gone_with_its_interface(change: Change, removal: Removal) -> bool:
    """Whether a field's whole interface is gone. It only described objects, which may now have another type."""
    owners = change.earlier.file(removal.file.old.path).owners(removal.definition)
    is_described = family(removal.file.language) == "typescript" and any(
        own.kind is Kind.INTERFACE for own in owners
    )
    return is_described and not change.graph.file(removal.file.path).named(removal.owner)


def _is_supplied_from_outside(change: Change, removal: Removal) -> bool:
    """Whether a method became an extension of its type, or a getter of Java became a property of Kotlin."""
    if family(removal.file.language) not in ("csharp", "java", "swift"):
        return False
    name, owner = re.escape(removal.name), re.escape(removal.owner)
    field = re.sub("^(get|set)", "", name)
    extends = rf"\b{name}(<.*>)?\(this {owner}\b|\bfun .*{owner}\.{name}\(|\bextension {owner}\b"
    supplies = rf"{extends}|\bva[lr] (?i:{field}):"
    return any(
        re.search(supplies, file.new.lines[number - 1]) for file in change.files for number in file.added
    )


def is_searched_unread(path: str, skip: str) -> bool:
    """Whether a file that is not indexed is still searched for names. One NUL byte makes source count as binary."""
    return skip in (Skip.GENERATED, Skip.TOO_LARGE) or (skip == Skip.BINARY and is_code(language_of(path)))


def _has_moved_into_unread_code(change: Change, removal: Removal) -> bool:
    """Whether the change added a file of the same language that has the name, and that is not indexed."""
    language = family(removal.file.language)
    written = [
        file.path
        for file in change.files
        if file.status == "added" and is_searched_unread(file.path, file.skip)
        if family(language_of(file.path)) == language
    ]
    return worktree.any_has_a_word(change.workspace.repo, written, [removal.name])


def _is_passed_on_from_unread_code(change: Change, removal: Removal) -> bool:
    """Whether a module still exports the name, and takes it from a library or from a file that the build writes."""
    file = change.graph.file(removal.file.path)
    exported = rf"\bexport (type )?\{{[^{{}}]*\b{re.escape(removal.name)}\b"
    return bool(re.search(exported, removal.file.new.plain)) and any(
        not change.graph.modules.resolve(file.path, binding)
        for binding in file.bindings.get(removal.name, ())
    )


def _has_changed_its_language(change: Change, removal: Removal) -> bool:
    """Whether a deleted `cart.js` was written anew as `cart.ts` or the like, and the new file has the name."""
    stem, word = splitext(removal.file.path)[0], whole_word(removal.name)
    return removal.file.status == "deleted" and any(
        file.status == "added"
        and splitext(file.path)[0] == stem
        and any(map(word.search, file.new.code_lines))
        for file in change.files
    )


def has_become_a_dependency(change: Change, file: FileChange) -> bool:
    """Whether a deleted file stood in a folder whose name the change gave to a dependency with a version."""
    folders = "|".join(map(re.escape, file.old.path.split("/")[:-1]))
    dependency = re.compile(rf"""\s*"?(@[\w.-]+/)?({folders})"?(: "| = "| = \{{ version = ")[~^]?\d""")
    manifests = (other for other in change.files if other.path.endswith(("package.json", "Cargo.toml")))
    added = (manifest.new.lines[number - 1] for manifest in manifests for number in manifest.added)
    return file.status == "deleted" and bool(folders) and any(map(dependency.match, added))


def may_still_exist(change: Change, removal: Removal) -> bool:
    """Whether the name may still work though its definition is gone."""
    file = change.graph.file(removal.file.path)
    if (
        _is_a_patch(change, removal)
        or _is_a_namespace_of_a_folder(change, removal)
        or has_become_a_dependency(change, removal.file)
        or _may_come_from_its_framework(change, removal)
        or (not removal.successor and is_declared_in_an_unread_form(change, removal.file, removal.name))
    ):
        return True
    declaration = _DECLARED_IN_PASSING.get(removal.file.language, "").replace("NAME", re.escape(removal.name))
    if declaration and re.search(declaration, removal.file.new.plain):
        return True
    if not removal.definition.parent:
        if _has_moved_into_unread_code(change, removal):
            return True
        # A prototype of C only announces a function, which is defined elsewhere.
        is_callable = removal.definition.kind in CALLABLE_KINDS
        if removal.file.language in ("c", "cpp") and is_callable and removal.old_code.rstrip().endswith(");"):
            return True
        # `declare` only describes a global, and a page's own script makes one.
        if removal.old_code.startswith("declare ") or new_path_of(change, removal.definition).endswith(
            ".html"
        ):
            return True
        if _is_passed_on_from_unread_code(change, removal) or _has_changed_its_language(change, removal):
            return True
        is_imported = file.family == "rust" and removal.name in file.bindings
        is_declared_at_top_level = any(row.first < 0 for row in file.table.declarations(removal.name))
        # Python passes on whatever a module imports, so the old name may now stand for a renamed definition.
        is_an_alias = file.family == "python" and any(
            binding.name != removal.name for binding in file.bindings.get(removal.name, ())
        )
        return (
            is_declared_at_top_level
            or is_an_alias
            or bool(is_imported and new_path_of(change, removal.definition))
            or (file.family in ("python", "rust") and is_from_a_library(change, file, removal.name))
        )
    # A function that a hook handed out may now come from another hook, an import or the top level.
    is_bound = (
        removal.name in file.bindings or file.named(removal.name) or file.table.declarations(removal.name)
    )
    return (
        bool(is_bound and removal.definition.kind is Kind.FUNCTION and file.family == "typescript")
        or _is_declared_anew(change, removal)
        or (removal.name in _DERIVED_METHODS and "#[derive(" in removal.file.new.plain)
        or _has_its_type_from_a_library(change, removal)
        or _has_its_members_inferred(change, removal)
        or _is_supplied_from_outside(change, removal)
        or _is_backed_by_another_type(change, removal)
        or _has_moved_to_another_block(change, removal)
        or _has_moved_out_of_a_mixin(change, removal)
        or _has_moved_with_its_type(change, removal)
        or _has_gone_with_its_interface(change, removal)
        or owner_gained_members(change, removal)
        or (removal.definition.kind in CALLABLE_KINDS and _may_be_inherited(change, removal))
        or _may_come_from_its_includer(change, removal)
        or _may_come_from_a_mixin(change, removal)
        or _has_moved_into_subclasses(change, removal)
    )
