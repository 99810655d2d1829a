"""Keeps files that name a path of this machine out of `git add`, through `.git/info/exclude`."""

import re
from collections.abc import Collection

from cadre.git.repo import Repo
from cadre.setup.clients import files

_BEGIN, _END = "# cadre:begin These files name paths of this machine.\n", "# cadre:end\n"
_SECTION = re.compile(f"(?s){re.escape(_BEGIN)}(.*?){_END}")


def _rewrite(repo: Repo, names: Collection[str] | None) -> None:
    path = repo.common_dir / "info/exclude"
    with files.untouched_on_error(path):
        old = files.read(path)
        kept = "".join(_SECTION.findall(old.text)).splitlines()
        lines = [] if names is None else sorted({*kept, *(f"/{name}" for name in names)})
        section = _BEGIN + "".join(f"{line}\n" for line in lines) + _END if lines else ""
        if (text := section + _SECTION.sub("", old.text)) != old.text:
            files.write(path, old.encode(text))


def exclude(repo: Repo, names: Collection[str]) -> None:
    _rewrite(repo, names)


def exclude_nothing(repo: Repo) -> None:
    _rewrite(repo, None)
