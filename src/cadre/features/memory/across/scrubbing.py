"""Removing secrets and personal details from a memory before it is shared with other projects."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from cadre.base.secrets.masking import mask

# The look-behind keeps a long run of word characters from costing quadratic time.
_EMAIL = re.compile(r"(?<![\w.%+-])(?!git@)[\w.%+-]+@(?:[\w-]+\.)+[^\W\d_]{2,}")
_HOME = re.compile(
    r"""(?<![\w.~-])(?:
        /(?:var/home|home|Users)/[\w.@-]*\w
      | /root(?=/)
      | (?:[A-Za-z]:|/(?:mnt/)?[a-z])[\\/]+(?i:Users)[\\/]+(?:[\w.@-]+(?:\ [\w.-]+)?(?=\\)|[\w.@-]*\w)
    )""",
    re.VERBOSE,
)


def scrub(text: str, folders: Mapping[Path, str], secrets: Collection[str] = ()) -> str:
    """Masks secrets and e-mail addresses, writes `~` for a home folder, and each of `folders` as its stand-in."""
    text = mask(text, known=secrets)
    for folder, stand_in in {**folders, Path.home(): "~"}.items():
        if folder != folder.parent:
            text = re.sub(rf"(?<![\w.-]){re.escape(str(folder))}(?![\w-])", stand_in, text)
    return _EMAIL.sub("[EMAIL]", _HOME.sub("~", text))
