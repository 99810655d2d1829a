"""git's regular expressions, on texts that we supply.

git gets copies, never the work tree: a pattern must not be able to tell what a secret holds, not even by how long
it runs. It runs as a process, so a runaway pattern can be killed.
"""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from cadre.errors import UsageError
from cadre.git.repo import environment
from cadre.text.quoting import one_line


def _explained(complaint: str) -> UsageError:
    if "USE_LIBPCRE" in complaint:
        return UsageError(
            "This git was built without Perl regular expressions. Install one with them, or use needle."
        )
    if "failed with error code" in complaint:
        return UsageError(
            "That regular expression backtracks too much. Remove its nested repeats, such as (a+)+."
        )
    cause = one_line(complaint.rpartition("': ")[2], 100)
    return UsageError(f"That is not a valid regular expression: {cause}. For literal text use mode=needle.")


def grep(pattern: str, texts: Sequence[bytes], seconds: float) -> Iterator[tuple[int, int, int, bytes]]:
    """For each matching line of the UTF-8 texts: which text, the line's number, the match's offset, and the line.

    Raises `TimeoutError` after `seconds`.
    """
    options = (
        "--no-index",
        "--no-color",
        "--no-heading",
        "--no-break",
        "--text",
        "-H",
        "-n",
        "--column",
        "-z",
    )
    with tempfile.TemporaryDirectory(prefix="cadre-grep-") as folder:
        for position, text in enumerate(texts):
            Path(folder, str(position)).write_bytes(text)
        try:
            done = subprocess.run(
                # The brackets make git try one line at a time; otherwise `[^"]*x` would take quadratic time.
                ["git", "grep", *options, "--perl-regexp", "(", "-f", "-", ")"],
                input=f"(*UTF){pattern}".encode(),
                cwd=folder,
                env=environment() | {"GIT_CEILING_DIRECTORIES": str(Path(folder).resolve().parent)},
                capture_output=True,
                timeout=max(seconds, 0),
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise TimeoutError from error
    if done.returncode not in (0, 1):
        raise _explained(done.stderr.decode(errors="replace"))
    for record in done.stdout.split(b"\n")[:-1]:
        name, number, column, line = record.split(b"\0", 3)
        yield int(name), int(number), int(column) - 1, line
