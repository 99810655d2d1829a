"""For a decision that has a file, the checkout decides, and reading changes nothing."""

import random
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from cadre.decisions import recording, report
from cadre.decisions.exchange import export_decisions

ADR = "# 1. Use signed cookies\n\nDate: 2021-03-04\n\n## Status\n\nRejected\n\n## Context\n\nWe call `sign_cookie`.\n"


@pytest.fixture
def file(repo):
    """That of one exported and committed decision."""
    repo.decide("sign_cookie", rationale="It is fast. Ask Acme Bank why.", tags=["auth"])
    (path,) = repo.act(export_decisions, None).data["written"]
    repo.commit()
    return repo.root / path


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def listed(repo):
    return [(each["title"], each["state"]) for each in repo.ask("cf_decisions").data["decisions"]]


def weaken(repo):
    return repo.commit({"app/auth.py": repo.auth.replace("sha256", "md5")})


def stored_rows(repo):
    with closing(sqlite3.connect(repo.root / ".git/cadre/state.db")) as db:
        return [line for line in db.iterdump() if "decision" in line.partition("VALUES")[0]]


def test_a_branch_that_supersedes_it_does_not_close_it_on_main(repo, file):
    colleague = repo.clone()
    colleague.decide("sign_cookie", title="Sign with keys", supersedes=1)
    colleague.commit()
    repo.git("fetch", colleague.root, "main:theirs")
    before = stored_rows(repo)
    repo.git("switch", "theirs")
    assert "Sign with keys" in repo.ask("cf_query", query="sign_cookie").text
    assert listed(repo) == [("Sign with HMAC", "superseded"), ("Sign with keys", "fresh")]
    repo.git("switch", "main")
    assert listed(repo) == [("Sign with HMAC", "fresh")]
    assert stored_rows(repo) == before and repo.git("status", "--porcelain") == ""


def test_the_wording_is_that_of_the_commit(repo, file):
    edit(file, "It is fast.", "It is safe.")
    repo.commit()
    for command, wording in [
        (("switch", "--detach", "HEAD~1"), "It is fast."),
        (("switch", "main"), "It is safe."),
        (("revert", "--no-edit", "HEAD"), "It is fast."),
    ]:
        repo.git(*command)
        assert wording in repo.ask("cf_query", query="sign_cookie").text
    repo.ask("cf_log_decision", confirms=1)
    assert "It is safe" not in file.read_text()


def test_an_ordinary_record_follows_its_status_and_the_code_since_its_last_commit(repo):
    repo.commit({"doc/adr/0001-cookies.md": ADR})
    assert repo.states() == ["retired"]
    repo.commit({"doc/adr/0001-cookies.md": ADR.replace("Rejected", "Accepted")})
    assert repo.states() == ["fresh"]
    weaken(repo)
    assert repo.states() == repo.clone().states() == ["changed"]
    assert '+    digest = hmac.new(key, value, "md5")' in repo.ask("cf_decisions", id=1).text
    repo.commit({"app/auth.py": repo.session})
    assert repo.states() == ["gone"]


def test_an_ordinary_record_is_confirmed_and_closed_in_its_own_file(repo):
    accepted, record = ADR.replace("Rejected", "Accepted"), repo.root / "doc/adr/0001-cookies.md"
    repo.commit({"doc/adr/0001-cookies.md": accepted})
    weaken(repo)
    (before,) = repo.stored()
    repo.ask("cf_log_decision", confirms=1)
    assert record.read_text().endswith(f"\n{accepted}") and repo.states() == ["fresh"]
    assert repo.stored()[0][:5] == before[:5]
    assert "Wrote" not in repo.decide(title="Not shared yet").text
    repo.decide(title="Use tokens", supersedes=1)
    assert record.read_text().endswith(ADR.replace("Rejected", "Superseded"))
    repo.commit()
    assert "Superseded by #2: Use tokens" in repo.clone().ask("cf_decisions", id=1).text


def test_a_confirmation_on_an_abandoned_branch_does_not_count(repo, file):
    repo.git("switch", "-c", "try")
    repo.commit({"app/auth.py": repo.auth.replace("sha256", "sha512")})
    repo.ask("cf_log_decision", confirms=1)
    repo.commit()
    repo.git("switch", "main")
    weaken(repo)
    for checkout in (repo, repo.clone()):
        assert checkout.states() == ["changed"] and checkout.cf("drift", "--check").returncode == 1


def test_a_phrase_that_was_deleted_stays_out(repo, file):
    edit(file, " Ask Acme Bank why.", "")
    repo.git("commit", "-qa", "--amend", "--no-edit")
    repo.ask("cf_log_decision", confirms=1)
    repo.act(export_decisions, None)
    for text in (file.read_text(), repo.ask("cf_decisions", id=1).text):
        assert "It is fast." in text
        assert "Acme" not in text


def test_a_phrase_stays_out_of_a_file_that_also_holds_its_exact_wording(repo, file):
    repo.decide("Session", title="Odd", rationale="A bell \r\n. Ask Acme Bank why.")
    odd = repo.root / repo.stored()[1].file
    odd.write_text(odd.read_text().removesuffix(" Ask Acme Bank why.\n") + "\n")
    assert repo.stored()[1].rationale == "A bell \n."
    repo.ask("cf_log_decision", confirms=2)
    assert "Acme" not in odd.read_text()


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_confirmation_changes_only_what_was_confirmed(repo, file, encoding, line_end):
    edit(
        file, "status: accepted", "# Agreed at the café.\nstatus: proposed  # for now\ndeciders: [Ana,   Bo]"
    )
    edit(file, "- auth", "- security")
    edit(file, "symbol: sign_cookie", "symbol: sign_cookie  # the signer\n    owner: Ana")
    edit(file, "  history:", "  - app/auth.py::Session.save\n  # Oldest first.\n  history:")
    edit(file, "# Sign with", "Read this first.\n\n# Sign with")
    edited = file.read_text()
    file.write_bytes(edited.replace("\n", line_end).encode(encoding))
    weaken(repo)
    assert repo.states() == ["changed"]
    repo.ask("cf_log_decision", confirms=1)
    lines = iter(file.read_bytes().decode(encoding).split(line_end))
    measured = re.compile(r" +(shape|version|commit): |  - app/auth")
    assert all(line in lines for line in edited.split("\n") if not measured.match(line))
    (checked,) = repo.checked()
    assert (checked.state, checked.decision.tags) == ("fresh", ("security",))
    assert [each.anchor.symbol for each in checked.anchors] == ["sign_cookie", "Session.save"]


def test_retiring_changes_the_status_and_adds_one_event(repo, file):
    edit(file, "status: accepted", "status: accepted  # by all")
    before = file.read_text()
    repo.act(recording.retire, 1, "No cookies:\n  none")
    after = re.sub(r"  - at: .*\n    what: retired\n(    .*\n|\n)+", "", file.read_text())
    assert after == before.replace("status: accepted", "status: deprecated")
    assert repo.stored()[0].history[-1].note == "No cookies:\n  none"


def test_a_removed_file_is_gone_and_only_its_kept_copy_brings_it_back(repo, file):
    repo.git("rm", file)
    exported = repo.act(export_decisions, None)
    assert (listed(repo), exported.data["written"], exported.exit_code) == ([], [], 0)
    assert "Left out #1" in exported.text and "--stored" in repo.call("cf_decisions", id=1).text
    repo.write({"docs/decisions/back.md": repo.act(report.show_kept_copy, 1).text + "\n"})
    assert [(each.id, each.rationale) for each in repo.stored()] == [(1, "It is fast. Ask Acme Bank why.")]


@pytest.mark.parametrize("anchors", [["pay.py"], ["."], []])
def test_export_leaves_out_and_names_a_decision_of_a_deleted_branch(repo, anchors):
    repo.decide("sign_cookie")
    repo.git("switch", "-c", "try")
    repo.commit({"pay.py": "def charge_card():\n    return 1\n"})
    repo.decide(*anchors, title="Charge once")
    repo.git("switch", "main")
    repo.git("branch", "-D", "try")
    exported = repo.act(export_decisions, None)
    assert len(exported.data["written"]) == 1 and "Left out #2: it was made on a branch" in exported.text


def test_a_successor_in_a_file_closes_a_local_decision_only_where_the_file_is(repo):
    repo.decide(title="Local")
    repo.git("switch", "-c", "try")
    repo.commit({"docs/decisions/a.md": "---\ncadre:\n  format: 9\n---\n# Unreadable\n"})
    repo.decide(title="Shared", supersedes=1)
    repo.commit()
    assert listed(repo) == [("Local", "superseded"), ("Shared", "unanchored")]
    repo.git("switch", "main")
    assert listed(repo) == [("Local", "unanchored")]


@pytest.mark.parametrize("name", ["0-new.md", "zz.md", "copy-{}"])
def test_a_file_copied_as_a_template_is_named_and_does_not_replace_the_original(repo, file, name):
    copy = file.with_name(name.format(file.name))
    copy.write_text(file.read_text().replace("Sign with HMAC", "Another"))
    reply = repo.ask("cf_decisions")
    assert f"{copy.name} is left out: it has the same id as docs/decisions/{file.name}" in reply.text
    assert listed(repo) == [("Sign with HMAC", "fresh")]


@pytest.mark.parametrize(
    "licence", ["<!--\nCopyright Acme\n-->\n\n", "[//]: # (SPDX-License-Identifier: MIT)\n", "\n"]
)
def test_a_licence_above_the_front_matter_makes_no_duplicate(repo, file, licence):
    file.write_text(licence + file.read_text())
    repo.ask("cf_log_decision", confirms=1)
    assert [(each.id, len(each.history)) for each in repo.stored()] == [(1, 2)]
    assert file.read_text().startswith(f"{licence}---\n")


def test_a_decision_added_while_the_only_file_is_in_conflict_gets_a_file(repo, file):
    edit(
        file,
        "status: accepted\n",
        "<<<<<<< HEAD\nstatus: accepted\n=======\nstatus: deprecated\n>>>>>>> other\n",
    )
    reply = repo.decide(title="Second")
    assert "Wrote docs/decisions/" in reply.text and "unresolved merge conflict" in reply.text


def test_numbers_stay_when_an_older_decision_arrives_or_their_database_is_lost(repo, file):
    repo.commit({"doc/adr/0002-b.md": ADR.replace("signed", "second")})
    numbers = {each.title: each.id for each in repo.stored()}
    repo.commit({"doc/adr/0001-a.md": ADR.replace("2021", "2001")})
    assert numbers.items() <= {each.title: each.id for each in repo.stored()}.items()
    assert repo.decide(title="Newest").data["id"] == 4
    (repo.root / ".git/cadre/decision-numbers.db").write_bytes(b"junk" * 500)
    assert [each.id for each in repo.stored()] == [1, 4, 5, 6]


@pytest.mark.parametrize("how", ["in place", "moved"])
def test_an_anchor_in_a_hidden_file_is_said_to_be_hidden(repo, file, how):
    repo.decide("Session", title="Second")
    if how == "moved":
        repo.commit({"app/auth.py": None, "vault/auth.py": repo.auth})
    repo.write({".cursorignore": "vault/\n" if how == "moved" else "app/\n"})
    assert repo.states() == ["hidden", "hidden"]
    shown = repo.ask("cf_decisions", id=1).text
    assert "(hidden)" in shown and "hmac.new" not in shown
    assert repo.ask("cf_drift").data["decisions"] == []


class Team:
    """Random work in a repository and in a linked worktree."""

    def __init__(self, repo, seed):
        self.draw, self.checkouts, self.here, self.steps = random.Random(seed), [repo], repo, 0

    def pick(self, choices):
        return self.draw.choice(sorted(choices) or [None])

    def open_id(self):
        return self.pick(each.id for each in self.here.stored() if each.file and each.status == "active")

    def switch(self):
        self.commit()
        branch = self.pick(self.here.git("branch", "--format=%(refname:short)").split("\n"))
        self.here.git(
            "switch", *self.draw.choice([[branch], ["-c", f"b{self.steps}", "HEAD~1"]]), check=False
        )

    def commit(self):
        self.here.commit()

    def amend(self):
        self.here.git("commit", "-a", "--amend", "--allow-empty", "-m", f"Amended {self.steps}")

    def revert(self):
        self.commit()
        self.here.git("revert", "--no-edit", f"HEAD~{self.draw.randrange(2)}", check=False)
        self.here.git("revert", "--abort", check=False)

    def reset(self):
        self.here.git("reset", self.pick(["--hard", "--mixed"]), "HEAD~1", check=False)

    def worktree(self):
        if len(self.checkouts) == 1:
            self.here.git("worktree", "add", "-b", "linked", folder := self.here.root.with_name("linked"))
            self.checkouts.append(type(self.here)(folder))
        self.here = self.checkouts[self.here is self.checkouts[0]]

    def edit_code(self):
        for code in self.here.root.glob("app/*.py"):
            code.write_text(re.sub(r'"sha\d+"', f'"sha{self.steps}"', code.read_text()))
            if self.draw.random() < 0.4:
                code.rename(code.with_name(f"auth{self.steps}.py"))

    def edit_file(self):
        if file := self.pick(self.here.root.glob("docs/decisions/*.md")):
            text = file.read_text()
            edits = [text + "More.\n", re.sub("status: .*", "status: accepted", text), None]
            self.here.write({file: self.draw.choice(edits)})

    def add(self):
        self.here.call("cf_log_decision", title=f"Rule {self.steps}", rationale="Keep `sign_cookie`.")
        self.here.act(export_decisions, None)

    def confirm(self):
        self.here.call("cf_log_decision", confirms=self.open_id() or 0)

    def close(self):
        if self.draw.random() < 0.5:
            self.here.act(recording.retire, self.open_id() or 0)
        else:
            self.here.call(
                "cf_log_decision", title=f"New {self.steps}", rationale="R", supersedes=self.open_id() or 0
            )

    def step(self):
        self.steps += 1
        actions = "switch commit amend revert reset worktree edit_code edit_code edit_file add confirm confirm close"
        getattr(self, name := self.draw.choice(actions.split()))()
        return name


def shared(checkout):
    checks = (each for each in checkout.checked() if each.decision.file)
    return sorted((each.decision._replace(id=0), each.state, list(map(str, each.anchors))) for each in checks)


@pytest.mark.parametrize("seed", range(4))
def test_after_any_work_the_shared_decisions_are_those_of_a_fresh_clone(repo, file, seed):
    repo.commit({"doc/adr/0001-cookies.md": ADR.replace("Rejected", "Accepted")})
    team, done = Team(repo, seed), []
    for _ in range(14):
        done.append(team.step())
        clone = team.here.clone(f"clone{team.steps}")
        for path in clone.git("ls-files").split("\n"):
            (clone.root / path).unlink()
        shutil.copytree(team.here.root, clone.root, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)
        assert shared(team.here) == shared(clone), done
