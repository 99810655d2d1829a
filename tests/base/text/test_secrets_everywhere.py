import json
import random
import string

from cadre.base.secrets.values import MASK

BODY = "".join(random.Random(7).choices(string.ascii_letters + string.digits, k=36))
KEY = "ghp" + "_" + BODY


def test_a_key_is_in_no_reply_and_no_stored_byte(project):
    code = f'def connect(token="{KEY}"):\n    """Logs in with {KEY}."""\n    token = get_token()\n'
    project.commit({".env": f"GITHUB={KEY}\n", "client.py": code}, f"Connect with {KEY}")
    project.write({"draft.py": f"# connect with {KEY}\n"})
    calls = [
        ("cf_query", {"query": "connect token"}),
        ("smart_context", {"diff": True}),
        ("smart_read", {"filePath": "client.py", "mode": "raw"}),
        ("smart_search", {"query": "ghp_", "mode": "needle"}),
        ("smart_code", {"action": "definition", "symbol": "connect"}),
        ("git_blame", {"mode": "recent"}),
        ("smart_shell", {"command": "git log -p", "raw": True}),
        ("smart_output", {"action": "save", "content": f"pushed with {KEY}"}),
        ("cf_log_decision", {"title": "One token", "rationale": f"client.py uses {KEY}"}),
        ("smart_summary", {"action": "update", "goal": f"Rotate {KEY}", "pinnedContext": [KEY]}),
        ("smart_status", {}),
        ("smart_review", {}),
    ]
    outcomes = [project.ask(tool, **arguments) for tool, arguments in calls]
    assert "token = get_token()" in outcomes[0].text and MASK in outcomes[0].text
    outcomes.append(project.call("smart_read", filePath=".env"))
    stored = {file.name: file.read_bytes().lower() for file in (project.root / ".git/cadre").iterdir()}
    assert {"index.db", "state.db", "drafts.db"} <= stored.keys()
    piece = BODY[8:24].lower()
    assert [name for name, data in stored.items() if piece.encode() in data] == []
    assert [outcome.text for outcome in outcomes if piece in json.dumps(outcome).lower()] == []
