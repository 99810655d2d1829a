"""What the git hooks add to a commit and to a rebase. Usage: python benchmarks/hook.py [--runs N]"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from cadre.git.repo import Repo
from cadre.hooks.install import install
from cadre.store.index import Index

REBASED = 100


def git(root: Path, *args: str) -> float:
    """Milliseconds until git has ended and closed its output, as a caller with a pipe sees it."""
    started = time.perf_counter()
    subprocess.run(["git", *args], cwd=root, check=True, capture_output=True)
    return (time.perf_counter() - started) * 1000


def commit(root: Path, name: str) -> float:
    (root / f"{name}.py").write_text(f"def {name}(): ...\n")
    git(root, "add", "-A")
    return git(root, "commit", "-qm", name)


def create(root: Path) -> Repo:
    root.mkdir()
    git(root, "init", "-qb", "main")
    commit(root, "first")
    git(root, "switch", "-qc", "topic")
    for number in range(REBASED):
        commit(root, f"topic_{number}")
    return Repo.discover(root)


def wait_for_capture(repo: Repo) -> None:
    """Also proves that the hook did its work, and keeps that work out of the next timing."""
    path, deadline = repo.git_dir / "cadre" / "index.db", time.monotonic() + 120
    while time.monotonic() < deadline:
        time.sleep(0.2)
        if path.exists():
            with closing(Index(path)) as index:
                if index.marker().commit == repo.head():
                    return time.sleep(0.2)
    raise SystemExit("The hook did not capture.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        config = Path(folder, "gitconfig")
        config.write_text("[user]\nname = Benchmark\nemail = benchmark@example.com\n[gc]\nauto = 0\n")
        os.environ |= {"GIT_CONFIG_GLOBAL": str(config), "GIT_CONFIG_NOSYSTEM": "1"}
        plain, hooked = create(Path(folder, "plain")), create(Path(folder, "hooked"))
        install(hooked)
        actions = {
            f"rebase of {REBASED} commits": (
                5,
                lambda root, _: git(root, "rebase", "-q", "--force-rebase", "main"),
            ),
            "commit": (runs, lambda root, run: commit(root, f"later_{run}")),
        }
        for label, (count, action) in actions.items():
            pairs = []
            for run in range(count):
                pairs.append((action(plain.root, run), action(hooked.root, run)))
                wait_for_capture(hooked)
            without, with_hooks = (statistics.median(times) for times in zip(*pairs, strict=True))
            print(
                f"{label}: {without:.1f} ms without hooks, {with_hooks:.1f} with, {with_hooks - without:+.1f} ms"
            )


if __name__ == "__main__":
    main()
