"""Ranks the commands in a project's guides and task runners against a "how do I" question."""

import re

import numpy as np

from cadre.base.model import Role
from cadre.graph.checkout import Checkout
from cadre.route.coverage import asked_terms, coverage
from cadre.route.task import Task
from cadre.syntax.commands import GUIDE_FILE, RUNNER_FILE, Command, commands_in
from cadre.syntax.roles import is_in_examples

_MOST_DOCS = 15
_MOST_OF_A_KIND = 25
_LEAST_SCORE = 0.05


def _files_with_commands(checkout: Checkout, words: list[str]) -> list[str]:
    view = checkout.view
    roles = (Role.DOC, Role.CONFIG)
    usable = [path for path, info in view.files.items() if not info.skip and info.role in roles]
    usable.sort(key=lambda path: (path.count("/"), path))
    matching = sorted((-score, info.path) for info, score in view.search(words) if info.role is Role.DOC)
    guides = list(filter(GUIDE_FILE.search, usable))[:_MOST_OF_A_KIND]
    runners = list(filter(RUNNER_FILE.search, usable))[:_MOST_OF_A_KIND]
    return list(dict.fromkeys(guides + runners + [path for _, path in matching[:_MOST_DOCS]]))


def _prominence(path: str, command: Command) -> float:
    """Favour commands at the root, which are meant for everybody, over those of a CI workflow or an example."""
    weight = 0.9 if "/" in path else 1.0
    if "workflows/" in path or is_in_examples(path):
        weight = 0.75
    quoted = re.findall(r"`+([^`]+)`", command.text)
    is_only_named = quoted and all(" " not in text for text in quoted)
    return weight * (0.7 if is_only_named else 1.0)


def best_commands(checkout: Checkout, task: Task) -> list[tuple[str, Command, float]]:
    """Return (path, command, score), best first. The score is roughly the share of the question that is answered."""
    asked = asked_terms(task)
    commands = [
        (path, command)
        for path in _files_with_commands(checkout, list(asked))
        for command in commands_in(path, checkout.source(path).lines, checkout.view.definitions(path))
    ]
    if not commands:
        return []
    in_command = coverage(asked, [command.text for _, command in commands])
    contexts = [f"{command.text} {command.about} {path.rpartition('/')[2]}" for path, command in commands]
    prominence = np.array([_prominence(path, command) for path, command in commands])
    brevity = np.array([1 / (1 + len(command.text + command.about) / 1_500) for _, command in commands])
    scores = (in_command + 2 * coverage(asked, contexts)) / 3 * prominence * brevity
    order: list[int] = np.argsort(-scores, kind="stable").tolist()
    return [(*commands[row], float(scores[row])) for row in order if scores[row] >= _LEAST_SCORE]
