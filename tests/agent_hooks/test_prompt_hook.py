"""The answer that arrives with a prompt."""

import json

import pytest
from click.testing import CliRunner

from cadre.base.text import tokens
from cadre.cli.main import cf

BASKET = "def round_basket_total(basket):\n    return round(round(basket.total, 1), 2)\n"
ASKED = "round_basket_total rounds the basket total twice"


@pytest.fixture
def shop(project):
    project.commit(
        {"basket.py": BASKET, "vcs.py": "def commit():\n    pass\n", "mail.py": "def send():\n    pass\n"}
    )
    return project


def sent(project, event="UserPromptSubmit", transcript="/home/.claude/a.jsonl", **fields):
    payload = {"hook_event_name": event, "session_id": "a", "transcript_path": transcript} | fields
    result = CliRunner().invoke(
        cf, ["claude-hook"], json.dumps(payload), {"CLAUDE_PROJECT_DIR": str(project.root)}
    )
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout and json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("event", ["UserPromptSubmit", "BeforeAgent"])
def test_a_sure_answer_arrives_with_its_decision(shop, event):
    shop.ask("cf_log_decision", title="Round half up", rationale="The tax office.", anchors=["basket.py"])
    text = sent(shop, event, prompt=ASKED)
    assert "basket.py" in text and "Round half up" in text
    # Gemini would show the model `>` as `&gt;`, so it gets locations only.
    assert ("round(basket.total, 1)" in text) is (event != "BeforeAgent")
    assert tokens.count(text) < 2_000


@pytest.mark.parametrize(
    "prompt", ["thanks", "commit this", "try again", "/compact", "send me a summary of today"]
)
def test_chat_gets_nothing(shop, prompt):
    assert sent(shop, prompt=prompt) == ""


def test_code_is_not_sent_again_until_the_conversation_may_have_lost_it(shop):
    assert sent(shop, prompt=ASKED)
    assert not sent(shop, prompt=ASKED)
    assert sent(shop, prompt=ASKED, session_id="b")
    sent(shop, "SessionStart", source="compact")
    assert sent(shop, prompt=ASKED)
    shop.write({"basket.py": BASKET.replace("1)", "3)")})
    assert "total, 3" in sent(shop, prompt=ASKED)


@pytest.mark.parametrize(
    ("client", "file", "event"),
    [
        ("claude", ".claude/settings.local.json", "UserPromptSubmit"),
        ("codex", ".codex/hooks.json", "UserPromptSubmit"),
        ("gemini", ".gemini/settings.json", "BeforeAgent"),
        ("qwen", ".qwen/settings.json", "UserPromptSubmit"),
    ],
)
def test_init_adds_it_only_when_asked_and_uninstall_takes_it_out(shop, client, file, event):
    shop.commit({file: '{"theme": "dark"}\n'})
    shop.cf_json("init", "--client", client)
    assert "--answer" not in (shop.root / file).read_text()
    shop.cf_json("init", "--client", client, "--prompt-hook")
    ((hook,),) = (group["hooks"] for group in json.loads((shop.root / file).read_text())["hooks"][event])
    assert hook["command"] == f"cf claude-hook {client} --answer || true"
    shop.cf_json("uninstall")
    assert json.loads((shop.root / file).read_text()) == {"theme": "dark"}
