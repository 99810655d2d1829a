import random
import resource
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadre.features.memory.checkpoints import matching, saving
from cadre.route import prompts
from cadre.store import tasks
from support import CF, Project

LOGIN = "Please fix the login redirect loop in src/auth.py. It began when we moved to zebrafish cookies."
EXPORT = "Add a CSV export to the invoices page"


@pytest.fixture
def repo(project):
    project.commit({"src/auth.py": "def login(): ...\n", "src/export.py": "x = 1\n", "README.md": "# App\n"})
    return project


def start(repo, prompt, **arguments):
    return repo.ask("smart_turn", phase="start", prompt=prompt, **arguments)


def end(repo, **arguments):
    return repo.ask("smart_turn", phase="end", **arguments)


def stored_bytes(repo):
    return b"".join(path.read_bytes() for path in (repo.root / ".git" / "cadre").glob("state.db*"))


def test_a_checkpoint_comes_back_in_another_process(repo):
    assert repo.cf_json("turn", "start", "--prompt", LOGIN)["continuity"] == "new"
    end(
        repo,
        event="milestone",
        summary="Found the loop",
        nextStep="Guard `next` < 2",
        update={"decisions": "No JWT"},
    )
    resumed = repo.cf_json("resume")
    assert resumed["goal"] == "fix login redirect loop in src/auth.py"
    assert (resumed["status"], resumed["completed"]) == ("in_progress", ["Found the loop"])
    assert "Next: Guard `next` < 2" in resumed["text"]
    assert "Decided: No JWT" in resumed["text"]


@pytest.mark.parametrize(
    ("prompt", "continuity"),
    [
        ("The login redirect still loops on Safari", "continued"),
        ("now write tests for the redirect loop", "continued"),
        ("ok, continue", "continued"),
        ("Where were we?", "continued"),
        ("", "continued"),
        (EXPORT, "new"),
        ("Fix the rounding bug in src/export.py", "new"),
        ("Translate the login page into French", "new"),
        ("請求書の発行を修正してください", "new"),
        ("thanks!", "trivial"),
        ("fix the typo in README.md", "trivial"),
    ],
)
def test_start_tells_what_a_prompt_is(repo, prompt, continuity):
    first = start(repo, LOGIN).data["sessionId"]
    second = start(repo, prompt).data
    assert second["continuity"] == continuity
    assert (second.get("sessionId") == first) == (continuity == "continued")
    assert len(repo.ask("smart_summary", action="list_sessions").data["sessions"]) == 1 + (
        continuity == "new"
    )


def test_start_can_look_without_storing(repo):
    assert start(repo, LOGIN, ensureSession=False).data["continuity"] == "new"
    assert not repo.ask("smart_resume").data["found"]


def test_neither_the_prompt_nor_a_secret_is_stored(repo):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    start(repo, f"Rotate {key} for the deploy. {LOGIN}")
    reply = end(repo, summary=f"used {key}", nextStep=f"revoke {key}", update={"pinnedContext": [key]})
    with repo.workspace() as workspace:
        saving.add_progress(workspace, f"401 for {key}")
    status = repo.ask("smart_status").text
    assert all(kept in status for kept in ("Next: revoke", "Done: used", "Last failure: 401 for"))
    assert key not in reply.text + status
    assert key.encode() not in stored_bytes(repo)
    assert b"zebrafish" not in stored_bytes(repo)


def test_resume_names_the_files_that_changed_since(repo):
    start(repo, LOGIN)
    repo.commit({"src/session.py": "a = 1\n"})
    repo.write({"src/new.py": "b = 1\n", "src/same.py": "c = 1\n", ".env": "A=1\n"})
    end(repo, summary="Half done")
    repo.commit({"README.md": "# Not this task's\n"})
    assert repo.ask("smart_resume").data["changedFiles"] == []
    repo.write({"src/auth.py": "def login(): return 1\n", "src/session.py": None, "src/new.py": "b = 2\n"})
    resumed = repo.ask("smart_resume")
    assert "Changed since the checkpoint: src/auth.py, src/session.py (deleted), src/new.py" in resumed.text
    assert resumed.data["touchedFiles"] == ["src/auth.py", "src/session.py", "src/new.py", "src/same.py"]
    assert start(repo, "continue").data["changedFiles"] == resumed.data["changedFiles"]


def test_resume_keeps_to_200_tokens_and_says_where_the_rest_is(repo):
    many = [f"Step {n} of the long migration of the billing tables" for n in range(60)]
    repo.write({f"src/module_{n}.py": "" for n in range(30)})
    fields = dict.fromkeys(saving.NOTE_KINDS, many)
    repo.ask(
        "smart_summary",
        action="update",
        goal="Migrate billing " * 100,
        nextStep="Run it on staging",
        **fields,
    )
    repo.write({"src/module_7.py": "changed"})
    resumed = repo.ask("smart_resume")
    assert 100 <= resumed.tokens <= 200
    for part in ("Migrate billing", "Run it on staging", "src/module_7.py", "Step 59", "smart_status"):
        assert part in resumed.text
    assert all(step in repo.ask("smart_status").text for step in many)


def test_branches_and_worktrees_keep_their_own_task(repo, tmp_path):
    end(repo, summary="On main", nextStep="main next")
    repo.git("switch", "-qc", "feature")
    assert not repo.ask("smart_resume").data["found"]
    end(repo, summary="On feature", nextStep="feature next")
    repo.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    linked = Project(tmp_path / "linked")
    end(linked, summary="In the worktree", nextStep="linked next")
    assert repo.ask("smart_resume").data["nextStep"] == "feature next"
    repo.git("switch", "-q", "main")
    assert repo.ask("smart_resume").data["nextStep"] == "main next"
    assert linked.ask("smart_resume").data["nextStep"] == "linked next"


def test_a_task_just_begun_follows_its_agent_to_a_new_branch(repo):
    begun = start(repo, LOGIN).data["sessionId"]
    repo.git("switch", "-qc", "fix-login")
    saved = end(repo, summary="Found the loop").data
    assert (saved["sessionId"], saved["branch"]) == (begun, "fix-login")


def test_two_agents_on_one_branch_need_no_ids(repo):
    ours = start(repo, LOGIN).data["sessionId"]
    theirs = repo.cf_json("turn", "start", EXPORT)["sessionId"]
    assert end(repo, nextStep="ours").data["sessionId"] == ours
    assert repo.ask("smart_resume", sessionId=theirs).data["nextStep"] == ""


def test_another_goal_is_another_task_but_replaces_a_headline(repo):
    first = start(repo, LOGIN).data["sessionId"]
    assert repo.ask("smart_summary", action="update", goal="Repair single sign-on").data["sessionId"] == first
    assert repo.ask("smart_summary", action="update", goal=EXPORT).data["sessionId"] != first
    assert repo.ask("smart_summary", action="get", sessionId=first).data["goal"] == "Repair single sign-on"


def test_update_replaces_append_adds_and_reset_deletes(repo):
    def summary(action, **fields):
        repo.ask("smart_summary", action=action, sessionId="mine", **fields)
        return repo.ask("smart_summary", action="get").data

    summary("update", update={"goal": "Ship", "completed": ["a", "b"], "blockers": ["review"]})
    assert summary("append", completed=["c"])["completed"] == ["a", "b", "c"]
    assert summary("update", completed=["d"])["blockers"] == ["review"]
    assert summary("checkpoint", blockers=[])["blockers"] == []
    summary("append", completed=[str(n) for n in range(30)])
    assert summary("compact")["completed"] == [str(n) for n in range(10, 30)]
    assert summary("reset") == {"found": False}


def test_events_set_the_status_and_a_completed_task_is_not_resumed(repo):
    start(repo, LOGIN)
    end(repo, event="blocker", summary="No staging access")
    assert "Blocked by: No staging access" in repo.ask("smart_resume").text
    end(repo, event="task_complete", summary="Fixed")
    assert not repo.ask("smart_resume").data["found"]
    assert repo.ask("smart_status", format="compact").data["status"] == "completed"
    assert start(repo, LOGIN).data["continuity"] == "new"


def test_progress_keeps_the_goal_and_next_step(repo):
    with repo.workspace() as workspace:
        assert not saving.add_progress(workspace, "boom")
    repo.ask("smart_summary", action="update", goal="Ship it", nextStep="Tag")
    repo.write({"src/export.py": "x = 2\n"})
    with repo.workspace() as workspace:
        assert saving.add_progress(workspace, "test_x failed")
    data = repo.ask("smart_resume").data
    assert (data["goal"], data["nextStep"], data["lastFailure"]) == ("Ship it", "Tag", "test_x failed")
    assert data["touchedFiles"] == ["src/export.py"]


def test_similar_tasks_give_their_files(repo):
    end(repo, event="task_complete", update={"goal": EXPORT, "touchedFiles": ["src/export.py"]})
    start(repo, LOGIN)
    with repo.workspace() as workspace:
        assert matching.files_of_similar_tasks(workspace, "CSV export drops a row") == [
            ("src/export.py", EXPORT)
        ]
        assert matching.files_of_similar_tasks(workspace, "speed up image resizing") == []


def test_it_works_before_the_first_commit(project):
    start(project, EXPORT)
    project.write({"a.py": ""})
    end(project, summary="Began")
    project.commit({"b.py": ""})
    end(project, summary="Committed")
    assert project.ask("smart_status").data["touchedFiles"] == ["a.py", "b.py"]


@pytest.mark.parametrize(
    ("tool", "arguments", "complaint"),
    [
        ("smart_resume", {"sessionId": "nope"}, "no task 'nope'"),
        ("smart_turn", {"phase": "end", "sessionId": "nope", "summary": "x"}, "no task 'nope'"),
        ("smart_turn", {"phase": "end", "summary": " "}, "empty"),
        ("smart_turn", {"phase": "start", "prompt": "x" * 100_001}, "100,000"),
        ("smart_summary", {"action": "update"}, "needs at least one"),
        ("smart_summary", {"action": "update", "goal": ""}, "empty"),
        ("smart_summary", {"action": "append", "completed": ["x" * 4001]}, "4,000"),
        ("smart_summary", {"action": "append", "touchedFiles": ["../x"]}, "outside the repository"),
        ("smart_summary", {"action": "update", "goal": "g", "sessionId": "a\nb"}, "one line"),
    ],
)
def test_bad_input_is_refused_and_stores_nothing(repo, tool, arguments, complaint):
    outcome = repo.call(tool, **arguments)
    assert outcome.error
    assert complaint in outcome.text
    assert repo.ask("smart_summary", action="list_sessions").data["sessions"] == []


WRITER = """
import sys
from pathlib import Path
from cadre.features.memory.checkpoints.saving import save
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace
for number in range(int(sys.argv[2])):
    step = f"{sys.argv[1]}-{number}"
    with Workspace(Caller(Path.cwd())) as workspace:
        save(workspace, "", {"completed": [step], "nextStep": f"After {step}"})
    print(step, flush=True)
"""


def writer(repo, name, count):
    command = [sys.executable, "-P", "-c", WRITER, str(name), str(count)]
    return subprocess.Popen(command, cwd=repo.root, stdout=subprocess.PIPE, text=True)


def saved(repo):
    """The only task's done steps and next step."""
    with repo.workspace() as workspace:
        assert not workspace.state.integrity_problems()
        (task,) = tasks.latest(workspace.state)
        return tasks.notes(workspace.state, task.id)["completed"], task.next_step


def test_eight_writers_lose_nothing_while_commits_land(repo):
    writers = [writer(repo, number, 5) for number in range(8)]
    for number in range(5):
        repo.commit({"README.md": str(number)})
    acknowledged = [step for each in writers for step in each.communicate()[0].split()]
    assert len(acknowledged) == 40
    assert sorted(saved(repo)[0]) == sorted(acknowledged)


def test_kills_at_random_moments_leave_whole_checkpoints(repo):
    chance, acknowledged = random.Random(1), set()
    for number in range(5):
        with writer(repo, number, 10_000) as process:
            acknowledged.add(process.stdout.readline().strip())
            time.sleep(chance.random() / 10)
            process.kill()
            acknowledged.update(line.strip() for line in process.stdout if line.endswith("\n"))
        done, next_step = saved(repo)
        assert acknowledged <= set(done)
        assert next_step == f"After {done[-1]}"


def test_a_checkpoint_past_the_disks_room_fails_clearly_and_keeps_the_last_one(repo):
    end(repo, summary="Kept", nextStep="Go on")
    notes = [word for number in range(20) for word in ("--decision", f"{number} " + "why " * 900)]
    done = subprocess.run(
        [*CF, "turn", "end", "--summary", "Too much", "--next-step", "Lost", *notes],
        cwd=repo.root,
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "disk" in done.stderr
    assert "Traceback" not in done.stderr
    assert saved(repo) == (["Kept"], "Go on")


@given(st.text())
def test_a_headline_is_one_short_line(prompt):
    line = prompts.headline(prompt)
    assert len(line) <= 100
    assert len(line.split()) <= 12
    assert "\n" not in line
