"""A client's file that the team tracks."""

import json


def test_a_tracked_file_gets_no_path_of_this_machine_and_our_files_stay_out_of_answers(project):
    project.commit({".mcp.json": '{"mcpServers": {}}\n', "a.py": "def review():\n    pass\n"})
    project.cf("init", "--client", "claude")
    entry = json.loads((project.root / ".mcp.json").read_text())["mcpServers"]["cadre"]
    assert (entry["command"], entry["args"]) == ("cf", ["serve"])
    assert "SKILL.md" not in project.ask("cf_query", query="review the change and debug a test").text
    assert project.ask("smart_test").data["unknown"] == []
    project.cf("uninstall")
    assert "cadre" not in (project.root / ".mcp.json").read_text()
