"""Real processes: their status, their end, and what is made of what they print."""

import json
import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import psutil
import pytest

from cadre.features.shell import policy
from cadre.features.shell.testing.replies import last_failure
from cadre.tools import gateway
from cadre.workspace.caller import Caller
from support import CF, needs

# Both ignore the polite signal, and the grandchild leaves the process group.
STUBBORN = """
signal.signal(signal.SIGTERM, signal.SIG_IGN)
children = [subprocess.Popen(["sleep", "60"], start_new_session=alone) for alone in (False, True)]
print("started")
with open("pids.tmp", "w") as file:
    print(os.getpid(), *(child.pid for child in children), file=file)
os.rename("pids.tmp", "pids")
time.sleep(60)
"""


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def started(project):
    until((project.root / "pids").exists)
    return [int(pid) for pid in (project.root / "pids").read_text().split()]


def are_gone(pids):
    try:
        return not any(
            psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE for pid in pids
        )
    except psutil.NoSuchProcess:
        return False


def test_short_output_passes_unchanged_with_the_commands_own_status(project, script):
    done = project.cf("run", "--", "git", "rev-parse", "--is-inside-work-tree")
    assert (done.stdout, done.returncode) == ("true\n", 0)
    done = project.cf("run", "--json", script("print('out'); print('err', file=sys.stderr); sys.exit(7)"))
    reply = json.loads(done.stdout)
    assert (done.returncode, reply["exit_code"], reply["blocked"]) == (7, 7, False)
    assert reply["text"] == "out\nerr\n[exit 7]"
    assert project.cf("run", "ls; touch M").returncode == 126


def test_one_error_in_the_middle_of_5000_lines_is_kept(project, script):
    source = (
        "for n in range(5000): print('ERROR: disk full' if n == 2500 else f'{chr(97 + n % 26)} step {n}')"
    )
    outcome = project.ask("smart_shell", command=script(source + "\nsys.exit(3)"))
    for wanted in ("exit 3", "step 0", "ERROR: disk full", "step 4999", outcome.data["output_id"]):
        assert wanted in outcome.text
    assert outcome.tokens < 400 < outcome.baseline


def test_colours_progress_and_repeats_go(project, script):
    source = r"""
for n in range(100): print(f"\r{n}%|████      | {n}/100", end="")
print()
for n in range(300): print("\x1b[32mwaiting\x1b[0m")
for n in range(300): print(f"error: retry {n} failed\nback off")
print("fatal: gave up")
for n in range(300): print(f"cleaned {n}")
sys.exit(1)
"""
    text = project.ask("smart_shell", command=script(source)).text
    assert "\x1b" not in text
    assert "█" not in text
    for wanted in (
        "waiting [×300]",
        "fatal: gave up",
        "with errors]",
        "cleaned 0\n[… 298 similar lines",
        "cleaned 299",
    ):
        assert wanted in text


def test_a_real_pytest_run_behind_make_and_its_last_failure(project):
    needs("make")
    tests = (
        "".join(f"def test_error_{n}(): pass\n" for n in range(40))
        + "def test_sum(): assert 1 + 1 == VALUE\n"
    )
    makefile = f"test:\n\tPYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -B -m pytest -v\n"
    project.write({"test_a.py": tests + "VALUE = 3\n", "Makefile": makefile})
    text = project.ask("smart_shell", command="make test").text
    for wanted in (
        "exit 2",
        "1 failed, 40 passed",
        "test_a.py::test_sum",
        "assert (1 + 1) == 3",
        "test_a.py:41",
    ):
        assert wanted in text
    assert "test_error" not in text

    project.write({"Makefile": "test:\n\ttrue\n"})
    for passed_since in (False, True):
        with project.workspace() as workspace:
            reply = last_failure(workspace)
        assert reply.data["passed_since"] is passed_since
        assert "test_a.py:41" in "".join(block.renderings[0] for block in reply.blocks)
        project.ask("smart_shell", command="make test")


def test_a_child_reads_no_stdin(project, script):
    assert project.cf("run", script("print(repr(sys.stdin.read()))"), stdin="protocol").stdout == "''\n"


def test_a_missing_program_and_a_crash_have_a_shells_statuses(project, script):
    outcome = project.ask("smart_shell", command="phpstan analyse")
    assert (outcome.exit_code, outcome.data["blocked"]) == (127, False)
    assert "Cannot start phpstan: not found" in outcome.text
    assert project.ask("smart_shell", command=script("os.kill(os.getpid(), 9)")).exit_code == 137


def test_a_timeout_ends_every_process_and_returns_what_was_printed(project, script):
    outcome = project.ask("smart_shell", command=script(STUBBORN), timeout=1.5)
    assert outcome.exit_code == 124
    assert outcome.text.startswith("started\n[timed out")
    until(lambda: are_gone(started(project)))


def test_a_cancelled_call_ends_every_process(project, script):
    caller = Caller(project.root, "mcp")
    threading.Thread(target=lambda: (started(project), caller.cancelled.set())).start()
    assert gateway.call("smart_shell", {"command": script(STUBBORN)}, caller).text.startswith(
        "started\n[cancelled"
    )
    until(lambda: are_gone(started(project)))


def test_terminating_cf_ends_every_process(project, script):
    with subprocess.Popen([*CF, "run", script(STUBBORN)], cwd=project.root, stdout=subprocess.PIPE) as cf:
        pids = started(project)
        cf.send_signal(signal.SIGTERM)
        assert b"started" in cf.stdout.read()
    until(lambda: are_gone(pids))


def test_a_process_left_behind_does_not_hold_the_call(project, script):
    outcome = project.ask("smart_shell", command=script("print(subprocess.Popen(['sleep', '60']).pid)"))
    assert outcome.exit_code == 0
    until(lambda: are_gone([int(outcome.text.split()[0])]))


@pytest.mark.parametrize("background", [False, True])
def test_when_the_client_closes_stdin_server_and_children_are_gone(project, script, background):
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    call = {"name": "smart_shell", "arguments": {"command": script(STUBBORN), "background": background}}
    with subprocess.Popen(
        [*CF, "serve"], cwd=project.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": client},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": call},
        ):
            server.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        server.stdin.flush()
        pids = started(project)
        server.stdin.close()
        until(lambda: are_gone([server.pid, *pids]))


def test_another_process_waits_for_a_background_run(project, script):
    command = script(
        "print('early')\nwhile not os.path.exists('go'): time.sleep(0.02)\nprint('late'); sys.exit(5)"
    )
    handle = project.cf_json("run", "--background", command)["output_id"]
    until(lambda: "early" in project.ask("smart_output", action="wait", id=handle, timeout=0.1).text)
    assert project.ask("smart_output", action="summary", id=handle).data["state"] == "running"
    project.write({"go": ""})
    done = project.cf("output", "wait", handle)
    assert (done.stdout, done.returncode) == ("early\nlate\n[exit 5]\n", 5)


def test_another_process_cancels_a_background_run(project, script):
    handle = project.ask("smart_shell", command=script(STUBBORN), background=True).data["output_id"]
    pids = started(project)
    assert project.cf_json("output", "cancel", handle)["text"].startswith("started\n[cancelled")
    until(lambda: are_gone(pids))


def test_waiting_for_a_run_whose_keeper_died_ends(project, script):
    command = script("os.kill(os.getppid(), 9)")
    handle = project.ask("smart_shell", command=command, background=True).data["output_id"]
    outcome = project.ask("smart_output", action="wait", id=handle)
    assert (outcome.text, outcome.exit_code) == ("[lost]", 1)


@pytest.mark.parametrize("line_end", ["\n", " "])
def test_huge_output_runs_in_flat_memory(project, script, monkeypatch, line_end):
    monkeypatch.setattr("cadre.features.shell.run._LEAST_HELD_BYTES", 1)
    monkeypatch.setenv("CF_OUTPUT_MAX_BYTES", "100000")
    command = script(
        f"for n in range(100): print(('x' * 99 + {line_end!r}) * 10000, end='\\nerror: lost\\n' * (n == 50))\n"
        "print('the end')"
    )
    project.ask("smart_shell", command="pwd")
    tracemalloc.start()
    outcome = project.ask("smart_shell", command=command)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25_000_000
    for wanted in ("error: lost", "the end", "too long"):
        assert wanted in outcome.text


def test_bytes_that_are_not_text(project, script):
    command = script("import random; sys.stdout.buffer.write(random.Random(1).randbytes(50000))")
    outcome = project.ask("smart_shell", command=command)
    assert "50,000 bytes that are not text" in outcome.text
    assert project.ask("smart_output", action="excerpt", id=outcome.data["output_id"], head=1).text.encode()
    command = script(r"sys.stdout.buffer.write(b'caf\xe9\0\n')")
    assert project.ask("smart_shell", command=command).text == "caf\ufffd␀\n[exit 0]"


def test_a_listing_past_the_budget_shows_its_start_and_why_it_failed(project):
    rows = [f"{n} throws an exception" for n in range(3000)]
    project.write({"a.txt": "\n".join(rows) + "\n"})
    text = project.ask("smart_shell", command="grep -h throws a.txt missing a.txt", maxTokens=400).text
    heading, complaint, *shown, gap = text.split("\n")
    assert heading.startswith("[exit 2; 6,001 lines")
    assert "grep: missing: " in complaint
    assert shown == rows[: len(shown)]
    assert gap == f"[… lines {len(shown) + 1}-6001]"
    assert len(shown) > 20


def test_a_file_past_the_budget_keeps_its_error_and_its_end(project):
    project.write({"a.txt": "".join(f"step {n}\n" + "ERROR: disk full\n" * (n == 2500) for n in range(5000))})
    text = project.ask("smart_shell", command="cat a.txt").text
    assert "step 2500\nERROR: disk full\n" in text
    assert text.endswith("step 4999")


def test_no_commit_and_no_line_of_code_is_dropped_unmarked(project):
    code = "".join(f"-- a/line {n % 3}\n\n" for n in range(200))
    project.commit({"a.sql": code, "b.sql": "select 1;\n"}, "Add the schema")
    project.git("switch", "-qc", "topic")
    for n in range(8):
        project.commit(message=f"Step {n}\n\nWhy it is needed.")
    project.commit({"a.sql": None, "b.sql": "select 2;\n"}, "Drop the schema")
    project.git("switch", "-q", "main")
    project.git("merge", "--no-ff", "-m", "Merge topic", "topic")

    log = project.ask("smart_shell", command="git log").text
    assert all(commit[:10] in log for commit in project.git("rev-list", "HEAD").split())
    assert "Step 3 [+1 line]" in log
    assert project.ask("smart_shell", command="git show HEAD~1:a.sql").text == code + "[exit 0]"
    removed = "".join(f"-{line}\n" for line in code.splitlines())
    assert removed in project.ask("smart_shell", command="git show topic").text
    tight = project.ask("smart_shell", command="git show topic", maxTokens=250).text
    assert "a.sql deleted file [+0 -400: lines " in tight
    assert "-select 1;\n+select 2;" in tight


def test_a_broken_entry_in_the_settings_is_not_blamed_on_the_command(project):
    project.commit({".cadre.toml": 'shell_deny = ["make | tee"]'})
    outcome = project.ask("smart_shell", command="ls")
    assert outcome.data["blocked"]
    assert "'make | tee' in the shell_allow or shell_deny setting" in outcome.text


def test_a_git_hooks_variables_do_not_reach_the_projects_tests(tmp_path, monkeypatch):
    names = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"}
    for name in names:
        monkeypatch.setenv(name, "elsewhere")
    assert names.isdisjoint(policy.plan("pytest", tmp_path, tmp_path).environment)
