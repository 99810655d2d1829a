"""How many made-up credentials are masked, and how many lines of real repositories.

python benchmarks/masking.py [--show] REPOSITORY...
"""

import argparse
import time
import tomllib
from pathlib import Path

from cadre.base.secrets.file_kinds import is_secret_path, text_kind_of
from cadre.base.secrets.masking import is_distinctive, mask, secrets_in
from cadre.base.text import paths
from cadre.git import worktree
from cadre.git.repo import Repo

_REVEALING = 6


def is_shown(secret: str, masked: str, plain: str) -> bool:
    """Any six characters in a row count as shown, unless the rest of the file has them too."""
    rest = plain.replace(secret, "")
    parts = (secret[at : at + _REVEALING] for at in range(len(secret) - _REVEALING + 1))
    return any(part in masked and part not in rest for part in parts)


def credentials(file: Path, show: bool) -> None:
    cases = tomllib.loads(file.read_text(encoding="utf-8"))["case"]
    masked = [mask(case["text"], text_kind_of(case["path"])) for case in cases]
    missed = [
        (case, text)
        for case, text in zip(cases, masked, strict=True)
        if is_shown(case["secret"], text, case["text"])
    ]
    print(f"{file.stem}: {len(cases) - len(missed)} of {len(cases)} masked")
    for case, text in missed if show and file.stem == "tuning" else ():
        print(f"--- {case['path']} {case['secret']}\n{text}")


def repository(folder: Path, show: bool) -> None:
    repo = Repo.discover(folder.absolute())
    names = map(paths.from_bytes, repo.run("ls-files", "-z").split(b"\0")[:-1])
    files = {name: worktree.read(repo.root, name, 1 << 20) for name in names if not is_secret_path(name)}
    texts = {
        name: data.decode(errors="replace") for name, data in files.items() if data and b"\0" not in data
    }
    started = time.process_time()
    found = {text[a:b] for name, text in texts.items() for a, b in secrets_in(text, text_kind_of(name), True)}
    speed = sum(map(len, texts.values())) / 1e6 / (time.process_time() - started)
    known = set(filter(is_distinctive, found))
    touched = [
        f"{name}: {plain.strip()[:150]}"
        for name, text in texts.items()
        for plain, line in zip(
            text.split("\n"), mask(text, text_kind_of(name), known).split("\n"), strict=True
        )
        if plain != line
    ]
    lines = sum(text.count("\n") for text in texts.values())
    print(f"{folder.name}: {speed:.0f} MB/s; masks in {len(touched)} of {lines:,} lines")
    print("\n".join(touched if show else ()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path)
    parser.add_argument(
        "--show", action="store_true", help="print the masked lines, and the misses of tuning.toml"
    )
    options = parser.parse_args()
    for file in sorted(Path(__file__).with_name("credentials").glob("*.toml")):
        credentials(file, options.show)
    for folder in options.repositories:
        repository(folder, options.show)
