"""Which part goes into which file, for one client in one repository."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.git.repo import Repo
from cadre.hooks.dialects import DIALECTS
from cadre.setup.clients import jsonc, rules, user_files
from cadre.setup.clients.agent_hooks import AgentHook
from cadre.setup.clients.parts import Part, Section, ServerEntry, TomlServer
from cadre.setup.clients.receipt import Receipt
from cadre.setup.clients.table import Client


class TargetFile(NamedTuple):
    name: str
    """The file's path from the project's root, or its absolute path if it is a user-level file."""
    parts: tuple[Part, ...] = ()
    user_level: bool = False

    def path(self, root: Path) -> Path:
        if self.user_level:
            return Path(os.path.realpath(self.name))
        return user_files.resolve_in_project(root, self.name)

    def text_or_empty(self, root: Path) -> str:
        """Empty if the file cannot be read. That fault is reported only when the file has to be changed."""
        with suppress(CadreError, OSError, ValueError):
            return user_files.read(self.path(root)).text
        return ""


def _is_tracked(repo: Repo, name: str) -> bool:
    return bool(repo.run("ls-files", "--", name, ok=(0, 128)))


def server_entry(client: Client, repo: Repo) -> ServerEntry:
    name = "cadre"
    if client.user_folder:  # All projects share this list, so each needs a distinct name.
        root = Receipt.load(repo).first_root(repo)
        slug = re.sub(r"[^a-z0-9]+", "-", root.name.lower())[:16].strip("-") or "project"
        name = f"cadre-{slug}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:4]}"
    kind = TomlServer if client.config.endswith(".toml") else ServerEntry
    tracked = not client.user_folder and _is_tracked(repo, client.config)
    folder = "" if client.starts_in_project else str(repo.root)
    return kind(client.key, name, folder, client.entry, tracked)


def config_file(client: Client, repo: Repo) -> TargetFile:
    name = str(client.user_folder() / client.config) if client.user_folder else client.config
    return TargetFile(name, (server_entry(client, repo),), client.user_folder is not None)


def guidance_files(client: Client, repo: Repo) -> Iterator[TargetFile]:
    """The file for the always-on rule, and a skill file for each profile."""
    if client.rule:
        yield _rule_target(client, repo.root, _choose_rule_file(client, repo.root))
    for name in rules.PROFILES if client.skills else ():
        purpose, steps = rules.profile(name)
        header = f"---\nname: cadre-{name}\ndescription: {purpose}\n---\n"
        yield TargetFile(f"{client.skills}/cadre-{name}/SKILL.md", (Section(steps, header),))


def hook_files(client: Client, repo: Repo, answers_prompts: bool = False) -> Iterator[TargetFile]:
    if dialect := DIALECTS.get(client.hooks):
        tracked = _is_tracked(repo, dialect.file)
        hooks = tuple(AgentHook(dialect, moment, tracked, answers_prompts) for moment in dialect.events)
        yield TargetFile(dialect.file, hooks)


def target_files(client: Client, repo: Repo, answers_prompts: bool) -> list[TargetFile]:
    """Every file to set up for a client, each listed once. The file that lists its servers comes first."""
    targets = (config_file(client, repo), *guidance_files(client, repo))
    by_name = {target.name: target for target in targets}
    for name, parts, _ in hook_files(client, repo, answers_prompts):
        by_name[name] = TargetFile(name, (*by_name[name].parts, *parts) if name in by_name else parts)
    return list(by_name.values())


def possible_files(client: Client, repo: Repo) -> Iterator[TargetFile]:
    """Every place where an earlier `cf init` may have put something."""
    yield from target_files(client, repo, answers_prompts=False)
    yield from (_rule_target(client, repo.root, name) for name in _possible_rule_files(client))


def _possible_rule_files(client: Client) -> list[str]:
    return [client.rule, *client.rule_instead.values()] if client.rule else []


def _choose_rule_file(client: Client, root: Path) -> str:
    """Prefers a file that the client's settings name, then one that has the rule already, then the table's choice."""
    if client.rule_setting:
        with suppress(ValueError, RecursionError):
            setting = jsonc.get(TargetFile(client.config).text_or_empty(root), client.rule_setting)
            for name in setting if isinstance(setting, list) else [setting]:
                if isinstance(name, str) and re.fullmatch(r"[\w.-]+\.md", name):
                    return name
    for name in _possible_rule_files(client):
        if Section.BEGIN in TargetFile(name).text_or_empty(root):
            return name
    return next((file for name, file in client.rule_instead.items() if (root / name).exists()), client.rule)


def _rule_target(client: Client, root: Path, name: str) -> TargetFile:
    body = rules.always_on_rule()
    # Several agents read CLAUDE.md only where there is no AGENTS.md.
    if name == "AGENTS.md" and _has_users_text(root, "CLAUDE.md") and not _has_users_text(root, name):
        body += "\n\nAlso follow CLAUDE.md."
    return TargetFile(name, (Section(body, client.rule_header),))


def _has_users_text(root: Path, name: str) -> bool:
    head, _, rest = TargetFile(name).text_or_empty(root).partition(Section.BEGIN)
    return bool((head + rest.partition(Section.END)[2]).strip())
