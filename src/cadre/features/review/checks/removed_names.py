"""Left behind: a definition was removed, renamed or moved, and its old name is still used or mentioned.

There are four kinds of evidence, from the strongest to the weakest. A reference led to the definition before the
change and leads nowhere now (`dangling.py`). An interface and its implementation no longer agree (`interfaces.py`).
A comment or a doc gives the name together with its old type or file (`located_mentions.py`). Or nothing has the name
any more, and some text still spells it (`old_names.py`).

A definition that something else now supplies is left alone (`surviving_names.py`), unless a route still names it.
"""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from cadre.base.model import Kind
from cadre.base.text.paths import shown
from cadre.base.text.terms import whole_word
from cadre.features.review.change import Change
from cadre.features.review.dangling import dangling_uses, has_auto_imports
from cadre.features.review.finding import LEFT_BEHIND, Finding, Location
from cadre.features.review.framework_uses import framework_uses, routes_to
from cadre.features.review.historical_files import is_written_again
from cadre.features.review.interfaces import unmatched_members
from cadre.features.review.located_mentions import located_mentions
from cadre.features.review.old_names import remaining_mentions
from cadre.features.review.packages import takes_a_published_crate
from cadre.features.review.removals import Removal, removals_in
from cadre.features.review.successors import is_surely_a_rename
from cadre.features.review.surviving_names import may_still_exist, new_path_of
from cadre.graph.code_file import OWNER_KINDS
from cadre.graph.diffs.change import FileChange
from cadre.graph.symbols import Symbol
from cadre.syntax.languages import family, is_code
from cadre.syntax.roles import is_migration


def _needs_its_import(change: Change, path: str, name: str) -> bool:
    file = change.graph.file(path)
    return file.family != "typescript" or name in file.bindings


def _is_defined_elsewhere(change: Change, name: str) -> bool:
    return any(
        definition.kind not in (Kind.HEADING, Kind.TEST)
        and is_code(change.view.files[path].language)
        and not is_migration(path)
        for path, definition in change.view.named([name])
    )


def _names_a_module(change: Change, place: Location, name: str) -> bool:
    """Whether a line has the name only as that of a module, as in `from shop.total import Sum` or `total::Sum`."""
    line, word = change.line(place), re.escape(name)
    in_other_ways = re.search(rf"\b{word}\b(?!::[^<]|[\w.]* import )", line)
    return bool(re.search(rf"\b{word}\b", line)) and not in_other_ways


def _is_a_namesake_in_a_template(change: Change, place: Location, removal: Removal) -> bool:
    """Whether a template's variable, filter or macro only has the name of a function that was never given to it."""
    name, language = removal.name, removal.file.language
    is_a_function = language in ("python", "typescript") and removal.definition.kind is Kind.FUNCTION
    if not (
        is_a_function and place.path.endswith((".html", ".njk")) and change.is_named_in_code(place, name)
    ):
        return False
    is_a_macro = any(f"macro {name}(" in change.text(path) for path in change.holders(name))
    is_called = f"{name}(" in change.line(place)
    is_a_filter = re.search(rf"\| ?{re.escape(name)}\b", change.line(place))
    is_given = re.search("filter|register|globals|processor", removal.file.old.plain)
    return is_a_macro or (bool(language == "python" or is_a_filter) and not (is_called or is_given))


def _has_another_source(change: Change, place: Location, removal: Removal) -> bool:
    """Whether a file gets a bare name in another way: by a new import, by RSpec's `let`, or from PHP itself."""
    name, text = removal.name, change.text(place.path)
    if re.search(rf"[.:]{re.escape(name)}\b", change.line(place)) or not change.is_named_in_code(place, name):
        return False
    if place.path.endswith(".php") and removal.definition.kind in OWNER_KINDS:
        # A file can only reach a class by naming the parts of its namespace.
        namespace = re.search(r"(?m)^namespace (.*);", removal.file.old.plain)
        in_full = re.search(rf"(?<!\w)\\([\w\\]+)\\{re.escape(name)}\b", change.line(place))
        if namespace and in_full:
            return in_full[1] != namespace[1]
        return namespace is not None and not all(part in text for part in namespace[1].split("\\"))
    is_imported_anew = place.path == removal.file.path and name in change.graph.file(place.path).bindings
    sharing = (file.new.plain for file in change.files if "/support/" in file.path and removal.is_in_a_test)
    return is_imported_anew or any(
        re.search(rf"let!?\(:{re.escape(name)}\)", code) for code in (text, *sharing)
    )


def _is_out_of_reach(change: Change, place: Location, removal: Removal) -> bool:
    """Whether a shell script lost a variable, and the place is in a file that does not name that script.

    Any script can set a variable of that name, and so can whoever runs it.
    """
    script = removal.file.old.path
    is_a_variable = removal.file.language == "shell" and removal.definition.kind is Kind.VARIABLE
    return (
        is_a_variable and place.path != removal.file.path and basename(script) not in change.text(place.path)
    )


def _new_full_name(removal: Removal) -> str:
    """The new full name of a Ruby class that only changed its namespace, as in `class Shop::Cart`. Otherwise empty."""
    gone = removal.definition
    if family(removal.file.language) != "ruby" or gone.kind not in OWNER_KINDS or "::" not in gone.signature:
        return ""
    namesakes = [new for new in removal.file.new.parsed.definitions if new.name == gone.name]
    return namesakes[0].qualified.replace(".", "::") if len(namesakes) == 1 else ""


def _uses_of_the_old_full_name(change: Change, removal: Removal) -> list[Location]:
    """Rails makes up a namespace from a folder's name, so such uses never resolved to a definition."""
    old = removal.definition.qualified.replace(".", "::")
    if any(kept.qualified.replace(".", "::").endswith(old) for _, kept in change.view.named([removal.name])):
        return []
    mentions = change.occurrences(whole_word(old), change.files_with(old))
    return [mention.location for mention in mentions if not change.is_deliberate(mention)]


def left_behind(change: Change, removal: Removal) -> list[Location]:
    """The remaining uses and mentions of a removed definition."""
    if _new_full_name(removal):
        return change.in_order(_uses_of_the_old_full_name(change, removal))
    places = list(routes_to(change, removal))
    if may_still_exist(change, removal):
        return change.in_order(places)
    dangling = dangling_uses(change, removal.symbol, removal.name)
    places += (place for place in dangling if not _is_a_namesake_in_a_template(change, place, removal))
    if removal.successor:  # In `All = Set.new`, which was `Set = Set.new`, the old name is a library's.
        places = [place for place in places if place != (removal.file.path, removal.successor.line)]
    if _is_defined_elsewhere(change, removal.name):
        places += unmatched_members(change, removal)
        is_a_component = removal.definition.kind is Kind.COMPONENT
        if places and not removal.is_member and (is_a_component or has_auto_imports(change)):
            places = [place for place in places if _needs_its_import(change, place.path, removal.name)]
    else:
        places += remaining_mentions(change, removal, has_broken_uses=bool(places))
        places += framework_uses(change, removal)
    places += located_mentions(change, removal, new_path_of(change, removal.definition))
    places = [place for place in places if change.line(place).rstrip() != f"package {removal.name}"]
    places = [place for place in places if not _has_another_source(change, place, removal)]
    places = [place for place in places if not _is_out_of_reach(change, place, removal)]
    places = [place for place in places if not takes_a_published_crate(change, place.path, removal.file.path)]
    if removal.definition.kind not in OWNER_KINDS:
        places = [place for place in places if not _names_a_module(change, place, removal.name)]
    return change.in_order(
        place for place in places if not _is_a_namesake_in_a_template(change, place, removal)
    )


def _fate(change: Change, removal: Removal) -> str:
    if full_name := _new_full_name(removal):
        return f"was renamed to `{full_name}` in {shown(removal.file.path)}"
    new = removal.successor
    if new and is_surely_a_rename(removal.file, removal.definition, new):
        return f"was renamed to `{new.name}` in {shown(removal.file.path)}"
    if new_path := new_path_of(change, removal.definition):
        return f"moved from {shown(removal.file.old.path)} to {shown(new_path)}"
    closest = f" (the new `{new.name}` is most like it)" if new else ""
    return f"was removed from {shown(removal.file.old.path)}{closest}"


def _left_in_its_package(change: Change, file: FileChange) -> Iterator[Finding]:
    """Findings for the names that a file of Go took along to another package."""
    has_moved = file.language == "go" and dirname(file.old.path) != dirname(file.path)
    for gone in (own for own in file.old.parsed.definitions if has_moved and not own.parent):
        if places := change.in_order(dangling_uses(change, Symbol(file.old.path, gone), gone.name)):
            fate = f"moved from {shown(file.old.path)} to {shown(file.path)}"
            message = f"`{gone.name}` {fate}, and is still used here."
            yield Finding(LEFT_BEHIND, message, places, cause=file.path, subject=gone.name)


def removed_names(change: Change) -> Iterator[Finding]:
    for file in change.files:
        yield from _left_in_its_package(change, file)
        for removal in removals_in(file):
            if (places := left_behind(change, removal)) and not is_written_again(change.workspace, [file]):
                verb = "used" if change.is_named_in_code(places[0], removal.name) else "named"
                fate = _fate(change, removal)
                qualified = removal.definition.qualified
                name = qualified.replace(".", "::") if _new_full_name(removal) else qualified
                message = f"`{name}` {fate}, and is still {verb} here."
                subject = "" if removal.successor else name
                yield Finding(LEFT_BEHIND, message, places, cause=file.path, subject=subject)
