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
from cadre.setup.clients import files, rules
from cadre.setup.clients.agent_hooks import AgentHook
from cadre.setup.clients.parts import Part, Section, ServerEntry, TomlServer
from cadre.setup.clients.receipt import Receipt
from cadre.setup.clients.table import Client
from cadre.syntax import jsonc


class Placed(NamedTuple):
    name: str
    """From the project's root; absolute for a user-level file."""
    parts: tuple[Part, ...]
    user_level: bool = False

    def path(self, root: Path) -> Path:
        return Path(os.path.realpath(self.name)) if self.user_level else files.in_project(root, self.name)


def is_tracked(repo: Repo, name: str) -> bool:
    return bool(repo.run("ls-files", "--", name, ok=(0, 128)))


def server(client: Client, repo: Repo) -> ServerEntry:
    name = "cadre"
    if client.user_folder:  # one list for all projects, so each needs a name of its own
        root = Receipt.load(repo).first_root(repo)
        slug = re.sub(r"[^a-z0-9]+", "-", root.name.lower())[:16].strip("-") or "project"
        name = f"cadre-{slug}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:4]}"
    kind = TomlServer if client.config.endswith(".toml") else ServerEntry
    is_shared = not client.user_folder and is_tracked(repo, client.config)
    return kind(client.key, name, "" if client.starts_in_project else str(repo.root), client.entry, is_shared)


def config(client: Client, repo: Repo) -> Placed:
    name = str(client.user_folder() / client.config) if client.user_folder else client.config
    return Placed(name, (server(client, repo),), client.user_folder is not None)


def guidance(client: Client, repo: Repo) -> Iterator[Placed]:
    """The rule and the profiles."""
    if client.rule:
        yield _rule(client, repo.root, _rule_file(client, repo.root))
    for name in rules.PROFILES if client.skills else ():
        purpose, steps = rules.profile(name)
        header = f"---\nname: cadre-{name}\ndescription: {purpose}\n---\n"
        yield Placed(f"{client.skills}/cadre-{name}/SKILL.md", (Section(steps, header),))


def hooks(client: Client, repo: Repo, answers_prompts: bool = False) -> Iterator[Placed]:
    if dialect := DIALECTS.get(client.hooks):
        is_shared = is_tracked(repo, dialect.file)
        yield Placed(
            dialect.file,
            tuple(AgentHook(dialect, moment, is_shared, answers_prompts) for moment in dialect.events),
        )


def parts_of(client: Client, repo: Repo, answers_prompts: bool) -> list[Placed]:
    """One entry for each file. The server's is the first."""
    found = {placed.name: placed for placed in (config(client, repo), *guidance(client, repo))}
    for name, parts, _ in hooks(client, repo, answers_prompts):
        found[name] = Placed(name, (*found[name].parts, *parts) if name in found else parts)
    return list(found.values())


def everywhere(client: Client, repo: Repo) -> Iterator[Placed]:
    """Every place where an earlier `cf init` may have put something."""
    yield from parts_of(client, repo, answers_prompts=False)
    yield from (_rule(client, repo.root, name) for name in _rule_files(client))


def _text(root: Path, name: str) -> str:
    """A file's text, or nothing if it cannot be read. That fault is reported later, when the file is to be changed."""
    with suppress(CadreError, OSError, ValueError):
        return files.read(files.in_project(root, name)).text
    return ""


def _rule_files(client: Client) -> list[str]:
    return [client.rule, *client.rule_instead.values()] if client.rule else []


def _rule_file(client: Client, root: Path) -> str:
    with suppress(ValueError, RecursionError):
        named = jsonc.get(_text(root, client.config), client.rule_setting) if client.rule_setting else None
        for name in named if isinstance(named, list) else [named]:
            if isinstance(name, str) and re.fullmatch(r"[\w.-]+\.md", name):
                return name
    holding = [name for name in _rule_files(client) if Section.BEGIN in _text(root, name)]
    instead = [target for name, target in client.rule_instead.items() if (root / name).exists()]
    return [*holding, *instead, client.rule][0]


def _rule(client: Client, root: Path, name: str) -> Placed:
    body = rules.always_on()
    # Several agents read CLAUDE.md only where there is no AGENTS.md.
    if name == "AGENTS.md" and _has_users_text(root, "CLAUDE.md") and not _has_users_text(root, name):
        body += "\n\nAlso follow CLAUDE.md."
    return Placed(name, (Section(body, client.rule_header),))


def _has_users_text(root: Path, name: str) -> bool:
    head, _, rest = _text(root, name).partition(Section.BEGIN)
    return bool((head + rest.partition(Section.END)[2]).strip())
