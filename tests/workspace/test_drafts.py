"""Uncommitted files, laid over the index."""

import hashlib

import pytest

from indexes import drift, found


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


def test_a_rewritten_top_hit_is_shown_as_on_disk_although_drift_is_low(project):
    old, new = "def settle_invoice():\n    return 'old'\n", "\n\n\ndef settle_invoice():\n    return 'new'\n"
    project.commit({f"note{number}.txt": f"filler {number}\n" for number in range(199)} | {"pay.py": old})
    project.write({"pay.py": new})
    outcome = project.ask("cf_query", query="settle_invoice")
    assert "pay.py [changed]" in outcome.text and "return 'new'" in outcome.text
    assert "'old'" not in outcome.text and "Drift Warning" not in outcome.text
    assert outcome.data["files"][0]["stale"] and outcome.data["drift"]["severity"] == "LOW"
    assert drift(project).stale == (("pay.py", sha(old), sha(new)),)


def test_drift_counts_changed_and_deleted_files_but_no_new_ones(project):
    project.commit(
        {f"{number}.txt": "text\n" for number in range(20)} | {".gitignore": "*.log\n", "x.png": "png"}
    )
    project.git("rm", "-q", "19.txt")
    project.commit()
    project.write({"new.txt": "new\n", "run.log": "ignored\n", "x.png": "skipped"})
    (project.root / "9.txt").chmod(0o755)
    seen = []
    for number in range(7):
        project.write({f"{number}.txt": None if number % 2 else "other\n"})
        seen.append((drift(project).score, drift(project).severity))
    assert seen == [(5, "LOW"), (10, "MED"), (15, "MED"), (20, "MED"), (25, "MED"), (30, "MED"), (35, "HIGH")]
    assert drift(project).untracked == ("new.txt",)
    assert project.ask("cf_query", query="text").text.startswith("## Drift Warning")


def test_the_overlay_follows_each_edit_and_goes_with_the_last(project):
    project.commit({"a.py": "def alpha(): ...\n"})
    for name in ("bravo", "delta", "alpha"):
        project.write({"a.py": f"def {name}(): ...\n"})
        assert [each for each in ("alpha", "bravo", "delta") if found(project, each)] == [name]
    assert drift(project).score == 0
    project.git("mv", "a.py", "b.py")
    assert found(project, "alpha") == ["b.py"]


def test_a_file_in_a_merge_conflict_is_shown_with_its_markers(project):
    project.commit({"a.py": "limit = 0\n"})
    project.git("switch", "-c", "topic")
    project.commit({"a.py": "limit = 1\n"})
    project.git("switch", "main")
    project.commit({"a.py": "limit = 2\n"})
    project.git("merge", "topic", check=False)
    text = project.ask("cf_query", query="limit").text
    assert "a.py [changed]" in text and "=======" in text


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_change_that_git_was_told_to_overlook_is_seen(project, flag):
    project.commit({"a.py": "def alpha(): ...\n"})
    project.git("sparse-checkout", "init")
    project.git("sparse-checkout", "disable")
    assert drift(project).score == 0
    project.git("update-index", flag, "a.py")
    assert drift(project).score == 0
    project.write({"a.py": "def bravo(): ...\n"})
    assert found(project, "bravo") == ["a.py"]


def test_a_symlink_in_place_of_a_file_or_folder_is_not_followed(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "b.py").write_text("def alpha(): return 'private'\n")
    project.commit({"a.py": "def alpha(): ...\n", "pkg/b.py": "def alpha(): ...\n"})
    project.git("rm", "-rq", ".")
    project.write({"c.py": "def alpha(): return 'public'\n"})
    (project.root / "a.py").symlink_to(tmp_path / "outside" / "b.py")
    (project.root / "pkg").symlink_to(tmp_path / "outside")
    text = project.ask("cf_query", query="alpha").text
    assert "public" in text and "private" not in text
    for path in ("a.py", "pkg/b.py", "../outside/b.py"):
        assert "outside the repository" in project.call("smart_read", filePath=path).text
    assert "inside the git dir" in project.call("smart_read", filePath=".git/config").text


def test_too_many_uncommitted_files_are_reported_and_changed_ones_come_first(project, monkeypatch):
    monkeypatch.setattr("cadre.capture.drafts.MOST_FILES", 3)
    project.commit({"z/z.py": "def alpha(): ...\n"})
    project.write({f"{number}.txt": "heap\n" for number in range(5)} | {"z/z.py": "def bravo(): ...\n"})
    text = project.ask("cf_query", query="bravo").text
    assert "3 uncommitted files were not indexed" in text and "def bravo" in text


def test_a_commit_that_lands_during_a_call_is_seen(project):
    project.commit({"a.py": "def alpha(): ...\n"})
    with project.workspace() as workspace:
        assert "a.py" in workspace.index.files
        project.commit({"a.py": "def bravo(): ...\n"})
        assert [each.name for each in workspace.view.definitions("a.py")] == ["bravo"]
