"""Whatever a client's file holds and however it was saved, we merge without loss or leave it alone."""

import tempfile
import tomllib
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from cadre.git.repo import Repo
from cadre.setup.clients import inspection, jsonc, user_files
from cadre.setup.clients.install import set_up, uninstall
from cadre.setup.clients.parts import Section
from cadre.setup.clients.receipt import Receipt
from cadre.setup.clients.table import CLIENTS


def lines(*choices):
    return st.lists(st.sampled_from(choices), max_size=6).map("\n".join)


def json_object(*members):
    chosen = st.lists(st.sampled_from(members), max_size=3, unique_by=lambda member: member.partition(":")[0])
    gap = st.sampled_from([",", ",\n\t", ", // é\n"])
    return st.builds(
        lambda parts, gap, end: "{" + gap.join(parts) + end, chosen, gap, st.sampled_from(["}", "}\n", ""])
    )


TEXTS = {
    ("claude", ".mcp.json"): json_object(
        '"mcpServers": {}',
        '"mcpServers": null',
        '"mcpServers": {"é": {"args": []}}',
        '"a": "決済"',
        '"b": [1e999]',
    ),
    ("claude", ".claude/settings.local.json"): json_object(
        '"hooks": {}',
        '"hooks": []',
        '"hooks": {"Stop": []}',
        '"hooks": {"Stop": [1, {"hooks": 2}]}',
        '"a": "é"',
    ),
    ("codex", ".codex/config.toml"): lines(
        *(
            "",
            "# é",
            'model = "a"',
            "[mcp_servers]",
            "[mcp_servers.b]",
            "[mcp_servers.b.env]",
            "[[mcp_servers.c]]",
        ),
        *(
            "[tui] # d",
            "mcp_servers.e.f = 1",
            "mcp_servers = {}",
            'g = """\n[mcp_servers.cadre]\n"""',
            "h = [\n[1],\n]",
        ),
    ),
    ("gemini", "GEMINI.md"): lines(
        "", "# Règles", "請求書", "---", "  ", "a\rb", "```", "<!-- cadre:end -->"
    ),
}
SAVED = st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252", "shift_jis"])


def meaning(name, text):
    """All that a file says, but for lists with nothing in them."""
    if name.endswith(".md"):
        return text.split()
    table = tomllib.loads(text) if name.endswith(".toml") else jsonc.get(text, ())
    table = {key: value for key, value in table.items() if value not in ({}, None, {"Stop": []})}
    return table, text.count("é")


@settings(max_examples=80)
@given(st.data(), st.sampled_from(list(TEXTS)), SAVED, st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_a_file_is_merged_and_restored_or_left_untouched(data, place, encoding, newline, receipt):
    client = next(client for client in CLIENTS if client.name == place[0])._replace(skills="")
    text = data.draw(TEXTS[place])
    original = text.replace("\n", newline).encode(encoding, "replace")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        repo, path = Repo(root, root / ".git", root / ".git"), root / place[1]
        user_files.write(path, original)
        if problems := set_up(repo, [client]).problems:
            assert path.read_bytes() == original and f"{place[1]} untouched" in problems[0]
            assert text.strip() not in ("", "{}"), "A file with nothing in it can always be merged."
            return
        assert set_up(repo, [client]).changes == []
        assert [status.has_standard_args for status in inspection.client_statuses(repo)] == [True]
        assert place[1] != "GEMINI.md" or Section.span(user_files.read(path).text)
        if not receipt:
            Receipt.path(repo).unlink()
        assert uninstall(repo).problems == []
        if receipt:
            assert path.read_bytes() == original
        else:
            user_files.write(root / "original", original)
            assert meaning(place[1], user_files.read(path).text) == meaning(
                place[1], user_files.read(root / "original").text
            )
