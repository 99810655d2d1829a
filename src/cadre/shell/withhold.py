"""Keeping files that hold secrets out of commands that reach them without naming them."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from cadre.git import objects
from cadre.git.repo import Repo
from cadre.shell.policy import Plan
from cadre.shell.process import execute
from cadre.shell.words import RefusedError, is_inside
from cadre.text.secrets import is_secret_path

_GRAPH = r"[ *|/\\_]*"
_SECTION = re.compile(
    rf"^({_GRAPH}diff --(?:git|cc|combined) .*\n)"
    rf"((?:(?!{_GRAPH}(?:diff --|commit \w{{7}}|[0-9a-f]{{7,12}} ))[^\n]*\n)*+)",
    re.MULTILINE,
)


def refuse_bare_blobs(plan: Plan, repo: Repo) -> None:
    """A blob's id does not say which file it is."""
    if plan.reader and plan.reader.operands == "objects":
        ids = re.findall(r"\b[0-9a-fA-F]{4,64}\b(?![\w/-]|\.\w)", " ".join(plan.arguments.paths))
        if ids and objects.blob_sizes(repo, "HEAD", ids):
            raise RefusedError(
                "A file given by its blob id may be one that holds secrets. Name it as REV:PATH."
            )


def secret_names(plan: Plan, root: Path, timeout: float, is_cancelled: Callable[[], bool]) -> list[str]:
    """The names of the secret files that a search would read. The program itself knows best which it would."""
    search = plan.reader and plan.reader.search
    if not search or plan.arguments.having(("--files", "--type-list", "--version")):
        return []
    scope = [word for option in plan.arguments.having(search.scope_flags) for word in option]
    paths = plan.arguments.paths
    if plan.name == "git grep":  # Its `--` stands between revisions and paths.
        after = plan.arguments.in_order[::-1].index("--") if "--" in plan.arguments.in_order else 0
        paths = [*paths[: len(paths) - after], "--", *paths[-after:]] if 0 < after <= len(paths) else paths
    else:
        paths = ["--", *paths]
    names: set[str] = set()
    folders: set[str] = set()
    pending = b""

    def collect(chunk: bytes) -> None:
        nonlocal pending
        *files, pending = (pending + chunk).split(b"\0")
        for path in map(os.fsdecode, files):
            folders.add(path.rpartition("/")[0])
            if is_secret_path(path) or is_secret_path(path.rpartition(":")[2]):
                names.add(re.split(r"[/\\:\n]", path)[-1])

    argv = [*plan.program, *scope, *search.list_files, *paths]
    ending = execute(argv, plan.cwd, plan.environment, collect, timeout, is_cancelled)
    if ending.state != "finished":
        raise RefusedError(
            f"Listing the files to search was not finished ({ending.state}). Name fewer folders."
        )
    # git grep opens a tracked file by its name, even if its folder has since become a symlink.
    for folder in folders if plan.name == "git grep" else ():
        if not is_inside(f"./{folder}", plan.cwd, root):
            raise RefusedError(f"{folder} leads outside the repository. Add --cached, or name other folders.")
    return sorted(names)


def excludes(plan: Plan, names: list[str]) -> list[str]:
    search = plan.reader and plan.reader.search
    return [search.exclude.format(name=re.sub(r"[^\w.-]+", "*", name)) for name in names] if search else []


def without_secret_diffs(text: str) -> str:
    def replace(section: re.Match[str]) -> str:
        header, body = section.groups()
        # Names may hold spaces, so every stretch that ends where a name could is tried.
        names = [header[: end.start()] for end in re.finditer(r'"?(?: |$)', header.rstrip())]
        if not any(is_secret_path(name) or is_secret_path(name.rpartition(" ")[2]) for name in names):
            return section[0]
        return f"{header}[{body.count(chr(10))} lines withheld: this file holds secrets]\n"

    return _SECTION.sub(replace, text)
