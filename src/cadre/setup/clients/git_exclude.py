"""Keeps files that name a path of this machine out of `git add`, through `.git/info/exclude`."""

import re
from collections.abc import Collection

from cadre.git.repo import Repo
from cadre.setup.clients import user_files

_BEGIN, _END = "# cadre:begin These files name paths of this machine.\n", "# cadre:end\n"
_SECTION = re.compile(f"(?s){re.escape(_BEGIN)}(.*?){_END}")


def update_excludes(repo: Repo, names: Collection[str], keep_existing: bool = True) -> None:
    """Write `names` into cf's section of the exclude file. A section with no names is removed."""
    path = repo.common_dir / "info/exclude"
    with user_files.untouched_on_error(path):
        old = user_files.read(path)
        existing = "".join(_SECTION.findall(old.text)).splitlines() if keep_existing else []
        lines = sorted({*existing, *(f"/{name}" for name in names)})
        section = _BEGIN + "".join(f"{line}\n" for line in lines) + _END if lines else ""
        if (text := section + _SECTION.sub("", old.text)) != old.text:
            user_files.write(path, old.encode(text))
