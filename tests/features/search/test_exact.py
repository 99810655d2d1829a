import random
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cadre.base.text import expressions
from cadre.features.search import texts

PIECES = [
    "ab",
    "abc",
    "Ab",
    "cab",
    "b_c",
    "x1",
    " ",
    " ",
    "\t",
    ".",
    "*",
    "(",
    "]",
    "\\",
    "|",
    "é",
    "請求",
    "-e",
]
ATOMS = [
    "ab",
    "abc",
    "c",
    "Ab",
    "x1",
    "é",
    " ",
    ".",
    r"\w",
    r"\s",
    r"\.",
    r"\(",
    r"\|",
    r"\\",
    r"\x61",
    r"\Qa.\E",
]
ATOMS += ["[abc]", "[^ab]", "[]ab|]", r"[\]x]", "[[:upper:]]", "(ab|x1)", "(?:c(ab)?)", "(?i:ab)"]
REPEATS = ["", "", "", "?", "*", "+", "{2}", "{0,1}", "+?"]
GLUE = ["", "", "", "|", r"\b", "(?!ab)", "(?<=b)", "(?i)"]


def git_grep(project, flag, query):
    command = ["git", "grep", "--untracked", "-I", "-n", "-z", flag, "-e", query]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return {(path, int(line)) for path, line, _ in (row.split("\0") for row in done.stdout.splitlines())}


def found(project, mode, query, **arguments):
    data = project.ask(
        "smart_search", query=query, mode=mode, maxFiles=99, maxTokens=99_000, **arguments
    ).data
    assert data["total_matches"] == len(data["results"])
    return {(each["path"], each["line"]) for each in data["results"]}


@pytest.fixture
def mixed(project, monkeypatch):
    """Committed, changed, staged, deleted, untracked, ignored, unindexed and binary files of seeded noise."""
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("CF_MAX_FILE_BYTES", "400")
    chance = random.Random(5)

    def noise(lines=4):
        rows = ("".join(chance.choices(PIECES, k=chance.randint(0, 7))) for _ in range(lines))
        return "\n".join(rows) + chance.choice(["", "\n"])

    names = [
        f"{folder}{name}" for folder in ("", "src/", "vendor/") for name in ("a.txt", "b.md", "c.min.js")
    ]
    fixed = {"large.txt": noise(70), ".gitignore": "out/\n", "blob": bytes(range(256)), "empty.txt": ""}
    project.commit({name: noise() for name in [*names, "gone.txt"]} | fixed)
    project.write({"staged.txt": noise()})
    project.git("add", "staged.txt")
    project.write({"src/a.txt": noise(), "gone.txt": None, "new.txt": noise(), "out/made.txt": noise()})
    return project


def test_needle_equals_git_grep(mixed):
    @given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=2).map("".join))
    def check(query):
        assert found(mixed, "needle", query) == git_grep(mixed, "-F", query)

    check()


def test_regex_equals_git_grep(mixed):
    parts = st.tuples(*map(st.sampled_from, (ATOMS, REPEATS, GLUE))).map("".join)

    @settings(max_examples=80)
    @given(st.sampled_from(["", "^"]), st.lists(parts, min_size=1, max_size=3), st.sampled_from(["c", "b$"]))
    def check(start, middle, end):
        query = "".join([start, *middle, end])
        assert found(mixed, "regex", query) == git_grep(mixed, "-P", f"(*UTF){query}")

    check()


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"def \w+_context\(", ["_context"]),
        ("colou?r|shades{0,2}", ["colo", "shade"]),
        ("(longest|other)one[abcdef]", ["one"]),
        ("[]longest|]one", ["one"]),
        (r"one|\d+", ["one", ""]),
        ("(?i)one", [""]),
        (r"\x41one", [""]),
    ],
)
def test_the_words_that_a_match_must_hold(pattern, words):
    assert expressions.required_words(pattern) == words


def test_a_huge_file_is_searched_in_pieces(project, monkeypatch):
    monkeypatch.setenv("CF_MAX_FILE_BYTES", "1000")
    monkeypatch.setattr(texts, "LARGEST_KEPT", 1000)
    monkeypatch.setattr(texts, "_PIECE", 40_000)
    rows = [f"row {number} {'marker' * (number % 997 == 0)}" for number in range(20_000)]
    project.commit(
        {"dump.txt": "\r\n".join(rows), "bundle.js": "var a=1;" * 9_999 + "marker" + ";b=2" * 50_000}
    )
    for mode in ("needle", "regex"):
        assert found(project, mode, "marker") == git_grep(project, "-F", "marker")
        assert found(project, mode, "b=2") == {("bundle.js", 1)}


def test_the_source_leads_a_bundle_and_a_dump(project):
    dump = "render(row)" + " " * 90 + "\n"
    project.commit({"a.js": "render();" * 500_000, "b.txt": dump * 25_000, "view.js": "page.render()\n"})
    outcome = project.ask("smart_search", query="render", mode="needle", maxTokens=1_000)
    assert outcome.text.startswith("25,002 matching lines in 3 files.\nview.js\n")
    assert [file["matches"] for file in outcome.data["files"]] == [1, 25_000, 1]


def test_counts_stay_true_when_the_list_is_cut(project):
    project.commit({f"pkg{number % 6}/m{number}.py": "total = 1\n" * 9 for number in range(60)})
    for mode in ("needle", "regex", "balanced"):
        outcome = project.ask("smart_search", query="total", mode=mode, maxTokens=150)
        assert outcome.text.startswith("540 matching lines in 60 files") and outcome.tokens <= 150
        assert (outcome.data["total_matches"], outcome.data["total_files"]) == (540, 60)
        assert "raise max" in outcome.text


def test_each_search_sees_the_disk_as_it_is(project):
    project.commit({"a.py": "first = 1\n"})
    for text in ("first", "other", "third", "first"):
        project.write({"a.py": f"{text} = 1\n"})
        assert found(project, "needle", text) == {("a.py", 1)}
        assert bool(found(project, "needle", "first")) == (text == "first")


def test_a_regex_never_joins_or_invents_lines(project):
    project.commit({"a.txt": "one\n\ntwo", "b.txt": "three\n", "c.txt": ""})
    assert found(project, "regex", "^$") == {("a.txt", 2)}
    assert found(project, "regex", r"o\s*t") == set()
    assert len(found(project, "regex", "x*")) == 4


def test_a_needle_may_span_lines(project):
    project.commit({"a.py": "one\r\ntwo\r\none\r\nthree\r\n"})
    assert found(project, "needle", "one\r\nthree") == {("a.py", 3)}


@pytest.mark.parametrize(("query", "cause"), [("(ab", "missing )"), ("[a", "not a valid")])
def test_a_bad_regex_is_explained(project, query, cause):
    project.commit({"a.py": "x = 1\n"})
    outcome = project.call("smart_search", query=query, mode="regex")
    assert outcome.exit_code == 2 and cause in outcome.text


def test_a_runaway_regex_is_an_error(project, monkeypatch):
    project.commit({"a.txt": ("a" * 60 + "!b\n") * 50})
    monkeypatch.setattr(expressions, "SECONDS", 0.2)
    outcome = project.call("smart_search", query="^(a|aa)+b", mode="regex")
    assert outcome.error and "ran for over" in outcome.text
    monkeypatch.setattr(expressions, "SECONDS", 0)
    assert "Simplify it" in project.call("smart_search", query="a!", mode="regex").text


def test_no_search_tells_what_a_secret_holds(project):
    key = "ghp_" + "Zx81Qw7Lm2" * 3 + "Ab4Cd9"
    project.commit({".env": f"TOKEN={key}\n", "app.py": f'client = connect("{key}")\n'})
    for mode in ("needle", "regex", "balanced"):
        assert found(project, mode, key[4:14]) == set()
        shown = project.ask("smart_search", query="connect", mode=mode)
        assert "app.py" in shown.text and key[4:] not in shown.text + str(shown.data)


def test_what_was_not_searched_is_said(project):
    project.commit({".cadre.toml": 'exclude = ["private/"]\n', "private/a.py": "marker = 1\n"})
    text = project.ask("smart_search", query="marker", mode="needle").text
    assert "Not searched: 1 file withheld by the user's settings" in text
