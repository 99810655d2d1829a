import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cadre.base.text import tokens

MODES = ("outline", "signatures", "symbol", "range", "full", "explain", "map", "anchored", "diff", "raw")
LONG = "".join(
    f"class Shape{number}:\n"
    + "".join(
        f"    def side_{number}_{side}(self, scale, offset=0):\n"
        + "".join(f"        scale = scale * {step} + offset\n" for step in range(6))
        for side in range(4)
    )
    for number in range(20)
)
KEY = "ghp_" + "Zx81Qw7Lm2" * 3 + "Ab4Cd9"


@pytest.fixture
def long(project):
    project.commit({"long.py": LONG, "short.py": "x = 1\n"})
    return project


def test_full_steps_down_and_says_how_to_get_the_rest(long):
    def read(budget):
        return long.ask("smart_read", filePath="long.py", mode="full", maxTokens=budget)

    assert read(20_000).data["mode"] == "full"
    for budget, mode in ((3_000, "signatures"), (1_200, "outline"), (300, "outline")):
        outcome = read(budget)
        assert outcome.data["mode"] == mode
        assert re.search(f"{mode}, as full is over budget.*mode=range", outcome.text)
        assert "Shape19" in outcome.text
    assert "80 members left out" in read(300).text


def test_with_no_mode_a_long_file_is_outlined(long):
    outcome = long.ask("smart_read", filePath="long.py")
    assert outcome.data["mode"] == "outline" and "side_19_3" in outcome.text


@pytest.mark.parametrize("mode", ["range", "raw", "anchored", "outline", "signatures"])
def test_following_the_cuts_gives_everything_once(long, mode):
    pages, start = [], 1
    while start:
        text = long.ask("smart_read", filePath="long.py", mode=mode, startLine=start, maxTokens=500).text
        pages.append(text)
        cut = re.search(rf"\[cut; the rest: mode={mode} startLine=(\d+)", text)
        assert not cut or int(cut[1]) > start
        start = cut and int(cut[1])
    assert len(pages) > 1
    assert re.findall(r"side_\d+_\d", "\n".join(pages)) == re.findall(r"side_\d+_\d", LONG)
    if mode not in ("outline", "signatures"):
        assert "\n".join(pages).count("scale = ") == LONG.count("scale = ")


def test_no_reply_is_over_budget_or_cut_in_silence(long):
    long.write({"long.py": LONG.replace("+ offset", "- offset")})

    @settings(max_examples=40)
    @given(st.sampled_from(MODES), st.integers(100, 900), st.booleans(), st.booleans())
    def check(mode, budget, context, batch):
        file = {"mode": mode, "context": context, "symbol": "Shape3" * (mode in ("symbol", "explain"))}
        tool, arguments = (
            ("smart_read_batch", {"files": [file | {"path": "long.py"}, "short.py"]})
            if batch
            else ("smart_read", file | {"filePath": "long.py"})
        )
        text = long.ask(tool, maxTokens=budget, **arguments).text
        assert tokens.count(text) <= budget
        if text != long.ask(tool, maxTokens=100_000, **arguments).text:
            assert re.search("cut|left out|over budget|more", text), text

    check()


def test_a_batch_leaves_room_for_small_files(long):
    files = [{"path": "long.py", "mode": "range"}, "short.py"]
    outcome = long.ask("smart_read_batch", files=files, maxTokens=600)
    assert "x = 1" in outcome.text and "the rest: mode=range" in outcome.text
    assert 500 < outcome.tokens <= 600


def test_tools_share_a_budget(long):
    shared = {"budgetId": "task", "maxTokens": 700}
    search = long.ask("smart_search", query="side_3_1", **shared)
    read = long.ask("smart_read", filePath="long.py", mode="range", **shared)
    assert search.tokens + read.tokens <= 700
    assert "the rest: mode=range" in read.text and "tokens left]" in read.text
    assert "is spent" in long.call("smart_read_batch", files=["short.py"], **shared).text


def test_no_path_leaves_the_work_tree(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "note.txt").write_text("private words\n")
    (project.root / "file_link").symlink_to(tmp_path / "outside" / "note.txt")
    (project.root / "folder_link").symlink_to(tmp_path / "outside")
    (project.root / "git_link").symlink_to(".git")
    (project.root / "inner_link").symlink_to("src/a.py")
    project.commit({"src/a.py": "a = 1\n"})
    outside = ["../outside/note.txt", "src/../../outside/note.txt", "file_link", "folder_link/note.txt"]
    private = [".git/config", "src/../.git/HEAD", "git_link/config", str(project.root / ".git/config")]
    for path in [*outside, str(tmp_path / "outside/note.txt"), *private]:
        cause = "git dir" if path in private else "outside the repository"
        for mode in ("raw", "diff"):
            outcome = project.call("smart_read", filePath=path, mode=mode)
            assert outcome.error and cause in outcome.text
        assert cause in project.call("smart_read_batch", files=[path]).text
        assert cause in project.call("smart_search", query="private", cwd=path).text
    assert "outside the repository" in project.call("smart_search", query="../outside", mode="tree").text
    assert project.ask("smart_search", query="private words", mode="needle").data["total_matches"] == 0
    for path in ("inner_link", str(project.root / "src/a.py"), "./src/../src/a.py"):
        assert project.ask("smart_read", filePath=path, mode="raw").text == "a = 1\n"


def test_what_cannot_be_shown_gets_a_short_answer(project):
    project.commit({"logo.bin": bytes(range(256)) * 40, "src/app.py": "a = 1\n", ".env": f"TOKEN={KEY}\n"})
    with (project.root / "huge.log").open("wb") as huge:
        huge.truncate(100 << 20)
    os.mkfifo(project.root / "pipe")
    answers = {
        "logo.bin": "binary file of 10,240 bytes",
        "huge.log": "over the limit of 32 MiB",
        "src": "is a folder",
        "pipe": "cannot be read",
        ".env": "never shown",
        "app.py": "Near matches: src/app.py",
    }
    for path, answer in answers.items():
        outcome = project.call("smart_read", filePath=path)
        assert outcome.error and answer in outcome.text and len(outcome.text) < 120


def test_a_bundle_of_one_line_is_previewed(project):
    project.commit({"bundle.js": "var a=1;" * 200_000})
    outcome = project.ask("smart_read", filePath="bundle.js")
    assert "too large to show" in outcome.text and outcome.tokens < 200


def test_a_secret_is_masked_in_every_mode(project):
    project.commit({"app.py": "def login():\n    pass\n"})
    project.write({"app.py": f'def login(key="{KEY}"):\n    token = get_token()\n'})
    for mode in MODES:
        outcome = project.ask("smart_read", filePath="app.py", mode=mode, symbol="login")
        assert KEY[4:] not in outcome.text + str(outcome.data)
    assert "token = get_token()" in project.ask("smart_read", filePath="app.py").text
    assert not any(KEY.encode() in file.read_bytes() for file in project.root.glob(".git/cadre/*.db*"))


WESTERN = (
    "# Le café coûte très cher à Genève, où l'été est déjà passé.\ndef prix():\n    return 'crème brûlée'\n"
)
JAPANESE = "# 請求書を発行する関数です。金額と日付を確認してください。\ndef prix():\n    return '請求書'\n"


@pytest.mark.parametrize(
    ("text", "encoding", "ending"),
    [
        (WESTERN, "cp1252", "\n"),
        (WESTERN, "utf-8-sig", "\r\n"),
        (WESTERN, "utf-8", "\r"),
        (JAPANESE, "shift_jis", "\r\n"),
        (JAPANESE, "utf-16", "\r\n"),
    ],
    ids=["cp1252", "bom", "cr", "shift-jis", "utf-16"],
)
def test_files_as_people_save_them(project, text, encoding, ending):
    saved = text.replace("\n", ending)
    project.commit({"old.py": saved.encode(encoding)})
    project.write({"new.py": saved.encode(encoding)})
    for path in ("old.py", "new.py"):
        assert f"```\n{text}```" in project.ask("smart_read", filePath=path).text
        assert text.partition("\n")[2] in project.ask("smart_read", filePath=path, symbol="prix").text
        assert project.ask("smart_read", filePath=path, mode="raw").text == saved
    word = text.split("'")[-2]
    for mode, query in (("needle", f"'{word}'"), ("regex", f"{word}'$"), ("balanced", f"'{word.upper()}'")):
        results = project.ask("smart_search", query=query, mode=mode).data["results"]
        assert {(each["path"], each["line"], each["text"]) for each in results} == {
            (path, 3, f"return '{word}'") for path in ("old.py", "new.py")
        }


def test_unusual_names(project):
    names = ["src/決済/請求.py", "a b.py", "line\nbreak.py", "..dots.js", "-n.py", "[a].py"]
    project.commit(dict.fromkeys(names, "marker = 1\n"))
    for name in names:
        assert project.ask("smart_read", filePath=name, mode="raw").text == "marker = 1\n"
    found = project.ask("smart_search", query="marker", mode="needle", maxFiles=10)
    assert {file["path"] for file in found.data["files"]} == set(names)
    assert "line\nbreak" not in found.text


def test_ascii_that_looks_like_utf_7_is_shown_as_it_is(project):
    text = "steps: +AGEAYgBj- +2AAAYQBi-\n"
    project.commit({"a.txt": text})
    assert text in project.ask("smart_read", filePath="a.txt").text
    assert text in project.ask("cf_query", query="steps").text


def test_symbols_in_more_files_than_one_read_takes_are_counted(project, monkeypatch):
    monkeypatch.setattr("cadre.features.read.replies.MOST_FILES", 2)
    project.commit({f"{name}.py": "def run():\n    pass\n" for name in "abc"})
    assert "[1 more file left out; name fewer symbols]" in project.ask("smart_read", symbol="run").text
