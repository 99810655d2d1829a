import json
import re
import tomllib
from pathlib import Path

import pytest
import yaml

from cadre.base.text import tokens
from cadre.git.repo import Repo
from cadre.server.prompts import PROMPTS
from cadre.setup.clients import rules
from cadre.setup.clients.install import install
from cadre.setup.clients.table import CLIENTS, NAMES
from cadre.tools.arguments import input_schema
from cadre.tools.registry import find_tool

TOOL = re.compile(r"`((?:cf|smart)_\w+)`")
LINES = [line for prompt in PROMPTS.values() for line in prompt.text.splitlines()]


@pytest.mark.parametrize("theirs", [{}, {"CLAUDE.md": "Mine"}])
def test_the_rule_is_at_most_200_tokens_and_profiles_load_on_demand(project, theirs):
    project.write(theirs)
    install(Repo.discover(project.root), NAMES)
    for client in (client for client in CLIENTS if client.rule):
        rule = (project.root / client.rule).read_text()
        assert tokens.count(rule) <= 200 and "`terms`" in rule
        for name in rules.PROFILES:
            _, header, steps = (
                (project.root / client.skills / f"cadre-{name}/SKILL.md").read_text().split("---")
            )
            assert yaml.safe_load(header) == {
                "name": f"cadre-{name}",
                "description": rules.profile(name).purpose,
            }
            assert rules.profile(name).steps in steps and rules.profile(name).steps not in rule


def test_the_rule_names_only_tools_that_are_listed_or_called_through_one():
    direct = rules.always_on_rule().replace("`cf_call` the tool `smart_review`", "`cf_call`")
    assert all(find_tool(name).listed for name in TOOL.findall(direct))


def test_every_tool_argument_and_choice_that_agents_are_told_of_exists(project):
    project.commit({"a.py": ""})
    checked = 0
    for line in LINES:
        for name, said in re.findall(rf"{TOOL.pattern}((?:(?!`cf_|`smart_).)*)", line):
            properties = input_schema(find_tool(name), True)["properties"]
            for argument, value in re.findall(r"`(\w+): ([\w-]+)`", said):
                assert value in properties[argument].get("enum", [value]), line
                if name == "smart_playbook":
                    assert "no playbook" not in project.call(name, name=value, dryRun=True).text.lower()
                checked += 1
    assert checked >= 10


@pytest.mark.anyio
async def test_the_three_prompts_are_served(project):
    from mcp import MCPError

    async with project.client() as client:
        names = [prompt.name for prompt in (await client.list_prompts()).prompts]
        assert names == ["use-devctx", "devctx-workflow", "devctx-preflight"]
        use, workflow, preflight = [
            (await client.get_prompt(name)).messages[0].content.text for name in names
        ]
        with pytest.raises(MCPError, match="Try use-devctx"):
            await client.get_prompt("other")
    assert use == rules.always_on_rule() and "smart_turn" in preflight and "cf_query" in preflight
    assert all(rules.profile(name).steps in workflow for name in rules.PROFILES)


def test_the_registry_entry_describes_this_package():
    root = Path(__file__).parents[3]
    entry = json.loads((root / "server.json").read_text())
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    (package,) = entry["packages"]
    assert entry["version"] == package["version"] == project["version"]
    assert package["identifier"] == project["name"] and project["name"] in project["scripts"]
    # The limits of the registry's schema.
    assert re.fullmatch(r"[a-zA-Z0-9.-]+/[a-zA-Z0-9._-]+", entry["name"]) and len(entry["description"]) <= 100
