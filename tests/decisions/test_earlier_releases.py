"""What the released versions stored opens whole.

Each fixture is a repository in which that release recorded five decisions and a checkpoint. #1 is an ordinary record,
and #2 to #4 were exported. The user then reworded #3 in its file, removed the file of #4, and retired #3 on another
branch. #5 has no file.
"""

import subprocess
from pathlib import Path

import pytest

from support import Project


@pytest.fixture(params=["8ffe48f", "a9718a4"])
def shop(request, tmp_path):
    archive = Path(__file__).with_name("fixtures") / f"release-{request.param}.tar.xz"
    subprocess.run(["tar", "-xJf", archive, "--no-same-owner", "-C", tmp_path], check=True)
    return Project(tmp_path)


def test_the_files_win_and_no_stored_text_is_lost(shop):
    listed = shop.cf_json("decision", "list")["decisions"]
    assert [(each["id"], each["title"], each["state"]) for each in listed] == [
        (1, "Refund in full", "fresh"),
        (2, "Charge once", "superseded"),
        (3, "Charge twice", "fresh"),
        (5, "Only here", "fresh"),
    ]
    assert [each["rationale"] for each in listed[2:]] == [
        "The bank retries `charge`.",
        "It has no file. 決済 <b>",
    ]
    assert shop.git("status", "--porcelain") == ""
    shop.ask("cf_log_decision", confirms=3)
    assert "On a branch" in shop.cf("decision", "show", "3", "--stored").stdout
    assert "Its file was deleted." in shop.cf("decision", "show", "4", "--stored").stdout
    assert "Picked a salt" in shop.ask("smart_status").text
    assert shop.ask("cf_log_decision", title="Next", rationale="Why").data["id"] == 6


def test_a_repair_straight_after_the_upgrade_keeps_them(shop):
    before = shop.cf_json("decision", "list")
    (shop.root / ".git/cadre/state.db").write_bytes(b"junk" * 2000)
    assert shop.cf("doctor", "--repair").returncode == 0
    assert shop.cf_json("decision", "list") == before
