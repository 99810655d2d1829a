"""Keeping secret and hidden files out of what commands read and print."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path

from cadre.base.secrets.file_kinds import is_secret_path
from cadre.base.secrets.masking import replace_known
from cadre.base.text import paths
from cadre.base.text.quoting import counted, one_line
from cadre.capture.secrets import masked_values, values_on_disk
from cadre.features.shell.policy import Plan
from cadre.features.shell.process import execute
from cadre.features.shell.readers import paths_below
from cadre.features.shell.words import RefusedError, is_inside
from cadre.git import objects
from cadre.git.repo import Repo
from cadre.store import outputs
from cadre.store.outputs import Output
from cadre.workspace.workspace import Workspace

_MOST_WORDS = 24
_MOST_FILES_LOOKED_AT = 2_000
_SHORTEST_QUOTE = 5
_FILE_NAME = re.compile(r"""(?<=["'(])[^"'()\n]{1,400}\.\w+(?=["':)])|[^\s"'():]{1,400}\.\w+""")
_BEFORE_QUOTE = re.compile(r"[:|│>+]|^E |^\s*\d+\s|-")
_LOG_GRAPH = r"[ *|/\\_]*"
_FILE_DIFF = re.compile(
    rf"^({_LOG_GRAPH}diff --(?:git|cc|combined) .*\n)"
    rf"((?:(?!{_LOG_GRAPH}(?:diff --|commit \w{{7}}|[0-9a-f]{{7,12}} ))[^\n]*\n)*+)",
    re.MULTILINE,
)


def refuse_bare_blobs(plan: Plan, repo: Repo) -> None:
    """Refuse a git command that names a blob by its id, since an id does not show whether the file is withheld."""
    if plan.reader and plan.reader.operands == "objects":
        ids = re.findall(r"\b[0-9a-fA-F]{4,64}\b(?![\w/-]|\.\w)", " ".join(plan.arguments.paths))
        if ids and objects.blob_sizes(repo, "HEAD", ids):
            raise RefusedError(
                "A file given by its blob id may be one that holds secrets. Name it as REV:PATH."
            )


def _why_withheld(workspace: Workspace, cwd: Path, name: str) -> str:
    """Why a path or a `REV:PATH` is withheld, or "" if it is not. PATH may count from `cwd` or from the root."""
    root = workspace.repo.root
    for written in filter(None, dict.fromkeys((name, name.partition(":")[2], name.rpartition(":")[2]))):
        has_revision = written != name
        starts = (cwd, root) if has_revision else (cwd,)
        files = (form(start / written) for start in starts for form in (os.path.normpath, os.path.realpath))
        for file in map(Path, files):
            if file.is_relative_to(root):
                path = paths.from_os(file.relative_to(root).as_posix())
                # After a revision, the path may be a folder, so a name inside it is tried too.
                if why := workspace.why_withheld(path) or (
                    has_revision and workspace.why_withheld(f"{path}/-")
                ):
                    return why
    return ""


def refuse_withheld(plan: Plan, workspace: Workspace) -> None:
    if plan.reader is None:
        words = (word.rpartition("=")[2].partition("::")[0] for word in plan.program[1:])
        named = [word for word in words if os.path.isfile(plan.cwd / word)]  # noqa: PTH113
    else:
        values = [
            option[-1]
            for option in plan.arguments.options
            if plan.reader.flags.get(option[0]) == "<" or option[0] == "-L"
        ]
        named = [*values, *(() if plan.reader.operands == "names" else plan.arguments.paths)]
        if plan.arguments.having(plan.reader.recursive_flags):
            named += [inner for folder in plan.arguments.paths for inner in paths_below(plan.cwd, folder)]
    for name in named:
        if why := _why_withheld(workspace, plan.cwd, name):
            raise RefusedError(f"{one_line(name, 100)} {why}. Ask the user for what you need from it.")


def learn_secrets(workspace: Workspace, plan: Plan, names: Iterable[str]) -> None:
    """Note the secrets in uncommitted files. A read-only command must not start `git status`, so only `names` count."""
    if plan.reader is None:
        workspace.printable_secrets |= masked_values(workspace.repo, workspace.view.drafts.values())
        return
    root, files = workspace.repo.root, workspace.index.files
    for file in (Path(os.path.normpath(plan.cwd / name)) for name in islice(names, _MOST_FILES_LOOKED_AT)):
        if file.is_relative_to(root) and ".git" not in file.parts:
            path = paths.from_os(file.relative_to(root).as_posix())
            with suppress(OSError):
                workspace.printable_secrets |= values_on_disk(workspace.repo, path, files.get(path))


def safe_argv(
    plan: Plan, workspace: Workspace, timeout: float, is_cancelled: Callable[[], bool]
) -> list[str]:
    """The words to run, changed so that a search opens no withheld file."""
    search, arguments = plan.reader and plan.reader.search, plan.arguments
    if not search or arguments.having(("--files", "--type-list", "--version")):
        return plan.argv()
    # The search program knows best which files it would open, so it is first asked to list them.
    scope = [word for option in arguments.having(search.scope_flags) for word in option]
    places = list(arguments.paths)
    if plan.name != "git grep":
        places.insert(0, "--")
    elif "--" in arguments.in_order:  # For git grep, `--` stands between revisions and paths.
        path_count = arguments.in_order[::-1].index("--")
        if 0 < path_count <= len(places):
            places.insert(-path_count, "--")
    listing = bytearray()
    argv = [*plan.program, *scope, *search.list_files, *places]
    ending = execute(argv, plan.cwd, plan.environment, listing.extend, timeout, is_cancelled)
    if ending.state != "finished":
        raise RefusedError(
            f"Listing the files to search was not finished ({ending.state}). Name fewer folders."
        )
    # stderr is mixed in, so lines with error messages may stand before a name.
    files = [
        os.fsdecode(re.sub(rb"\A(?:(?:grep|rg|warning|error): .*\n)+", b"", name))
        for name in bytes(listing).split(b"\0")[:-1]
    ]
    # git grep opens a tracked file by its name, even if its folder has since become a symlink.
    for folder in {file.rpartition("/")[0] for file in files} if plan.name == "git grep" else ():
        if not is_inside(f"./{folder}", plan.cwd, workspace.repo.root):
            raise RefusedError(f"{folder} leads outside the repository. Add --cached, or name other folders.")
    learn_secrets(workspace, plan, files)
    is_hiding = bool(workspace.settings.hiding)
    secret = {file for file in files if is_secret_path(file) or is_secret_path(file.rpartition(":")[2])}
    hidden = {
        file
        for file in files
        if is_hiding and file not in secret and _why_withheld(workspace, plan.cwd, file)
    }
    names = sorted({re.split(r"[/\\:\n]", file)[-1] for file in secret})
    if names:
        workspace.warn(f"Not searched, since they hold secrets: {one_line(', '.join(names), 100)}")
    excludes = [search.exclude.format(name=re.sub(r"[^\w.-]+", "*", name)) for name in names]
    if not hidden:
        return plan.argv(excludes)
    workspace.warn(f"Not searched: {counted(len(hidden), 'file')} withheld by the user's settings.")
    if plan.name == "git grep":
        forms = {form for file in hidden for form in (file, file.partition(":")[2]) if form}
        return plan.argv([*excludes, *(f":(exclude,literal){form}" for form in sorted(forms))])
    # grep and rg exclude only by base name, which other files may share. So the allowed files are named one by one.
    pattern = arguments.operands[: len(arguments.operands) - len(arguments.paths)]
    allowed = [file for file in files if file not in hidden and file not in secret] or [os.devnull]
    arguments = replace(arguments, options=[("-H",), *arguments.options], operands=pattern + allowed)
    return replace(plan, arguments=arguments).argv()


def _exists(workspace: Workspace, folder: str, name: str) -> bool:
    starts = (workspace.repo.root, workspace.repo.root / paths.to_os(folder))
    return any(os.path.lexists(start / paths.to_os(name)) for start in starts)


def without_former_files(text: str, workspace: Workspace, output: Output) -> str:
    """Withhold the text if `git show REV:PATH` printed a hidden file under the name that it had before a move."""
    named = [word.strip("\"'").partition(":")[2] for word in output.command.split() if ":" in word]
    is_gone = any(name and not _exists(workspace, output.folder, name) for name in named)
    if workspace.settings.hiding and is_gone and workspace.is_now_hidden(text.split("\n")):
        return "[withheld: this text has moved into a file that the user hides]\n"
    return text


def without_withheld_diffs(text: str, workspace: Workspace, folder: str) -> str:
    def is_withheld(name: str) -> bool:
        forms = {name, name.partition("/")[2]}
        return any(
            workspace.why_withheld(path) for form in forms for path in (form, f"{folder}/{form}".lstrip("/"))
        )

    def has_moved_into_hiding(names: list[str], body: str, indent: int) -> bool:
        forms = {form for name in names for form in (name, name.partition("/")[2]) if form}
        if not workspace.settings.hiding or any(_exists(workspace, folder, form) for form in forms):
            return False
        lines = body[max(body.find("@@"), 0) :].split("\n")[1:]
        return workspace.is_now_hidden(line[indent + 1 :] for line in lines)

    def redact(section: re.Match[str]) -> str:
        header, body = section.groups()
        # Names may hold spaces, so every stretch between two places where a name could start or end is tried.
        words = header.rstrip().replace('"', "").partition("diff --")[2].split(" ")[1 : 1 + _MOST_WORDS]
        names = [" ".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2)]
        if any(map(is_withheld, names)) or has_moved_into_hiding(names, body, header.find("diff --")):
            count = body.count("\n")
            return f"{header}[{count} lines withheld: this file holds secrets, or the user hides it]\n"
        return section[0]

    return _FILE_DIFF.sub(redact, text)


def without_hidden_lines(text: str, workspace: Workspace, folder: str) -> str:
    """Replace the lines that quote a hidden file. A test or a linter can open any file, and may print from it."""
    if not workspace.settings.hiding:
        return text
    hidden_lines, root = set(workspace.hidden_text.distinctive_lines), workspace.repo.root
    # If the output names a hidden file, as a traceback does, even its short lines are withheld, however large it is.
    for name in islice(dict.fromkeys(_FILE_NAME.findall(text)), _MOST_FILES_LOOKED_AT):
        file = Path(os.path.normpath(root / paths.to_os(folder) / name))
        if (path := paths.inside(root, file)) and workspace.why_withheld(path):
            hidden_lines.update(
                line for line in workspace.hidden_text.lines_of(path) if len(line) >= _SHORTEST_QUOTE
            )

    def shown(line: str) -> str:
        starts = [0, *(mark.end() for mark in islice(_BEFORE_QUOTE.finditer(line), 4))]
        for start in starts:
            if line[start:].strip() in hidden_lines:
                return f"{line[:start]}[withheld: from a file that the user hides]"
        return line

    return "\n".join(map(shown, text.split("\n"))) if hidden_lines else text


def stored_text(workspace: Workspace, output: Output) -> str:
    """A stored output's text, filtered again because the user may have hidden a file since the command ran."""
    cwd = workspace.repo.root / paths.to_os(output.folder)
    is_search = "grep" in output.reader or output.reader == "rg"
    words = output.command.split()[2 if is_search else 1 :]
    if output.reader and any(_why_withheld(workspace, cwd, word.strip("\"'")) for word in words):
        return "[withheld: the command names a file that the user hides]\n"
    text = without_withheld_diffs(outputs.text_of(workspace.state, output.id), workspace, output.folder)
    text = without_hidden_lines(text, workspace, output.folder)
    return replace_known(text, workspace.secret_file_values)
