"""How fast secrets are masked, and in how many lines. Usage: python benchmarks/masking.py REPOSITORY..."""

import sys
import time
from pathlib import Path

from cadre.git import worktree
from cadre.git.repo import Repo
from cadre.text import paths
from cadre.text.secrets import MASK, mask

for folder in map(Path, sys.argv[1:]):
    repo = Repo.discover(folder.absolute())
    names = repo.run("ls-files", "-z").split(b"\0")[:-1]
    files = (worktree.read(repo.root, paths.from_bytes(name), 1 << 20) for name in names)
    sources = [data for data in files if data and b"\0" not in data]
    texts = [data.decode(errors="replace") for data in sources]
    started = time.process_time()
    masked = [mask(text) for text in texts]
    speed = sum(map(len, sources)) / 1e6 / (time.process_time() - started)
    touched = sum(MASK in line for text in masked for line in text.split("\n"))
    print(
        f"{folder.name}: {speed:.0f} MB/s; masks in {touched} of {sum(text.count(chr(10)) for text in texts):,} lines"
    )
