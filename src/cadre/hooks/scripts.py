"""The shell text of the git hooks. Each event's script only calls one shared runner, so it never needs an upgrade."""

import re
import shlex
from pathlib import Path

from cadre.base.programs import our_command

EVENTS = ("post-commit", "post-merge", "post-checkout", "post-rewrite")
RUNNER = "cadre-hook"
# `git lfs install` fails on a hook that is not its own, but writes over one whose first 1,024 bytes are blank.
# So cf's hooks start blank, which makes git run them with sh. After LFS writes over them, this event restores them.
WATCH_EVENT = "reference-transaction"
_LFS_EVENTS = ("post-commit", "post-merge", "post-checkout")
_ROOM_FOR_LFS = " " * 1024 + "\n"
KEPT_SUFFIX = ".before-cadre"

PROGRAM = our_command()

_CALL = f'sh "$(git rev-parse --git-common-dir)/{RUNNER}"'
CONFIG_COMMAND = f"""cadre() {{ {_CALL} "$@" 2>/dev/null || true; }}; cadre"""
LINE_TO_ADD = f'{_CALL} "$@" 2>/dev/null || true'

_RUNNER = """\
# Written by `cf init`; `cf uninstall` removes it. Takes the arguments of the git hook that calls it.
cadre_should_capture() {{
    case "$#:${{1-}}:${{3-}}" in
        1:committed:) grep -qs 'git lfs' "${{0%/*}}/post-commit"; return ;;  # LFS has taken our place
        1:prepar*: | 1:aborted:) return 1 ;;
        1:rebase:) return 0 ;;            # a rebase has ended
        1:amend: | 3:*:0) return 1 ;;     # post-commit has seen it; only files were checked out
        3:*) [ "$1" != "$2" ] || return 1 ;;
    esac
    set -- "${{GIT_DIR:-.git}}"
    [ ! -d "$1/rebase-merge" ] && [ ! -d "$1/rebase-apply" ] || return 1
    # Of several picks or reverts, only the last.
    ! {{ [ -f "$1/sequencer/todo" ] && {{ read -r _ && read -r _; }} <"$1/sequencer/todo"; }}
}}
if cadre_should_capture "$@"; then
    {command} </dev/null >/dev/null 2>&1 &
fi
"""
_COMMAND = re.compile(r"^ +(.+) </dev/null", re.MULTILINE)


def runner() -> str:
    return _RUNNER.format(command=shlex.join([*PROGRAM, "-C", ".", "capture", "--hook"]))


def interpreter(runner_text: str) -> str:
    """The Python that a runner starts; empty if its text does not say."""
    command = _COMMAND.search(runner_text)
    try:
        return shlex.split(command[1])[0] if command else ""
    except ValueError:
        return ""


def capture_line(folder_to_git_dir: str) -> str:
    """The line of shell that sources the runner, if the runner exists."""
    path = '"${0%/*}"/' + shlex.quote(f"{folder_to_git_dir}/{RUNNER}")
    return f"[ ! -f {path} ] || . {path}\n"


def hook(folder: Path, folder_to_git_dir: str, name: str, may_be_replaced: bool) -> str:
    """A script that calls cf's runner, and then the user's earlier hook with its arguments, input and exit status."""
    kept = '"${0%/*}"/' + shlex.quote(f"../{folder.name}{KEPT_SUFFIX}/{name}")
    return (
        (_ROOM_FOR_LFS if name in _LFS_EVENTS and may_be_replaced else "#!/bin/sh\n")
        + "# Written by `cf init`; `cf uninstall` puts back what was here.\n"
        + capture_line(folder_to_git_dir)
        + f'[ ! -x {kept} ] || {kept} "$@" || exit\n'
    )


def calls_runner(text: str) -> bool:
    """Whether a script reaches the runner before any line that surely ends it."""
    for line in text.splitlines():
        if RUNNER in line and not line.lstrip().startswith("#"):
            return True
        if re.match(r"exit\b|exec +[^\d<>]", line):
            return False
    return False
