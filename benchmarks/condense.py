"""How much condensing cuts from real runs, and whether it loses a failure: python benchmarks/condense.py FOLDER

FOLDER holds throwaway clones of the projects in CASES, able to run their commands; faults are written into them and
taken out again. Outputs are cached in FOLDER/outputs. `--gigabyte` measures memory instead.
"""

import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from cadre.base.reply import LARGEST_BUDGET, Reply
from cadre.base.secrets.masking import mask
from cadre.base.text import tokens
from cadre.features.shell.condense import condense
from cadre.features.shell.run import readable
from cadre.govern.governor import fit
from cadre.store.outputs import Output
from condense_cases import CASES, PROGRAMS

LEAST_TOKENS = 2000


def printed(folder, case, flags):
    """The status and output of one run, followed by the report file if it wrote one."""
    name = re.sub(r"\W+", "-", f"{case.project} {case.program} {case.fault and case.fault[2][-20:]} {flags}")
    cache, root = folder / "outputs" / f"{name}.json", folder / case.project
    if not cache.exists():
        cache.parent.mkdir(exist_ok=True)
        report = cache.with_suffix(".report")
        if case.fault:
            file = root / case.fault[0]
            assert case.fault[1] in file.read_text(), case
            file.write_text(file.read_text().replace(*case.fault[1:], 1))
        try:
            command = case.command.format(flags.replace("REPORT", shlex.quote(str(report))))
            done = subprocess.run(
                command, shell=True, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
        finally:
            subprocess.run(["git", "checkout", "-q", "."], cwd=root, check=True)
        text = report.read_text() if report.exists() else done.stdout.decode(errors="replace")
        cache.write_text(json.dumps([done.returncode, text]))
    exit_code, text = json.loads(cache.read_text())
    return exit_code, mask(readable(text.encode()))


def is_in(reply, wanted):
    return any(" ".join(text.split()) in reply for text in ([wanted] if isinstance(wanted, str) else wanted))


def measure(folder, case):
    program = PROGRAMS[case.program]
    exit_code, text = printed(folder, case, case.flags)
    reader = case.program if case.program.startswith("git ") else ""
    output = Output(
        1, reader=reader, worktree=str(folder / case.project), state="finished", exit_code=exit_code
    )
    # With the default budget, some of the cut would be the budget's and not condensing's.
    reply = fit(Reply(condense(output, text, LARGEST_BUDGET)), LARGEST_BUDGET)
    (folder / "outputs" / f"condensed-{CASES.index(case)}.txt").write_text(reply.text)
    failures = program.failures(printed(folder, case, program.report)[1]) if exit_code else []
    if exit_code and not failures:
        sys.exit(f"{case} failed with no failure in its report. Is the project set up?")
    flat = " ".join(reply.text.split())
    lost = [texts for texts in failures if not all(is_in(flat, each) for each in texts)]
    for texts in lost[:3]:
        print("lost:", texts, file=sys.stderr)
    quiet = tokens.count(printed(folder, case, program.quiet)[1])
    return tokens.count(text), quiet, reply.tokens, len(failures), len(lost), case.flags


def compare(folder):
    print("| Project | Program | Failures | Lost | Tokens | Quiet | Condensed | Cut |\n|" + "---|" * 8)
    rows = []
    for case in CASES:
        if not (folder / case.project).is_dir():
            sys.exit(f"{folder / case.project} is missing.")
        raw, quiet, short, failures, lost, _ = row = measure(folder, case)
        if raw > LEAST_TOKENS:
            rows.append(row)
            name = f"{case.program} {case.flags}".strip()
            numbers = " | ".join(f"{number:,}" for number in (failures, lost, raw, quiet, short))
            print(f"| {case.project} | {name} | {numbers} | {1 - short / raw:.1%} |", flush=True)
    print(f"\n{len(rows)} of {len(CASES)} runs printed over {LEAST_TOKENS} tokens.")
    groups = {
        "all": rows,
        "failing": [row for row in rows if row[3]],
        "those without a verbose flag": [row for row in rows if not row[5]],
    }
    for title, chosen in groups.items():
        cut, by_flag, beyond = (
            statistics.median(1 - row[after] / max(row[before], 1) for row in chosen)
            for before, after in ((0, 2), (0, 1), (1, 2))
        )
        print(
            f"Median of {title} ({len(chosen)}): {cut:.1%}; quiet flag {by_flag:.1%}; beyond it {beyond:.1%}"
        )
    print(f"Failures: {sum(row[3] for row in rows)}, lost: {sum(row[4] for row in rows)}")


FLOOD = """import sys
megabytes, line = int(sys.argv[1]), sys.argv[2].encode()
block = line * (1_000_000 // len(line))
for n in range(megabytes):
    sys.stdout.buffer.write(block + b"\\npanic: needle\\n" * (2 * n == megabytes))
"""
FLOODS = [
    (10, "compiled a unit and wrote its file to disk\n"),
    (100, "compiled a unit and wrote its file to disk\n"),
    (1000, "compiled a unit and wrote its file to disk\n"),
    (1000, "no line end "),
    (1000, "y\n"),
    (1000, "error: could not reach the database, and will try again in a moment\n"),
]


def gigabyte():
    """What `cf run` takes for a flood of output through its pipe, with one panic in the middle."""
    print("| Output | Repeated text | Peak memory | Stored | Panic shown | CPU time |\n|" + "---|" * 6)
    environment = os.environ | {"CF_SHELL_ALLOW": shlex.quote(sys.executable)}
    for megabytes, line in FLOODS:
        with tempfile.TemporaryDirectory() as root:
            subprocess.run(["git", "init", "-q", root], check=True)
            Path(root, "flood.py").write_text(FLOOD)
            command = [sys.executable, "-m", "cadre", "-C", root, "run", sys.executable, "flood.py"]
            with subprocess.Popen(
                [*command, str(megabytes), line], env=environment, stdout=subprocess.PIPE
            ) as cf:
                shown = b"needle" in cf.stdout.read()
                usage = os.wait4(cf.pid, 0)[2]
            stored = sum(file.stat().st_size for file in Path(root, ".git/cadre").iterdir())
            print(
                f"| {megabytes:,} MB | `{line[:24]!r}` | {usage.ru_maxrss >> 10} MiB | {stored / 2**20:.1f} MiB "
                f"| {'yes' if shown else 'no'} | {usage.ru_utime + usage.ru_stime:.1f} s |",
                flush=True,
            )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    gigabyte() if sys.argv[1] == "--gigabyte" else compare(Path(sys.argv[1]).resolve())
