import json

import pytest

from cadre.base.config import Settings
from cadre.git.repo import Repo
from cadre.tools.replay.cases import Case, recent_cases
from cadre.tools.replay.measures import Answer, hits, site
from cadre.tools.replay.past import workspaces_at_bases
from support import Project

BASKET = "def basket_total(prices):\n    total = sum(prices)\n    return total\n"
STOCK = "def reserve_stock(shelf, count):\n    shelf.left -= count\n    return shelf\n"


def with_history(project):
    project.commit({"basket.py": BASKET, "stock.py": STOCK, "README.md": "# Shop\n"})
    project.commit(
        {"basket.py": BASKET.replace("sum(prices)", "round(sum(prices))")}, "Round the basket total"
    )
    project.commit({"README.md": "# The shop\n"}, "Only a doc changes here")
    project.commit(
        {"stock.py": STOCK.replace("    return", "    zeppelin()\n    return")}, "Launch a zeppelin now"
    )
    return project


def test_cases_are_the_commits_that_edit_source(project):
    repo = Repo.discover(with_history(project).root)
    assert list(recent_cases(repo, Settings())) == [
        Case(project.git("rev-parse", "HEAD~1"), "Launch a zeppelin now", {"stock.py": [(2, 2)]}),
        Case(project.git("rev-parse", "HEAD~3"), "Round the basket total", {"basket.py": [(2, 2)]}),
    ]


def test_nothing_later_is_visible(project):
    repo = Repo.discover(with_history(project).root)
    cases = [Case(project.git("rev-parse", ref), "", {}) for ref in ("HEAD", "HEAD~1")]
    seen = [
        (len(past.view.search(["zeppelin"])), len(past.view.history.matching(["zeppelin"], 5)))
        for _, past in workspaces_at_bases(repo, Settings(), cases)
    ]
    assert seen == [(1, 1), (0, 0)]


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_replay_reports_and_touches_nothing(tmp_path, object_format):
    project = with_history(Project.create(tmp_path / "shop", f"--object-format={object_format}"))
    project.write({"basket.py": "# Uncommitted work.\n"})
    project.ask("cf_capture")
    folder = project.root / ".git/cadre"
    before = (project.git("status", "--porcelain", "--branch"), (folder / "index.db").read_bytes())
    result = project.cf_json("replay")
    # The zeppelin is in no file until its own commit, so that one must be a miss.
    assert (result["commits"], result["briefing"]["Acc@1"], result["briefing"]["Sites@2000"]) == (2, 50, 50)
    assert "plain BM25" in result["text"]
    assert json.loads((folder / "replay.json").read_text())["bm25"] == result["bm25"]
    assert (project.git("status", "--porcelain", "--branch"), (folder / "index.db").read_bytes()) == before


def test_a_shallow_clone_replays_what_it_has(project, tmp_path):
    with_history(project).git("clone", "-q", "--depth=2", project.root.as_uri(), tmp_path / "shallow")
    assert Project(tmp_path / "shallow").cf_json("replay")["commits"] == 1


def test_no_usable_commit_is_a_clear_error(project):
    done = project.cf("replay")
    assert done.returncode == 1
    assert "can be replayed" in done.stderr


def test_a_short_site_grows_upwards_and_all_sites_count():
    lines = ["if the_condition_is_long_enough(value):", "    act()", "}"]
    assert site(lines, 3, 3) == "if the_condition_is_long_enough(value):\nact()\n}"
    answer = Answer(["b", "a"], {2_000: "}\n", 8_000: "\n".join(lines)})
    assert hits(Case("", "", {"a": [(3, 3)]}), {"a": lines}, answer) == {
        "Acc@1": False,
        "Acc@3": True,
        "Acc@5": True,
        "Sites@2000": False,
        "Sites@8000": True,
    }
