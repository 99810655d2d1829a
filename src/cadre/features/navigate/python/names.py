"""What each occurrence of a name in a Python file means. Runs in the jedi process."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jedi.parser_utils import get_parent_scope

from cadre.base.text import paths
from cadre.features.navigate.python.inference import Inference
from cadre.features.navigate.python.occurrence import OUTSIDE, UNKNOWN, Occurrence

Leaf = Any
"""A token of parso's tree."""
Name = Any
"""jedi's object for a token of parso's tree, or for a module."""

_NAMED_SCOPES = ("classdef", "funcdef")
_TYPES_HOLDING_VALUES = ("Literal", "Annotated")


def _is_attribute(leaf: Leaf) -> bool:
    return bool(leaf.parent.type == "trailer" and leaf.parent.children[0] == ".")


def _is_keyword_argument(leaf: Leaf) -> bool:
    return bool(leaf.parent.type == "argument" and leaf.parent.children[:2] == [leaf, "="])


def _scope(leaf: Leaf) -> Any:
    """The module, class or function that the name is bound in."""
    if _is_attribute(leaf):
        return leaf.search_ancestor("classdef") or leaf.get_root_node()
    if leaf.parent.type in _NAMED_SCOPES and leaf.parent.name is leaf:
        scope = get_parent_scope(leaf.parent)
    else:
        scope = get_parent_scope(leaf)
    for other in leaf.get_root_node().get_used_names().get(leaf.value, ()):
        if other.parent.type == "global_stmt" and get_parent_scope(other) is scope:
            return leaf.get_root_node()
    return scope


def _scope_name(scope: Any) -> str:
    if scope.parent is None:
        return ""
    name = scope.name.value if scope.type == "classdef" else "{}@{}:{}".format(scope.type, *scope.start_pos)
    return f"{_scope_name(get_parent_scope(scope))}{name}."


def _is_import(name: Name) -> bool:
    return name.tree_name is not None and bool(name.tree_name.search_ancestor("import_from", "import_name"))


def _alias(leaf: Leaf) -> str:
    renames = leaf.parent.type == "import_as_name" and leaf.parent.children[0] is leaf
    return str(leaf.parent.children[2].value) if renames else ""


def _function_name(leaf: Leaf) -> str:
    if _is_keyword_argument(leaf):
        call = leaf.search_ancestor("trailer", "decorator", "classdef")
        return str(call.get_previous_leaf().value) if call and call.type == "trailer" else ""
    parameter = leaf.search_ancestor("param")
    owner = parameter.get_parent_function() if parameter and parameter.name is leaf else None
    return str(owner.name.value) if owner and owner.type == "funcdef" else ""


def _names_a_symbol(string: Leaf) -> bool:
    """Whether a string is an entry of `__all__` or a quoted annotation."""
    node = string
    while (parent := node.parent).parent is not None and parent.type not in ("suite", "simple_stmt"):
        before = node.get_previous_sibling()
        if parent.type == "trailer" and (
            parent.children[0] == "(" or parent.get_previous_leaf().value in _TYPES_HOLDING_VALUES
        ):
            return bool(parent.parent.get_first_leaf().value == "__all__")
        if before == "->" or (before == ":" and parent.type in ("tfpdef", "annassign")):
            return True
        node = parent
    return bool(node.get_first_leaf().value == "__all__")


class Names:
    def __init__(self, inference: Inference, root: Path, path: str) -> None:
        self._inference = inference
        self._root = root
        self._module = inference.context(root / paths.to_os(path))
        self.tree = self._module.tree_node
        self.lines = self._module.code_lines

    def path_of(self, name: Name) -> str:
        """The repository path of the file that defines the name. Empty outside the repository."""
        file = name.get_root_context().py__file__()
        inside = file and Path(file).is_relative_to(self._root) and "site-packages" not in Path(file).parts
        return paths.from_os(Path(file).relative_to(self._root).as_posix()) if inside else ""

    def _key(self, name: Name) -> str:
        if not (path := self.path_of(name)):
            return f"{OUTSIDE}{'.'.join(name.get_qualified_names() or ()) or name.string_name}"
        if (leaf := name.tree_name) is None:
            return f"{path}:"
        # An import is a binding of its own: a later definition in the same scope is another symbol.
        place = f"import@{leaf.line}." if _is_import(name) else _scope_name(_scope(leaf))
        return f"{path.removesuffix('i')}:{place}{leaf.value}"

    def _follow_imports(self, names: list[Name]) -> Iterator[Name | None]:
        """Yields the names, then what each imports or the fixture it requests, and so on. None marks a dead end."""
        seen = set()
        if not names:
            yield None
        for name in names:
            if name.tree_name is not None and name.tree_name in seen:
                continue
            seen.add(name.tree_name)
            yield name
            if _is_import(name) or (name.api_type == "param" and name.tree_name is not None):
                origins = list(name.goto())
                names += origins
                if not origins:
                    yield None

    def _meanings(self, leaf: Leaf, quoted: str = "") -> list[Name | None]:
        self._inference.reset_limits()
        try:
            if quoted:
                context = self._module.create_context(leaf)
                return list(self._follow_imports(list(context.goto(quoted, position=None))))
            name = self._module.create_name(leaf)
            binds = leaf.is_definition() and not _is_attribute(leaf)
            return list(self._follow_imports([name] if binds else list(name.goto())))
        except Exception:
            # jedi fails on odd code in many ways. The place is then reported as not inferred.
            return [None]

    def origins(self, line: int, column: int) -> list[Name]:
        leaf = self.tree.get_name_of_position((line, column + 1))
        return [name for name in self._meanings(leaf) if name and not _is_import(name)] if leaf else []

    def _keys(self, leaf: Leaf, quoted: str = "") -> list[str]:
        return sorted({self._key(name) if name else UNKNOWN for name in self._meanings(leaf, quoted)})

    def _overrides(self, leaf: Leaf) -> list[str]:
        if not leaf.is_definition() or (scope := _scope(leaf)).type != "classdef":
            return []
        if _is_attribute(leaf) and leaf.parent.get_previous_sibling().get_code(False) not in ("self", "cls"):
            return []
        try:
            instances = self._module.create_value(scope).execute_with_values()
            filters = [filter_ for instance in instances for filter_ in instance.get_filters()]
            return sorted({self._key(name) for filter_ in filters for name in filter_.get(leaf.value)})
        except Exception:
            return []

    def _can_mean(self, leaf: Leaf, is_member: bool) -> bool:
        """Whether the token can be a member, or a non-member, as sought. Ruling it out saves the slow inference."""
        if _is_keyword_argument(leaf):
            return True
        if _is_attribute(leaf):
            before = leaf.parent.parent.children[: leaf.parent.parent.children.index(leaf.parent)]
            return is_member or all(part.type != "trailer" or part.children[0] == "." for part in before)
        return not is_member or _scope(leaf).type == "classdef" or leaf.parent.type == "error_node"

    def occurrences(self, name: str, is_member: bool) -> Iterator[Occurrence]:
        for leaf in self.tree.get_used_names().get(name, ()):
            if self._can_mean(leaf, is_member):
                depends_on_type = _is_keyword_argument(leaf) or leaf.get_previous_leaf() == "."
                overrides = self._overrides(leaf) if is_member else []
                keys, alias, function = self._keys(leaf), _alias(leaf), _function_name(leaf)
                yield Occurrence(leaf.line, leaf.column, depends_on_type, keys, overrides, alias, function)
        if not is_member:
            yield from self._quoted_occurrences(name)

    def _quoted_occurrences(self, name: str) -> Iterator[Occurrence]:
        word = re.compile(rf"\b{re.escape(name)}\b")
        for number, text in enumerate(self.lines, 1):
            for match in word.finditer(text):
                leaf = self.tree.get_leaf_for_position((number, match.start() + 1))
                qualified = text[: match.start()].endswith(".")
                if leaf and leaf.type == "string" and not qualified and _names_a_symbol(leaf):
                    yield Occurrence(number, match.start(), False, self._keys(leaf, name))

    def missing_imports(self) -> Iterator[tuple[int, str]]:
        """Yields (line, message) for each name that is imported from a module of the repository which lacks it."""
        for leaves in self.tree.get_used_names().values():
            for leaf in leaves:
                statement = leaf.search_ancestor("import_from")
                if not statement or statement.search_ancestor("try_stmt") or not statement.get_from_names():
                    continue
                if not statement.is_star_import() and any(path[-1] is leaf for path in statement.get_paths()):
                    yield from self._missing_import(statement.get_from_names()[-1], leaf)

    def _missing_import(self, module_leaf: Leaf, leaf: Leaf) -> Iterator[tuple[int, str]]:
        self._inference.reset_limits()
        modules = list(self._module.create_name(module_leaf).infer())
        if len(modules) != 1 or not (path := self.path_of(modules[0].name)):
            return
        tree = modules[0].tree_node
        has_star_import = any(statement.is_star_import() for statement in tree.iter_imports())
        used_names = tree.get_used_names()
        may_have_name = has_star_import or "__getattr__" in used_names or leaf.value in used_names
        if not may_have_name and not self._module.create_name(leaf).goto():
            yield leaf.line, f"{path} has no name {leaf.value!r}"
