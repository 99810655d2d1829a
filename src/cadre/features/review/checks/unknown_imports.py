"""Does not fit: a new import asks one of the project's modules for a name that it does not have."""

from collections.abc import Iterator

from cadre.base.text.paths import shown
from cadre.base.text.terms import whole_word
from cadre.features.review.change import Change
from cadre.features.review.finding import DOES_NOT_FIT, Finding, Location
from cadre.features.review.in_file_uses import HOLDS_SAMPLES
from cadre.features.review.surviving_names import OFFERS_UNSEEN_NAMES
from cadre.graph.code_file import Binding
from cadre.graph.diffs.change import FileChange


def _surely_lacks(change: Change, module: str, name: str) -> bool:
    """Whether a module's text does not contain a name at all, and has no way to offer names that it does not spell."""
    file, text = change.graph.file(module), change.text(module)
    if file.is_embedding or change.view.files[module].skip or file.family not in ("python", "typescript"):
        return False
    if f"{module.rpartition('.')[0]}.d.ts" in change.view.files:
        return False  # Its types are declared beside it.
    is_submodule = name in module.rpartition(".")[0].split("/") or module.endswith("__init__.py")
    return not (is_submodule or OFFERS_UNSEEN_NAMES.search(text) or whole_word(name).search(text))


def _has_types_from_a_package(change: Change, module: str, written: str) -> bool:
    """Whether an import names a package whose code the build swaps for a module of the project, but not its types."""
    manifests = (path for path in change.holders(written) if path.endswith("package.json"))
    return not module.endswith(".py") and any(
        f'"@types/{written}"' in change.text(path) for path in manifests
    )


def lacking_imports(change: Change, file: FileChange) -> Iterator[tuple[str, str, int]]:
    """Yields the module, the name and the line of each new import of a name that its module does not have."""
    old_imports = {(imported.module, name) for imported in file.old.parsed.imports for name in imported.names}
    for imported in change.view.imports(file.path):
        for name in imported.names:
            if (imported.module, name) not in old_imports and name.isidentifier() and name != "default":
                modules = change.graph.modules.resolve(file.path, Binding(imported, name))
                is_lacking = len(modules) == 1 and _surely_lacks(change, modules[0], name)
                if is_lacking and not _has_types_from_a_package(change, modules[0], imported.module):
                    yield modules[0], name, imported.line


def unknown_imports(change: Change) -> Iterator[Finding]:
    missing: dict[str, list[tuple[str, Location]]] = {}
    # The samples of a test may be broken on purpose.
    for file in (file for file in change.files if not HOLDS_SAMPLES.search(file.path)):
        for module, name, line in lacking_imports(change, file):
            missing.setdefault(module, []).append((name, Location(file.path, line)))
    for module, imports in missing.items():
        message = f"This imports `{imports[0][0]}` from {shown(module)}, which does not have it."
        yield Finding(DOES_NOT_FIT, message, list(dict.fromkeys(place for _, place in imports)), cause=module)
