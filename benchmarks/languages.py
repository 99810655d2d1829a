"""How many of a reference tool's definitions are found: python benchmarks/languages.py CHECKOUT...

The reference is `ast` for Python and Universal Ctags 6 (`--ctags`) for the rest. A definition counts as found
if one of ours has its name and covers its line. See docs/languages.md.
"""

import argparse
import ast
import re
import subprocess
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cadre.base.model import Definition
from cadre.syntax.languages import language_of
from cadre.syntax.parse import parse

# For each language: its name in Ctags, and the kinds there that are functions, methods or types.
CTAGS = {
    "javascript": ("JavaScript", "function method class generator getter setter"),
    "typescript": ("TypeScript", "function method class interface enum alias generator"),
    "tsx": ("TypeScript", "function method class interface enum alias generator"),
    "go": ("Go", "func struct interface type talias methodSpec"),
    "rust": ("Rust", "function method struct enum interface typedef macro"),
    "java": ("Java", "method class interface enum annotation"),
    "csharp": ("C#", "method class interface struct enum typedef"),
    "kotlin": ("Kotlin", "method class interface object typealias"),
    "php": ("PHP", "function class interface trait"),
    "c": ("C", "function struct union enum typedef"),
    "cpp": ("C++", "function class struct union enum typedef"),
    "ruby": ("Ruby", "method singletonMethod class module"),
    "shell": ("Sh", "function"),
    "sql": ("SQL", "table view function procedure trigger index"),
    "hcl": ("Terraform", "resource data variable output module provider"),
    "markdown": ("Markdown", "chapter section subsection subsubsection l4subsection l5subsection"),
    "rst": ("ReStructuredText", "title subtitle chapter section subsection subsubsection"),
}
# Ctags makes up names for anonymous things.
ANONYMOUS = re.compile(r"__anon|[aA]nonymous\w*[0-9a-f]{8}|<lambda>|<anonymous>")
# Ctags takes Kotlin's lambda parameters and loop variables for methods, so its line must declare something.
KOTLIN = re.compile(r"\b(?:fun|class|interface|object|typealias)\b")
# Swift has no parser in Ctags. Its reference is the lines that start with a declaration's keyword.
SWIFT = re.compile(
    r"\s*(?:[@\w()]+ )*?(?:func|struct|enum|protocol|actor|typealias|class(?! func| var)) (\w+)"
)

Tag = tuple[str, str, int]


def ctags(program: str, root: Path, language: str, paths: list[str]) -> Iterator[Tag]:
    name, kinds = CTAGS[language]
    command = [program, "--options=NONE", f"--language-force={name}", "--sort=no", "-x", "-L-"]
    command.append("--_xformat=%F\t%n\t%K\t%N")
    run = subprocess.run(command, cwd=root, input="\n".join(paths).encode(), capture_output=True, check=True)
    for row in run.stdout.decode(errors="replace").split("\n"):
        if row.count("\t") == 3:
            path, line, kind, tag = row.split("\t")
            if kind in kinds.split() and not ANONYMOUS.search(tag):
                yield path, tag.replace("\\\\", "\\"), int(line)


def python_tags(texts: dict[str, str]) -> Iterator[Tag]:
    warnings.simplefilter("ignore")
    for path, text in texts.items():
        try:
            tree = ast.parse(text)
        except (SyntaxError, ValueError):
            continue
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                yield path, node.name, node.lineno


def swift_tags(texts: dict[str, str]) -> Iterator[Tag]:
    for path, text in texts.items():
        for line, code in enumerate(text.split("\n"), 1):
            if declaration := SWIFT.match(code):
                yield path, declaration[1], line


def is_found(name: str, line: int, definitions: tuple[Definition, ...]) -> bool:
    """Tools spell operators, scopes and generated names differently, so one name may end the other."""
    name = name.replace(" ", "").strip("`'\"")
    return any(
        definition.start <= line <= definition.end
        and (
            definition.name.replace(" ", "").rpartition(".")[2] == name.rpartition(".")[2]
            or (definition.line == line and name in definition.signature.replace(" ", ""))
        )
        for definition in definitions
    )


def measure(root: Path, arguments: argparse.Namespace) -> None:
    listing = subprocess.run(["git", "ls-files", "-z"], cwd=root, capture_output=True, check=True).stdout
    by_language: dict[str, dict[str, str]] = defaultdict(dict)
    for path in listing.decode().split("\0"):
        if (root / path).is_file() and "/vendor/" not in path:
            text = (root / path).read_text("utf-8-sig", errors="replace")
            by_language[language_of(path, text)][path] = text
    for language, texts in sorted(by_language.items()):
        if arguments.language and language not in arguments.language:
            continue
        if language in CTAGS:
            tags = list(ctags(arguments.ctags, root, language, list(texts)))
        else:
            tags = list({"python": python_tags, "swift": swift_tags}.get(language, lambda _: ())(texts))
        if language == "kotlin":
            lines = {path: text.split("\n") for path, text in texts.items()}
            tags = [(path, name, line) for path, name, line in tags if KOTLIN.search(lines[path][line - 1])]
        if len(tags) < arguments.at_least:
            continue
        started = time.process_time()
        ours = {path: parse(path, text).definitions for path, text in texts.items()}
        speed = sum(map(len, texts.values())) / 1e6 / (time.process_time() - started)
        missed = [(path, name, line) for path, name, line in tags if not is_found(name, line, ours[path])]
        share = 1 - len(missed) / len(tags)
        print(f"| {language} | {root.name} | {len(texts)} | {len(tags)} | {share:.1%} | {speed:.1f} |")
        if arguments.show:
            for path, name, line in missed[:: len(missed) // arguments.show + 1]:
                print(f"    {path}:{line} {name}:", texts[path].split("\n")[line - 1].strip()[:90])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--ctags", default="ctags", help="the Universal Ctags program")
    parser.add_argument("--language", action="append", help="only this language (repeatable)")
    parser.add_argument("--at-least", type=int, default=100, help="skip languages with fewer definitions")
    parser.add_argument("--show", type=int, default=0, help="list a sample of this many misses")
    arguments = parser.parse_args()
    print("| Language | Repository | Files | Reference | Found | MB per CPU s |\n|---|---|--:|--:|--:|--:|")
    for root in arguments.checkouts:
        measure(root, arguments)


if __name__ == "__main__":
    main()
