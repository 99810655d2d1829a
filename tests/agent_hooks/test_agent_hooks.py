"""What an agent is told without asking. The files in `events` were recorded by benchmarks/real_clients.py."""

import json
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from click.testing import CliRunner

from cadre.agent_hooks import answers
from cadre.agent_hooks.event import OPENING
from cadre.base.text import tokens
from cadre.cli.main import cf
from cadre.setup.clients.agent_hooks import hook_command
from snapshots import snapshot
from support import Project

MONEY = "def round_cents(amount):\n    return round(amount, 2)\n"
CART = "from money import round_cents\n\nTOTAL = round_cents(1.234)\n"
HALF_DONE = {"money.py": MONEY.replace("round_cents", "to_cents")}
RECORDED = sorted((Path(__file__).parent / "events").glob("*.jsonl"))


class Agent:
    """One conversation in a client."""

    def __init__(self, project, identity="a", client="claude"):
        self.project, self.identity, self.client = project, identity, client

    def send(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": self.identity, "cwd": str(self.project.root)}
        result = CliRunner().invoke(cf, ["claude-hook", self.client], json.dumps(payload | fields))
        assert result.exit_code == 0
        return result.stdout

    def prompt(self):
        assert self.send("UserPromptSubmit", prompt="Rename it") == ""
        return self

    def edit(self, files, **fields):
        self.project.write(files)
        return "".join(
            self.send("PostToolUse", tool_name="Edit", tool_input={"file_path": path}, **fields)
            for path in files
        )

    def shell(self, files):
        self.project.write(files)
        return self.send("PostToolUse", tool_name="Bash", tool_input={"command": "sed"})

    def finish(self, **fields):
        return self.send("Stop", **fields)


@pytest.fixture
def shop(project):
    project.commit({"money.py": MONEY, "cart.py": CART, "other.py": "A = 1\n"})
    return project


@pytest.mark.parametrize("events", RECORDED, ids=lambda path: path.stem)
@pytest.mark.parametrize("is_finished", [False, True])
def test_each_clients_own_events_give_one_message_for_a_half_done_rename(shop, events, is_finished):
    said = []
    for line in events.read_text().replace("ROOT", str(shop.root)).splitlines():
        if json.loads(line)["hook_event_name"] in ("PostToolUse", "AfterTool"):
            shop.write(
                HALF_DONE | ({"cart.py": CART.replace("round_cents", "to_cents")} if is_finished else {})
            )
        said.append(CliRunner().invoke(cf, ["claude-hook", events.stem], line).output)
    assert ["cart.py:1" in text for text in said if text] == ([] if is_finished else [True])


@pytest.mark.parametrize("how", ["edit", "shell", "commit"])
def test_a_finding_is_sent_once_and_then_counts_as_fixed(shop, how):
    agent = Agent(shop).prompt()
    (agent.edit if how == "edit" else agent.shell)(HALF_DONE)
    if how == "commit":
        shop.commit()
    assert "`round_cents` was renamed to `to_cents`" in agent.finish()
    assert agent.finish() == ""
    agent.edit({"cart.py": "", "other.py": "breakpoint()\n"})
    assert agent.finish() == ""
    assert "1 finding raised, 1 then fixed" in shop.cf("stats").stdout


def test_the_users_earlier_edits_are_not_the_agents_but_are_its_starting_point(shop):
    shop.write(
        HALF_DONE | {"new.py": "def made_today():\n    pass\n", "user.py": "from new import made_today\n"}
    )
    shop.git("add", "new.py")
    before = {path: data for path, data in snapshot(shop.root).items() if "cadre" not in str(path)}
    agent = Agent(shop).prompt()
    assert {path: data for path, data in snapshot(shop.root).items() if "cadre" not in str(path)} == before
    agent.edit({"money.py": HALF_DONE["money.py"] + "B = 2\n"})
    assert agent.finish() == ""
    agent.prompt().edit({"new.py": "def made_now():\n    pass\n"})
    said = agent.finish()
    assert "user.py:1" in said
    assert "cart.py" not in said


@pytest.mark.parametrize("move", ["switch topic", "merge topic", "rebase topic", "reset --soft HEAD~"])
def test_what_git_brings_is_not_the_agents_work(shop, move):
    if move.startswith("reset"):
        shop.commit(HALF_DONE)
    else:
        shop.git("switch", "-qc", "topic")
        shop.commit(HALF_DONE)
        shop.git("switch", "-q", "main")
    agent = Agent(shop).prompt()
    if move.startswith(("merge", "rebase")):
        shop.commit({"own.py": "breakpoint()\n"})
    shop.git(*move.split())
    agent.shell({"other.py": "A = 1\nbreakpoint()\n"})
    said = agent.finish()
    assert "other.py:2" in said
    assert ("own.py:1" in said) is move.startswith(("merge", "rebase"))
    assert "round_cents" not in said


def test_two_conversations_are_not_blamed_for_each_other(shop):
    one, other = Agent(shop, "a").prompt(), Agent(shop, "b").prompt()
    one.edit(HALF_DONE)
    other.shell({"other.py": "A = 2\n"})
    assert other.finish() == ""
    assert "cart.py:1" in one.finish()


def test_five_findings_and_a_count_fit_in_500_tokens(shop):
    names = [f"compute_the_shipping_rate_{n}" for n in range(9)]
    rates = {f"rate{n}.py": f"def {name}():\n    pass\n" for n, name in enumerate(names)}
    shop.commit(rates | {f"user{n}.py": f"from rate{n} import {name}\n" for n, name in enumerate(names)})
    agent = Agent(shop).prompt()
    agent.edit(dict.fromkeys(rates, ""))
    text = json.loads(agent.finish())["hookSpecificOutput"]["additionalContext"]
    assert text.count("was removed") == 5
    assert "And 4 more" in text
    assert tokens.count(text) < 500


def test_cursor_cannot_loop_on_claudes_hooks(shop):
    agent, cursor = Agent(shop).prompt(), {"cursor_version": "3.0", "loop_count": 0, "status": "completed"}
    agent.edit(HALF_DONE)
    assert agent.send("stop", **cursor | {"status": "aborted"}) == ""
    agent.edit({"other.py": "A = 2\n"})
    followup = json.loads(agent.send("stop", **cursor))["followup_message"]
    assert followup.startswith(OPENING)
    agent.send("beforeSubmitPrompt", prompt=followup, cursor_version="3.0")
    agent.edit({"other.py": "breakpoint()\n"})
    assert agent.send("stop", **cursor) == ""


def test_a_decision_arrives_once_and_again_after_compaction(shop):
    shop.ask(
        "cf_log_decision", title="Round last", rationale="The bank says so", anchors=["money.py::round_cents"]
    )
    agent = Agent(shop).prompt()
    assert agent.edit({"other.py": "A = 2\n", "money.py": MONEY + "\n\nB = 1\n"}) == ""
    assert "The bank says so" in agent.edit({"money.py": MONEY.replace("2", "3")})
    assert agent.edit({"money.py": MONEY.replace("2", "4")}) == ""
    assert "The bank says so" in agent.edit({"money.py": MONEY.replace("2", "5")}, agent_id="helper")
    agent.send("SessionStart", source="compact")
    assert "The bank says so" in agent.shell({"money.py": MONEY.replace("2", "6")})


def test_a_forbidden_pattern_is_raised_at_once_and_not_again_at_the_finish(shop):
    shop.ask(
        "cf_log_decision", title="No floats", rationale="They drift", anchors=["*.py"], forbid=[r"float\("]
    )
    agent = Agent(shop).prompt()
    assert "They drift" in agent.edit({"other.py": "A = 2\n"})
    assert "other.py:1  This line breaks rule #1" in agent.edit({"other.py": "A = float(2)\n"})
    assert agent.finish() == ""


def test_a_start_names_rule_lines_about_code_that_is_gone(shop):
    shop.commit({"CLAUDE.md": "# Rules\n\nAlways call `round_cents()`.\n"})
    assert Agent(shop).send("SessionStart") == ""
    shop.commit(HALF_DONE | {"cart.py": ""})
    assert "CLAUDE.md:3  `round_cents` was removed" in Agent(shop).send("SessionStart")


def test_a_setting_turns_each_moment_off(shop):
    agent = Agent(shop).prompt()
    assert "smart_review" in agent.send("SubagentStart")
    shop.write({".cadre.toml": 'hooks_off = ["finish", "subagent"]\n'})
    agent.edit(HALF_DONE)
    assert agent.send("SubagentStart") + agent.finish() == ""


def test_secrets_and_hidden_files_stay_out(shop):
    shop.commit({".cadre.toml": 'exclude = ["cart.py"]\n'})
    shop.write({".env": "DB_PASSWORD=Qx7vTTm29LpzRw4\n"})
    agent = Agent(shop).prompt()
    agent.edit(HALF_DONE | {"other.py": "print('Qx7vTTm29LpzRw4')\n"})
    said = agent.finish()
    assert "Possible secret" in said
    assert "Qx7v" not in said
    assert "cart.py" not in said


def test_files_for_secrets_are_not_copied_when_a_turn_begins(shop):
    shop.write({".env": "A=1\n", ".npmrc": "_authToken=Qx7vTTm29LpzRw4\n", "notes.txt": "plain\n"})
    Agent(shop).prompt()
    copies = [zlib.decompress(file.read_bytes()) for file in (shop.root / ".git").glob("**/copies/*")]
    assert copies == [b"plain\n"]


def test_a_crash_is_recorded_and_is_no_clean_check(shop, monkeypatch):
    agent = Agent(shop).prompt()
    agent.edit(HALF_DONE)
    with monkeypatch.context() as broken:
        broken.setattr(answers.Answers, "at_finish", lambda *_: 1 / 0)
        assert "could not check" in json.loads(agent.finish())["systemMessage"]
    assert "ZeroDivisionError" in shop.cf("doctor").stdout
    assert "cart.py:1" in agent.finish()


def test_a_quiet_hook_answers_on_an_open_pipe_without_the_heavy_imports(shop):
    Agent(shop).prompt().finish()
    command = [sys.executable, "-X", "importtime", "-m", "cadre", "claude-hook", "claude", "--answer"]
    for fields in ({"hook_event_name": "Stop"}, {"hook_event_name": "UserPromptSubmit", "prompt": "thanks"}):
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as hook:
            hook.stdin.write(json.dumps(fields | {"session_id": "a", "cwd": str(shop.root)}))
            hook.stdin.flush()
            imported = hook.stderr.read()
        assert "cadre.agent_hooks.entry" in imported
        assert "click" not in imported
        assert "sqlite3" not in imported


def test_init_stages_nothing_of_this_machine_and_a_clone_hears_the_truth(shop, tmp_path):
    before = snapshot(shop.root / ".git/info")
    assert "told once what its change left behind" in shop.cf("init", "--client", "all").stdout
    shop.git("add", "-A")
    assert sys.executable not in shop.git("diff", "--cached")
    shop.git("add", "-f", ".mcp.json")
    shop.commit()
    shop.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    assert "names the Python of one machine" in clone.cf("doctor").stdout
    assert "Kept your own" not in clone.cf("init", "--client", "claude").stdout
    shop.cf("uninstall")
    assert snapshot(shop.root / ".git/info") == before
    assert not list((shop.root / ".github").rglob("*.json"))


def test_init_upgrades_the_first_releases_hooks_in_place(shop):
    old = {"hooks": [{"type": "command", "command": "/old/python -P -m cadre claude-hook || true"}]}
    shop.write(
        {".claude/settings.local.json": json.dumps({"hooks": {"Stop": [old], "UserPromptSubmit": [old]}})}
    )
    shop.cf("init", "--client", "claude")
    hooks = json.loads((shop.root / ".claude/settings.local.json").read_text())["hooks"]
    assert [len(groups) for groups in hooks.values()] == [1] * 6
    assert hooks["UserPromptSubmit"][0]["hooks"][0]["command"].endswith("claude-hook claude --answer || true")


def test_powershell_gets_its_call_operator():
    command = hook_command(("C:/O'Neil/python.exe", "-P"), ["claude-hook", "gemini"], in_powershell=True)
    assert command == "& 'C:/O''Neil/python.exe' '-P' claude-hook gemini; exit 0"


def test_a_path_in_another_worktree_is_said_to_be_there(shop, tmp_path):
    shop.git("worktree", "add", "-q", tmp_path / "other")
    assert "in another worktree" in shop.call("smart_read", filePath=str(tmp_path / "other/cart.py")).text


def test_a_hook_that_is_killed_while_it_loads_shows_in_doctor(shop):
    agent = Agent(shop).prompt()
    agent.edit(HALF_DONE)
    dying = (
        "import os, sys; from cadre.agent_hooks.entry import run\n"
        "sys.addaudithook(lambda event, args: event == 'import' and args[0].endswith('.answers') and os._exit(9))\n"
        "run(['claude'])"
    )
    event = json.dumps({"hook_event_name": "Stop", "session_id": "a", "cwd": str(shop.root)})
    assert subprocess.run([sys.executable, "-c", dying], input=event, text=True, check=False).returncode == 9
    assert "the client stopped it before it had finished" in shop.cf("doctor").stdout
    assert "cart.py:1" in agent.finish()
