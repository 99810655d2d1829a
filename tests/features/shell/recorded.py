"""The recorded runs of real programs, and what a reply shows of an output."""

import tomllib
from pathlib import Path

from cadre.base.reply import Reply
from cadre.features.shell import condense
from cadre.features.shell.run import readable
from cadre.govern.governor import fit
from cadre.store.outputs import Output

RECORDINGS = Path(__file__).parent / "recordings"
RUNS = tomllib.loads((RECORDINGS / "runs.toml").read_text(encoding="utf-8"))


def recorded(name):
    run = RUNS[name]
    reader = " ".join(run["command"].split()[:2]) if name.startswith("git-") else ""
    output = Output(
        7, "test", run["command"], reader, "/project", state="finished", exit_code=run.get("exit", 0)
    )
    return output, readable((RECORDINGS / f"{name}.txt").read_bytes())


def shown(output, text, budget=8000):
    return fit(Reply(condense.condense(output, text, budget), more="more"), budget).text
