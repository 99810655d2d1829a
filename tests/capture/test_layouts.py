"""The shapes that a repository comes in."""

import os
import shutil

import pytest

from indexes import assert_equals_fresh, drift, found, index_file, skipped
from snapshots import snapshot
from support import Project, unnumbered

FILES = {
    "app/billing.py": "def settle_invoice():\n    return 1\n",
    "lib/mail.py": "def send_letter():\n    pass\n",
}


def clone_of(project, *options):
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", *options, project.root.as_uri(), project.root.with_name("clone"))
    return Project(project.root.with_name("clone"))


def test_before_the_first_commit_files_on_disk_are_found(project):
    assert "no commits yet" in project.ask("cf_capture").text
    project.write(FILES)
    assert "app/billing.py [untracked]" in project.ask("cf_query", query="settle_invoice").text
    project.commit()
    assert "[untracked]" not in project.ask("cf_query", query="settle_invoice").text


def test_a_sha256_repository_works(tmp_path):
    project = Project.create(tmp_path / "project", "--object-format=sha256")
    project.commit(FILES)
    assert found(project, "settle_invoice") == ["app/billing.py"]
    commit = project.commit({"lib/mail.py": "def send_parcel():\n    pass\n"})
    assert project.ask("cf_capture").data["commit"] == commit and len(commit) == 64
    assert "def send_parcel" in project.ask("cf_query", query="send_parcel").text
    assert_equals_fresh(project)


def test_a_folder_name_with_a_line_break_and_a_question_mark_works(tmp_path):
    project = Project.create(tmp_path / "my\nwork? #1 é")
    project.commit(FILES)
    assert found(Project(project.root / "lib"), "settle_invoice") == ["app/billing.py"]


def test_what_is_skipped_is_listed_with_its_reason(project, tmp_path):
    module = Project.create(tmp_path / "module")
    module.commit({"inner.py": "def outside_code(): ...\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", module.root, "sub")
    (project.root / "link.py").symlink_to(module.root / "inner.py")
    extras = {
        "data.bin": b"\0\1\2\3" * 99,
        ".env": "A=b\n",
        "package-lock.json": "{}",
        "big.py": "x = 1\n" * 999,
    }
    project.commit(
        FILES | extras | {"gen/a.py": "", ".cadre.toml": 'exclude = ["gen/"]\nmax_file_bytes = 999\n'}
    )
    project.git("submodule", "deinit", "sub")
    project.ask("cf_capture")
    listed = project.cf_json("doctor")["skipped"]
    assert {each["path"]: each["reason"] for each in listed} == {
        "sub": "submodule",
        "link.py": "symlink",
        "data.bin": "binary",
        ".env": "secret",
        "package-lock.json": "generated",
        "big.py": "too large",
        "gen/a.py": "excluded",
    }
    assert found(project, "outside_code") == []
    assert drift(project).score == 0 and not drift(project).untracked


def test_a_clean_autocrlf_checkout_has_no_drift(project):
    project.commit(FILES)
    clone = clone_of(project, "-c", "core.autocrlf=true")
    assert b"\r\n" in (clone.root / "app/billing.py").read_bytes()
    os.utime(clone.root / "app/billing.py", (0, 0))
    assert drift(clone).score == 0
    assert FILES["app/billing.py"] in unnumbered(clone.ask("cf_query", query="settle_invoice").text)


@pytest.mark.parametrize("option", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_has_no_drift_and_shows_what_is_off_the_disk(project, option):
    project.commit(FILES)
    project.git("sparse-checkout", "set", "--cone", option, "app")
    assert not (project.root / "lib").exists() and drift(project).score == 0
    assert "def send_letter" in project.ask("cf_query", query="send_letter").text
    project.write({"lib/mail.py": "def send_parcel(): ...\n"})
    assert "lib/mail.py [changed]" in project.ask("cf_query", query="send_parcel").text


def test_a_blobless_clone_downloads_nothing_and_captures_blobs_as_they_arrive(project):
    project.commit(FILES)
    clone = clone_of(project, "--filter=blob:none", "--sparse")
    clone.git("sparse-checkout", "set", "app")
    objects = snapshot(clone.root / ".git" / "objects")
    assert found(clone, "settle_invoice") == ["app/billing.py"]
    assert skipped(clone) == {"lib/mail.py": "missing blob"}
    assert snapshot(clone.root / ".git" / "objects") == objects
    clone.commit({"app/new.py": ""})
    assert clone.ask("cf_capture").data["updated"] == 1
    clone.git("sparse-checkout", "add", "lib")
    assert found(clone, "send_letter") == ["lib/mail.py"]
    assert_equals_fresh(clone)


def test_a_treeless_clone_works(project):
    project.commit(FILES)
    project.commit({"lib/mail.py": "def send_parcel(): ...\n"})
    assert found(clone_of(project, "--filter=tree:0"), "send_parcel") == ["lib/mail.py"]


@pytest.mark.parametrize("place", ["../beside", "nested/tree"])
@pytest.mark.parametrize("moved", [False, True])
def test_a_linked_worktree_has_its_own_answers_and_shares_decisions(
    project, place, moved, tmp_path, monkeypatch
):
    if moved:
        monkeypatch.setenv("CF_STATE_DIR", str(tmp_path / "state"))
    project.commit(FILES)
    project.ask("cf_capture")
    project.git("worktree", "add", "-b", "topic", place)
    linked = Project(project.root / place)
    linked.commit({"app/refund.py": "def refund_order(): ...\n"})
    assert linked.ask("cf_capture").data["updated"] == 1, "it starts from a copy of its sibling's index"
    assert found(linked, "refund_order") == ["app/refund.py"]
    assert found(project, "refund_order") == [] and not drift(project).untracked
    linked.ask("cf_log_decision", title="Settle each invoice once", rationale="Banks retry.")
    assert "Banks retry." in project.ask("cf_query", query="settle invoice").text
    assert index_file(linked).is_relative_to(tmp_path / "state") == moved
    assert (project.root / ".git" / "cadre").exists() != moved


def test_a_worktree_of_a_bare_repository_works_and_the_bare_one_is_refused(project):
    project.commit(FILES)
    bare = clone_of(project, "--bare")
    bare.git("worktree", "add", "../tree", "main")
    assert found(Project(bare.root.with_name("tree")), "settle_invoice") == ["app/billing.py"]
    assert "not a git repository with a work tree" in bare.call("cf_query", query="x").text


def test_a_state_folder_in_the_work_tree_stays_out_of_git_and_of_answers(project, monkeypatch):
    monkeypatch.setenv("CF_STATE_DIR", "state")
    project.commit(FILES)
    assert found(project, "settle_invoice") == ["app/billing.py"]
    assert project.git("status", "--porcelain") == "" and not drift(project).untracked


def test_what_a_hook_inherits_does_not_lead_git_elsewhere(project, tmp_path, monkeypatch):
    project.commit(FILES)
    other = Project.create(tmp_path / "other")
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other.root / "index"))
    assert found(project, "settle_invoice") == ["app/billing.py"] and drift(project).score == 0


def test_a_head_that_git_cannot_read_is_not_taken_for_an_empty_repository(project):
    commit = project.commit(FILES)
    shutil.rmtree(project.root / ".git" / "objects" / commit[:2])
    assert "git fsck" in project.call("cf_capture").text


def test_a_repository_committed_inside_a_project_cannot_name_a_program(project):
    config = '[core]\nrepositoryformatversion = 0\nworktree = .\nfsmonitor = "touch ran"\n'
    project.commit(
        {"in/HEAD": "ref: refs/heads/main\n", "in/objects/a": "", "in/refs/a": "", "in/config": config}
    )
    refused = Project(project.root / "in").call("cf_query", query="anything")
    assert refused.error and "not a git repository with a work tree" in refused.text
    assert not (project.root / "in" / "ran").exists()
