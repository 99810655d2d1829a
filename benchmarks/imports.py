"""How many of a repository's own imports resolve: python benchmarks/imports.py REPOSITORY...

Whether an import is the repository's own is judged from its text and from what the sources declare, without
the resolver. It reads HEAD, so no checkout is needed. See docs/languages.md.
"""

import argparse
import re
import sys
from collections import Counter
from pathlib import Path

from cadre.git import objects
from cadre.git.repo import Repo
from cadre.syntax.imports.resolver import Resolver
from cadre.syntax.languages import language_of
from cadre.syntax.parse import parse

FAMILIES = (
    {name: name for name in ("python", "go", "rust", "java", "kotlin", "csharp", "php", "ruby")}
    | dict.fromkeys(("javascript", "typescript", "tsx"), "js/ts")
    | dict.fromkeys(("c", "cpp"), "c/c++")
)


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._repo = Repo.discover(root)
        tree = objects.tree(self._repo, "HEAD")
        self._blobs = {path: entry.blob for path, entry in tree.items() if entry.mode.startswith("100")}
        self.paths = list(self._blobs)

    def read(self, path: str) -> str:
        data = objects.blob_reader(self._repo)(self._blobs[path])
        return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def tails(self, endings: tuple[str, ...]) -> set[str]:
        """Each way to name one of these files by the end of its path."""
        named = [path.split("/") for path in self.paths if path.endswith(endings)]
        return {"/".join(parts[start:]) for parts in named for start in range(len(parts))}

    def declared(self, ending: str, pattern: str) -> set[str]:
        found = (re.search(pattern, self.read(path), re.M) for path in self.paths if path.endswith(ending))
        return {match[1] for match in found if match}


def own_prefixes(checkout: Checkout) -> dict[str, set[str]]:
    """By language, the names that the repository declares; an import that starts with one is its own."""
    packages = {Path(path).parent for path in checkout.paths if path.endswith("/__init__.py")}
    outermost = {package.name for package in packages if packages.isdisjoint(package.parents)}
    crates = checkout.declared("Cargo.toml", r'^\[package\]\nname = "(.+)"')
    return {
        "python": outermost - sys.stdlib_module_names,
        "js/ts": checkout.declared("package.json", r'^  "name": "(.+)"'),
        "go": checkout.declared("go.mod", r"^module (\S+)"),
        "rust": {"crate", "super", *(name.replace("-", "_") for name in crates)},
        "java": checkout.declared(".java", r"^package ([\w.]+);"),
        "kotlin": checkout.declared(".kt", r"^package ([\w.]+)"),
        "csharp": checkout.declared(".cs", r"^namespace ([\w.]+)"),
        "php": checkout.declared(".php", r"^namespace ([\w\\]+)"),
        "ruby": {path.split("lib/")[-1][:-3] for path in checkout.paths if re.search(r"\blib/.*\.rb$", path)},
        "c/c++": checkout.tails((".h", ".hpp")),
    }


def is_own(module: str, prefixes: set[str]) -> bool:
    cuts = [separator.start() for separator in re.finditer(r"[./:]|$", module)]
    return module.startswith(".") or any(module[:cut] in prefixes for cut in cuts)


def measure(checkout: Checkout, show: int) -> None:
    imports = [
        (path, language, imported)
        for path in checkout.paths
        if (language := language_of(path)) in FAMILIES and "/vendor/" not in path
        for imported in parse(path, checkout.read(path)).imports
    ]
    resolver = Resolver(checkout.paths, checkout.read)
    targets = [resolver.resolve(*entry) for entry in imports]

    prefixes = own_prefixes(checkout)
    counts: Counter[str] = Counter()
    for (path, language, imported), found in zip(imports, targets, strict=True):
        own = is_own(imported.module, prefixes[FAMILIES[language]])
        if language in ("c", "cpp", "csharp", "ruby"):
            # Here a shared prefix says nothing: `rack/utils` and `System.IO` come from elsewhere.
            own = imported.module.startswith(".") or imported.module in prefixes[FAMILIES[language]]
        if language == "rust" and imported.module.partition("::")[0] == "self":
            # `use self::…` mostly names the file's own items; `mod x;` always names a file.
            own = "mod " in checkout.read(path).split("\n")[imported.line - 1]
        verdict = ("resolved" if found else "missed") if own else ("extra" if found else "external")
        counts[verdict] += 1
        if verdict in ("missed", "extra") and counts[verdict] <= show:
            print(f"  {verdict}: {path}:{imported.line} {imported.module}", *found[:1])
    total = counts["resolved"] + counts["missed"]
    share = counts["resolved"] / max(total, 1)
    cells = [checkout.root.name, len(imports), total, f"{share:.1%}", counts["extra"]]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--show", type=int, default=0, help="list this many misses and extras")
    arguments = parser.parse_args()
    print("| Repository | Imports | Its own | Resolved | Others resolved |\n|---|--:|--:|--:|--:|")
    for root in arguments.checkouts:
        measure(Checkout(root), arguments.show)


if __name__ == "__main__":
    main()
