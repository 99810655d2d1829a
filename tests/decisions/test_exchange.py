import json
import sqlite3
from contextlib import closing, suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cadre.base.errors import CadreError
from cadre.decisions import markdown, recording
from cadre.decisions.exchange import export_decisions, import_decisions
from cadre.decisions.model import Anchor, Decision, Event

NYGARD = """# 2. Sign cookies à la française

Date: 2021-03-04

## Status

Superseded by [3. Use tokens](0003-use-tokens.md)

## Context

Déjà vu: the café's sessions were forged, so `sign_cookie` guards them à présent.
"""
MADR = """---
status: accepted
date: 2022-05-06
deciders: [Ana]
---
# Use tokens

## Decision Outcome

Chosen option: "tokens", stored by `Session.save`.
"""
MADR_2 = (
    "# Use XML\n\n* Status: rejected\n* Date: 2020-01-02\n\n## Context and Problem Statement\n\nToo wordy.\n"
)


def export(repo):
    return repo.act(export_decisions, None)


def load(repo, *sources):
    return repo.act(import_decisions, sources)


def exported(repo):
    return sorted(repo.root.glob("docs/decisions/*.md"))


def without_ids(repo):
    return [each._replace(id=0) for each in repo.stored()]


def test_a_round_trip_through_git_loses_and_doubles_nothing(repo):
    repo.decide("app/auth.py", title="Old: <b> & 決済", rationale="# Not a title\n---\nStatus: rejected\n")
    repo.decide("sign_cookie", tags=["a, b", "yes"], supersedes=1)
    repo.decide(title="Dropped")
    repo.act(recording.retire, 3, "Not needed")
    assert len(export(repo).data["written"]) == 3
    repo.commit({"app/auth.py": repo.auth.replace("sha256", "md5")})
    clone = repo.clone()
    assert (load(clone).data["imported"], load(clone).data["unchanged"]) == (0, 3)
    assert without_ids(clone) == without_ids(repo)
    assert clone.states() == ["superseded", "changed", "retired"]
    assert '-    digest = hmac.new(key, value, "sha256")' in clone.ask("cf_decisions", id=2).text
    assert export(clone).data["written"] == []

    clone.ask("cf_log_decision", confirms=2)
    export(clone)
    clone.commit()
    repo.git("pull", "-q", clone.root)
    assert repo.states() == ["superseded", "fresh", "retired"]


def test_a_folder_outside_the_checkout_gets_copies_that_can_be_edited_and_imported(repo, tmp_path):
    repo.decide("sign_cookie")
    folder = tmp_path / "out"
    assert "These are copies" in repo.act(export_decisions, folder).text
    (file,) = folder.iterdir()
    repo.ask("cf_log_decision", confirms=1)
    assert (
        repo.act(export_decisions, folder).data["written"] == [str(file)] and "confirmed" in file.read_text()
    )
    original = file.read_text()
    file.write_text(edited := original.replace("It is fast.", "It is safe."))
    assert (repo.act(export_decisions, folder).exit_code, file.read_text()) == (1, edited)
    assert load(repo, folder).data["updated"] == 1
    assert "It is fast." in repo.ask("cf_decisions", id=1).text
    file.write_text(original)
    load(repo, folder)
    assert [(each.rationale, each.file) for each in repo.stored()] == [("It is safe.", "")]


@pytest.mark.parametrize(
    ("folder", "has_file"), [("notes/why", True), ("ignored", False), ("tests/out", False)]
)
def test_a_decision_moves_to_its_file_only_where_git_carries_that(repo, folder, has_file):
    repo.commit({".gitignore": "ignored/\n"})
    repo.decide("sign_cookie")
    repo.act(export_decisions, repo.root / folder)
    assert [bool(each.file) for each in repo.stored()] == [has_file]
    assert repo.decide(title="Next").text.count(f"Wrote {folder}/") == has_file


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n")]
)
def test_nygard_and_madr_files_as_people_save_them(repo, encoding, line_end):
    files = {
        "0001-use-xml.md": MADR_2,
        "0002-sign.md": NYGARD,
        "0003-use-tokens.md": MADR,
        "README.md": "# Index\n",
    }
    repo.commit(
        {f"doc/adr/{name}": text.replace("\n", line_end).encode(encoding) for name, text in files.items()}
    )
    xml, sign, tokens = repo.stored()
    assert (xml.title, xml.status, xml.history[0].at[:10]) == ("Use XML", "retired", "2020-01-02")
    assert (sign.title, sign.superseded_by) == ("Sign cookies à la française", tokens.uid)
    assert sign.rationale == NYGARD[NYGARD.index("## Context") :].strip()
    assert [each.symbol for each in tokens.anchors] == ["Session.save"]


def test_a_record_from_outside_that_is_retitled_and_renamed_is_not_doubled(repo, tmp_path):
    (tmp_path / "0003-use-tokens.md").write_text(MADR)
    (tmp_path / "0004-signed.md").write_text(MADR.replace("# Use tokens", "# Use signed tokens"))
    assert load(repo, tmp_path / "0003-use-tokens.md").data["imported"] == 1
    assert load(repo, tmp_path / "0004-signed.md").data["updated"] == 1
    assert [(each.decision.title, each.state) for each in repo.checked()] == [("Use signed tokens", "fresh")]


def test_an_ordinary_record_that_is_retitled_or_renamed_is_not_doubled(repo):
    repo.commit({"doc/adr/0003-use-tokens.md": MADR})
    load(repo)
    repo.commit({"doc/adr/0003-use-tokens.md": MADR.replace("# Use tokens", "# Use signed tokens")})
    load(repo)
    repo.git("mv", "doc/adr/0003-use-tokens.md", "doc/adr/0004-signed.md")
    load(repo)
    assert [each.title for each in repo.stored()] == ["Use signed tokens"]


def test_context_fabrics_database_is_read_and_left_as_it_was(repo):
    (path := repo.root / ".context-fabric/cf.db").parent.mkdir()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "CREATE TABLE cf_decisions(id INTEGER PRIMARY KEY, title, rationale, status, captured_at, tags)"
        )
        rows = [
            ("Sign", "Use sign_cookie.", "active", 1_700_000_000_000, json.dumps(["auth"])),
            ("Broken", "Bad tags", "active", 1_700_000_000_001, "{"),
            ("Old", "Gone", "superseded", 1_700_000_000_002, None),
        ]
        db.executemany("INSERT INTO cf_decisions VALUES (NULL, ?, ?, ?, ?, ?)", rows)
    before = path.read_bytes()
    first, second = load(repo), load(repo)
    assert (first.data["imported"], second.data["imported"], first.exit_code) == (2, 0, 1)
    assert "Broken" in first.text
    assert repo.states() == ["fresh", "superseded"]
    assert (repo.stored()[0].tags, repo.stored()[0].history[0].at) == (("auth",), "2023-11-14T22:13:20.000Z")
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_bad_files_are_named_and_the_rest_imported(repo):
    repo.decide("sign_cookie")
    export(repo)
    (file,) = exported(repo)
    ours = file.read_text()
    bad = {
        "empty.md": "",
        "binary.md": b"\0\1\2\xff" * 50,
        "huge.md": "# T\n" + "x" * (1 << 20),
        "yaml.md": "---\na: [\n---\n# T\n",
        "newer.md": ours.replace("format: 1", "format: 2"),
        "escape.md": ours.replace("path: app/", "path: ../"),
        "conflict.md": ours + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n",
    }
    repo.write({f"docs/decisions/{name}": text for name, text in (bad | {"good.md": MADR}).items()})
    reply = load(repo)
    assert {each["path"].rpartition("/")[2] for each in reply.data["skipped"]} == set(bad)
    assert (reply.exit_code, reply.data["imported"]) == (1, 0)
    assert [each.title for each in repo.stored()] == ["Sign with HMAC", "Use tokens"]


PIECES = [
    "---\n",
    "# ",
    "\n",
    "\r",
    "\0",
    "é",
    "\x85",
    "\u2028",
    "\ufeff",
    " ",
    "=======\n",
    "~{",
    "\x1b$B",
    "'",
    "cadre:",
    "a",
]
TEXT = (
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=8)
    .map("".join)
    .filter(str.strip)
)


@settings(max_examples=120)
@given(
    TEXT.filter(lambda title: not {"\r", "\n"} & set(title)), TEXT, st.lists(TEXT, max_size=2, unique=True)
)
@example("T", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other", [])
@example("\0", "---\n", [])
def test_any_text_survives_its_file(title, rationale, tags):
    history = (Event("2026-01-01T00:00:00.000Z", "recorded", "00e1", rationale),)
    anchors = (Anchor("a b/é.py", title, "0123", "1e10", "", "no", False),)
    decision = Decision(0, "0012", title, rationale, tuple(tags), history=history, anchors=anchors)
    data = markdown.render(decision).encode()
    for saved in (data, data.replace(b"\n", b"\r\n")):
        assert markdown.read("x.md", saved).decision == decision


@settings(max_examples=120)
@given(st.data())
def test_a_mangled_file_is_read_or_refused(data):
    ours = markdown.render(Decision(0, "ab", "T", "R", ("t",), history=(Event("2026-01-01", "recorded"),)))
    text = data.draw(st.sampled_from([NYGARD, MADR, MADR_2, ours]))
    start = data.draw(st.integers(0, len(text)))
    filler = data.draw(
        st.sampled_from([*PIECES, ": ", "- ", "[", "{", "&a ", "*a", "!!", "9999-99-99", "? "])
    )
    with suppress(CadreError):
        decision = markdown.read(
            "x.md", (text[:start] + filler + text[start + data.draw(st.integers(0, 30)) :]).encode()
        ).decision
        first = decision.history[0]
        decision = decision._replace(
            history=(first._replace(at=first.at or "2026-01-01"), *decision.history[1:])
        )
        assert markdown.read("x.md", markdown.render(decision).encode()).decision == decision
