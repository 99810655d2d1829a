"""How often the prompt hook speaks on chat, and how often it is right on real tasks.

python benchmarks/prompt_hook.py CHECKOUTS QUESTIONS.jsonl...     # a checkout named OWNER__NAME at each base
"""

import sys
from collections import Counter
from pathlib import Path

from cadre.features.briefing.unasked import MOST_TOKENS, unasked
from cadre.govern.governor import fit
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace
from tasks import by_repository

CHAT = Path(__file__).with_name("questions") / "chat.txt"


def said(root: Path, prompt: str) -> str:
    with Workspace(Caller(root, "hook"), MOST_TOKENS) as workspace:
        return fit(unasked(workspace, prompt, lambda key: False, with_code=True), MOST_TOKENS).text


def main(checkouts: Path, *questions: Path) -> None:
    counts = Counter()
    for tasks in by_repository(questions):
        root = checkouts / tasks[0]["repo"].replace("/", "__")
        for prompt in CHAT.read_text(encoding="utf-8").splitlines():
            counts["chat prompts"] += 1
            if said(root, prompt):
                counts["spoke on chat"] += 1
                print(f"{root.name}: {prompt}")
        for task in (each for each in tasks if each["kind"] == "where"):
            text = said(root, task["query"])
            counts.update(
                questions=1, answered=bool(text), right=any(f"### {path}" in text for path in task["edits"])
            )
    print(dict(counts))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
