"""Runs the real clients against a scripted model, and checks what our hooks make that model see.

    python benchmarks/real_clients.py FOLDER [CLIENT...] [--record tests/agent_hooks/events]

FOLDER holds the clients' programs, as `node_modules/.bin` does. Each run has a home folder of its own.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import scripted_model
from cadre.agent_hooks.event import OPENING
from cadre.hooks.dialects import DIALECTS

RATIONALE = "The tax office wants whole cents."
FILES = {
    "money.py": "def round_cents(amount):\n    return round(amount, 2)\n",
    "cart.py": "from money import round_cents\n\nTOTAL = round_cents(1.234)\n",
    "tax.py": "def tax(amount):\n    return amount * 0.2\n",
}
RENAMED = {path: text.replace("round_cents", "to_cents") for path, text in FILES.items()}
# The files that the model writes, and how often it should then see the finish message and the decision.
SCENARIOS = {
    "half-done": ({"money.py": RENAMED["money.py"]}, 1, 0),
    "finished": ({path: RENAMED[path] for path in ("money.py", "cart.py")}, 0, 0),
    "decision": ({"tax.py": f"# In cents.\n{FILES['tax.py']}\n\ndef rate():\n    return 0.2\n"}, 0, 1),
}


def patch(path, text):
    old, new = (
        "".join(f"{sign}{line}\n" for line in side.splitlines())
        for sign, side in (("-", FILES[path.name]), ("+", text))
    )
    return f"apply_patch <<'E'\n*** Begin Patch\n*** Update File: {path.name}\n@@\n{old}{new}*** End Patch\nE"


def writing(client, path, text):
    """The calls with which the client's model would replace a file."""
    named = {"file_path": str(path)}
    return {
        "claude": [("Read", named), ("Write", named | {"content": text})],
        "codex": [("exec_command", {"cmd": patch(path, text)})],
        "gemini": [("write_file", named | {"content": text})],
        "qwen": [("read_file", named), ("write_file", named | {"content": text})],
        "copilot": [("edit", {"path": str(path), "old_str": FILES[path.name], "new_str": text})],
    }[client]


def launch(client, home, root, url):
    """The arguments and the variables that point a client at the scripted model, and let it work unattended."""
    settings = {
        ".codex/config.toml": f'model = "m"\nmodel_provider = "local"\n[model_providers.local]\nname = "local"\n'
        f'base_url = "{url}/v1"\nwire_api = "responses"\n[projects."{root}"]\ntrust_level = "trusted"\n'
        "[analytics]\nenabled = false\n",
        ".gemini/settings.json": '{"security": {"auth": {"selectedType": "gemini-api-key"}}, '
        '"privacy": {"usageStatisticsEnabled": false}}',
        ".qwen/settings.json": '{"privacy": {"usageStatisticsEnabled": false}}',
        ".copilot/config.json": json.dumps({"trusted_folders": [str(root)], "trustedFolders": [str(root)]}),
    }
    for name, text in settings.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)
    task = "Rename the function"
    return {
        "claude": (
            ["-p", task, "--permission-mode", "acceptEdits"],
            {
                "ANTHROPIC_API_KEY": "made-up",
                "ANTHROPIC_BASE_URL": url,
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            },
        ),
        "codex": (["exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access", task], {}),
        "gemini": (
            ["-p", task, "--yolo", "-m", "gemini-2.5-pro"],
            {
                "GEMINI_API_KEY": "made-up",
                "GOOGLE_GEMINI_BASE_URL": url,
                "GEMINI_CLI_TRUST_WORKSPACE": "true",
            },
        ),
        "qwen": (
            ["-p", task, "--yolo", "--auth-type", "openai"],
            {"OPENAI_API_KEY": "made-up", "OPENAI_BASE_URL": f"{url}/v1", "OPENAI_MODEL": "m"},
        ),
        "copilot": (
            ["-p", task, "--allow-all-tools"],
            {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "m", "COPILOT_OFFLINE": "true"},
        ),
    }[client]


def set_up(root, client, environment):
    def run(*command):
        subprocess.run(command, cwd=root, env=environment, check=True, capture_output=True)

    for path, text in FILES.items():
        (root / path).write_text(text)
    run("git", "init", "-q")
    run("git", "add", "-A")
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Add a shop")
    run(sys.executable, "-m", "cadre", "init", "--client", client)
    run(
        sys.executable,
        "-m",
        "cadre",
        "decision",
        "add",
        "Tax is rounded last",
        RATIONALE,
        "--anchor",
        "*tax*",
    )


def play(programs, client, scenario, record):
    files, finishes, decisions = SCENARIOS[scenario]
    with tempfile.TemporaryDirectory() as folder:
        home, root, events = (Path(folder, name).resolve() for name in ("home", "shop", "events"))
        for each in (home, root, events):
            each.mkdir()
        environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
        set_up(root, client, environment)
        if record:
            hooks = root / DIALECTS[client].file
            hooks.write_text(
                hooks.read_text().replace(
                    f'"command": "{sys.executable} -P',
                    f'"command": "tee {events}/$(date +%s%N) | {sys.executable} -P',
                )
            )
        model = scripted_model.start(
            call for path, text in files.items() for call in writing(client, root / path, text)
        )
        arguments, variables = launch(client, home, root, f"http://127.0.0.1:{model.server_port}")
        done = subprocess.run(
            [programs / client, *arguments], cwd=root, env=environment | variables, stdin=subprocess.DEVNULL,
            capture_output=True, text=True, timeout=120, check=False,
        )  # fmt: skip
        model.shutdown()
        last = "".join(model.requests[-1:])
        is_written = all((root / path).read_text() == text for path, text in files.items())
        seen = last.count(OPENING), last.count(RATIONALE)
        is_right = is_written and seen == (finishes, decisions)
        print(
            f"{client}, {scenario}: {'ok' if is_right else 'WRONG'}; "
            f"{len(model.requests)} steps, finish message and decision seen {seen}",
            flush=True,
        )
        if not is_right:
            print(done.stdout[-600:], done.stderr[-1200:], sep="\n", file=sys.stderr)
        if record and scenario == "half-done":
            payloads = [json.loads(file.read_text()) for file in sorted(events.iterdir())]
            text = "".join(json.dumps(payload) + "\n" for payload in payloads)
            (record / f"{client}.jsonl").write_text(
                text.replace(str(root), "ROOT").replace(str(home), "HOME").replace(Path(folder).name, "shop")
            )
        return is_right


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", type=Path)
    parser.add_argument("clients", nargs="*", default=["claude", "codex", "gemini", "qwen", "copilot"])
    parser.add_argument("--record", type=Path, help="save each client's events in this folder")
    options = parser.parse_args()
    results = [
        play(options.programs.absolute(), client, scenario, options.record)
        for client in options.clients
        for scenario in SCENARIOS
    ]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
