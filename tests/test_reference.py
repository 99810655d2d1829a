import re
import runpy
from pathlib import Path

import click

from cadre.cli.main import cf
from cadre.tools.listing import listing

DOCS = Path(__file__).parent.parent / "docs"


def sections():
    text = (DOCS / "reference.md").read_text(encoding="utf-8")
    common, *parts = re.split(r"^### `(.+)`.*$", text, flags=re.MULTILINE)
    return common, dict(zip(parts[::2], parts[1::2], strict=True))


def commands(command, name):
    yield name, command
    if isinstance(command, click.Group):
        for each in command.list_commands(None):
            if not (found := command.get_command(None, each)).hidden:
                yield from commands(found, f"{name} {each}")


def test_the_reference_is_current():
    made = runpy.run_path(str(DOCS / "generate.py"))["reference"]()
    assert (DOCS / "reference.md").read_text(encoding="utf-8") == made, "Run `make docs`."


def test_it_explains_every_command_and_option():
    common, found = sections()
    for name, command in commands(cf, "cf"):
        assert command.help.split()[0] in found[name]
        for option in (each for each in command.params if isinstance(each, click.Option) and not each.hidden):
            assert option.help or isinstance(option.type, click.Choice), (name, option.name)
            assert all(flag in found[name] + common for flag in option.opts + option.secondary_opts)


def test_it_explains_every_tool_and_argument():
    _, found = sections()
    for tool in listing("all", edits_allowed=True):
        assert tool["description"]
        assert tool["description"] in found[tool["name"]]
        for name in tool["inputSchema"]["properties"].keys() - {
            "max_tokens",
            "maxTokens",
            "budget_id",
            "budgetId",
        }:
            assert f"| `{name}`" in found[tool["name"]]
