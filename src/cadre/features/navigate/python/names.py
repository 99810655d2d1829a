"""What each occurrence of a name in a Python file means. Runs in the jedi process."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jedi.parser_utils import get_parent_scope

from cadre.base.text import paths
from cadre.features.navigate.python.inference import Inference
from cadre.features.navigate.python.occurrence import OUTSIDE, UNKNOWN, Form, Occurrence

Leaf = Any
"""A token of parso's tree."""
Name = Any
"""jedi's view of such a token, or of a module."""

_NAMED_SCOPES = ("classdef", "funcdef")
_HOLD_VALUES = ("Literal", "Annotated")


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
    own = scope.name.value if scope.type == "classdef" else "{}@{}:{}".format(scope.type, *scope.start_pos)
    return f"{_scope_name(get_parent_scope(scope))}{own}."


def _is_import(name: Name) -> bool:
    return name.tree_name is not None and bool(name.tree_name.search_ancestor("import_from", "import_name"))


def _alias(leaf: Leaf) -> str:
    renames = leaf.parent.type == "import_as_name" and leaf.parent.children[0] is leaf
    return str(leaf.parent.children[2].value) if renames else ""


def _function(leaf: Leaf) -> str:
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
            parent.children[0] == "(" or parent.get_previous_leaf().value in _HOLD_VALUES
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
        """Empty outside the repository."""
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

    def _chain(self, names: list[Name]) -> Iterator[Name | None]:
        """The names and what they import in turn, or the fixture that a parameter asks for; None at a dead end."""
        seen = set()
        if not names:
            yield None
        for name in names:
            if name.tree_name is not None and name.tree_name in seen:
                continue
            seen.add(name.tree_name)
            yield name
            if _is_import(name) or (name.api_type == "param" and name.tree_name is not None):
                behind = list(name.goto())
                names += behind
                if not behind:
                    yield None

    def meanings(self, leaf: Leaf, quoted: str = "") -> list[Name | None]:
        self._inference.start_afresh()
        try:
            if quoted:
                return list(self._chain(list(self._module.create_context(leaf).goto(quoted, position=None))))
            name = self._module.create_name(leaf)
            binds = leaf.is_definition() and not _is_attribute(leaf)
            return list(self._chain([name] if binds else list(name.goto())))
        except Exception:
            # jedi fails on odd code in many ways. The place is then reported as not inferred.
            return [None]

    def origins(self, line: int, column: int) -> list[Name]:
        leaf = self.tree.get_name_of_position((line, column + 1))
        return [name for name in self.meanings(leaf) if name and not _is_import(name)] if leaf else []

    def _keys(self, leaf: Leaf, quoted: str = "") -> list[str]:
        return sorted({self._key(name) if name else UNKNOWN for name in self.meanings(leaf, quoted)})

    def _overrides(self, leaf: Leaf) -> list[str]:
        if not leaf.is_definition() or (scope := _scope(leaf)).type != "classdef":
            return []
        if _is_attribute(leaf) and leaf.parent.get_previous_sibling().get_code(False) not in ("self", "cls"):
            return []
        try:
            instances = self._module.create_value(scope).execute_with_values()
            filters = [each for instance in instances for each in instance.get_filters()]
            return sorted({self._key(name) for each in filters for name in each.get(leaf.value)})
        except Exception:
            return []

    def _can_mean(self, leaf: Leaf, member: bool) -> bool:
        """Spares the inference for what can never be the kind of symbol that is sought."""
        if _is_keyword_argument(leaf):
            return True
        if _is_attribute(leaf):
            before = leaf.parent.parent.children[: leaf.parent.parent.children.index(leaf.parent)]
            return member or all(part.type != "trailer" or part.children[0] == "." for part in before)
        return not member or _scope(leaf).type == "classdef" or leaf.parent.type == "error_node"

    def occurrences(self, name: str, member: bool) -> Iterator[Occurrence]:
        for leaf in self.tree.get_used_names().get(name, ()):
            if self._can_mean(leaf, member):
                by_type = _is_keyword_argument(leaf) or leaf.get_previous_leaf() == "."
                form = Form.ATTRIBUTE if by_type else Form.PLAIN
                overrides = self._overrides(leaf) if member else []
                yield Occurrence(
                    leaf.line, leaf.column, form, self._keys(leaf), overrides, _alias(leaf), _function(leaf)
                )
        if not member:
            yield from self._quoted(name)

    def _quoted(self, name: str) -> Iterator[Occurrence]:
        word = re.compile(rf"\b{re.escape(name)}\b")
        for number, text in enumerate(self.lines, 1):
            for found in word.finditer(text):
                leaf = self.tree.get_leaf_for_position((number, found.start() + 1))
                qualified = text[: found.start()].endswith(".")
                if leaf and leaf.type == "string" and not qualified and _names_a_symbol(leaf):
                    yield Occurrence(number, found.start(), Form.PLAIN, self._keys(leaf, name))

    def missing_imports(self) -> Iterator[tuple[int, str]]:
        """(line, message) for each name that is imported from a module of the repository which lacks it."""
        for leaves in self.tree.get_used_names().values():
            for leaf in leaves:
                statement = leaf.search_ancestor("import_from")
                if not statement or statement.search_ancestor("try_stmt") or not statement.get_from_names():
                    continue
                if any(
                    path[-1] is leaf
                    for path in statement.get_paths()[: 0 if statement.is_star_import() else None]
                ):
                    yield from self._missing_import(statement.get_from_names()[-1], leaf)

    def _missing_import(self, module_leaf: Leaf, leaf: Leaf) -> Iterator[tuple[int, str]]:
        self._inference.start_afresh()
        modules = list(self._module.create_name(module_leaf).infer())
        if len(modules) != 1 or not (path := self.path_of(modules[0].name)):
            return
        tree = modules[0].tree_node
        is_open = "__getattr__" in tree.get_used_names() or any(
            each.is_star_import() for each in tree.iter_imports()
        )
        if (
            not is_open
            and leaf.value not in tree.get_used_names()
            and not self._module.create_name(leaf).goto()
        ):
            yield leaf.line, f"{path} has no name {leaf.value!r}"
