import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadre.base.text import expressions
from cadre.base.text.anchors import anchor
from cadre.features.edit.writing import journal
from cadre.features.edit.writing.editable import Editable, Splice
from cadre.graph.source import source_of
from support import Project

CART = "class Cart:\n    @cached\n    def pay(self):\n        return 1\n\n    def close(self):\n        return 2\n"
KEY = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture(autouse=True)
def edits(home, monkeypatch):
    monkeypatch.setenv("CF_ALLOW_EDITS", "1")


def on_disk(project):
    return {
        str(file.relative_to(project.root)): file.is_file() and file.read_bytes()
        for file in project.root.rglob("*")
        if ".git" not in file.parts
    }


def refused(project, **arguments):
    before = on_disk(project)
    outcome = project.call("smart_edit", **arguments)
    assert outcome.error, outcome.text
    assert on_disk(project) == before
    return outcome.text


def test_editing_is_off_until_the_user_allows_it(project, monkeypatch):
    monkeypatch.delenv("CF_ALLOW_EDITS")
    project.commit({"a.txt": "one\n", ".cadre.toml": "allow_edits = true\n"})
    wanted = {"pattern": "one", "replacement": "two", "files": ["a.txt"]}
    assert "Editing is off" in refused(project, **wanted)
    assert "-one\n+two" in project.ask("smart_edit", dryRun=True, **wanted).text
    assert project.git("status", "--short") == ""


def test_literal_and_regex_across_files_folders_and_globs(project):
    project.commit(
        {"a/x.txt": "f(a.b) aXb\n", "a/y.md": "a.b\n", "b/z.txt": "a.b a.b\n", "a/i.png": b"\0a.b"}
    )
    done = project.ask("smart_edit", pattern="a.b", replacement=r"$1\n", files=["*.txt"])
    assert done.text.startswith("Changed 3 places in 2 files.")
    assert (project.root / "a/x.txt").read_text() == "f($1\\n) aXb\n"
    replacement = r"${n}-$2-\2-\g<n>-$&-${code}-$$"
    project.ask("smart_edit", pattern=r"^(?<n>a)\.(b)$", replacement=replacement, files="a", mode="regex")
    assert (project.root / "a/y.md").read_text() == "a-b-b-a-a.b-${code}-$\n"


def test_bad_patterns_get_an_error_and_not_a_hang(project, monkeypatch):
    monkeypatch.setattr(expressions, "SECONDS", 0.1)
    project.commit({"a.txt": "a" * 60 + "!\nif  x:\n"})
    for pattern, replacement, cause in (
        ("(", "", "not a valid regular expression"),
        ("(a|aa)+$", "", "ran for over"),
        ("((a{999}){999}){999}", "", "too large"),
        ("(a)", "$2", "no group"),
        ("zzz", "", "No match"),
    ):
        assert cause in refused(project, pattern=pattern, replacement=replacement, files=["."], mode="regex")
    assert "other white space" in refused(project, pattern="if x:", replacement="", files=["a.txt"])
    assert "Give either" in refused(project, pattern="a", files=["a.txt"])


def test_patches_by_the_anchors_of_a_read(project):
    project.commit({"a.txt": "one\ntwo\nthree\nfour\nfive"})
    read = project.ask("smart_read", filePath="a.txt", mode="anchored").text
    at = {line.partition("|")[2]: line.partition("|")[0] for line in read.split("\n") if "|" in line}
    patches = [
        {"anchor": at["five"], "action": "after", "text": "six"},
        {"anchor": at["two"], "endAnchor": at["three"], "text": "2-3\n"},
        {"anchor": at["four"], "text": ""},
        {"anchor": at["one"], "action": "before", "text": "zero"},
    ]
    project.ask("smart_edit", patches=[{"path": "a.txt"} | patch for patch in patches])
    assert (project.root / "a.txt").read_text() == "zero\none\n2-3\nfive\nsix"
    assert "has changed" in refused(project, patches=[{"path": "a.txt", "anchor": at["one"], "text": "x"}])
    twice = {"path": "a.txt", "anchor": anchor(1, "zero"), "text": "x"}
    assert "overlap" in refused(project, patches=[twice, twice])


def test_patches_by_symbol_take_the_whole_definition(project):
    project.commit({"a.py": CART, "b.js": "function a() {} function b() {}\n"})
    patches = [
        {"path": "a.py", "symbol": "Cart.pay", "text": "def pay(self):\n    return 3"},
        {"path": "a.py", "symbol": "close", "text": "    def close(self):\n        return (\n"},
    ]
    done = project.ask("smart_edit", patches=patches)
    expected = CART.replace("    @cached\n", "").replace("1", "3").replace("2", "(")
    assert (project.root / "a.py").read_text() == expected
    assert "a.py does not parse" in done.text
    assert "Near matches: Cart.pay" in refused(
        project, patches=[{"path": "a.py", "symbol": "pey", "text": ""}]
    )
    assert "shares a line" in refused(project, patches=[{"path": "b.js", "symbol": "a", "text": ""}])


def test_new_files_never_overwrite(project):
    project.commit({"a.txt": "one\n"})
    project.ask("smart_edit", patches=[{"path": "new/b.txt", "action": "create", "text": "two\n"}])
    assert (project.root / "new/b.txt").read_text() == "two\n"
    assert "exists" in refused(project, patches=[{"path": "a.txt", "action": "create", "text": ""}])


def test_a_file_that_changed_since_it_was_read_is_refused(project):
    project.commit({"a.py": CART, "b.py": CART})
    digits = project.ask("smart_read", filePath="a.py").data["hash"]
    project.write({"a.py": CART.replace("1", "7")})
    patch = {"path": "a.py", "symbol": "pay", "text": "pass"}
    everywhere = {"pattern": "return", "replacement": "yield", "files": ["."]}
    assert "changed since it was read" in refused(project, patches=[patch])
    assert "changed since it was read" in refused(project, **everywhere)
    project.ask("smart_read", filePath="a.py", mode="diff", knownHash=digits)
    assert "changed since it was read" in refused(project, patches=[patch | {"hash": digits}])
    assert "changed since it was read" in refused(project, hashes={"a.py": digits}, **everywhere)
    project.ask("smart_edit", **everywhere)
    project.ask("smart_edit", patches=[patch])  # Our own edit is no surprise.


@pytest.mark.parametrize("failing", ["missing", "read-only", "swap"])
def test_all_files_change_or_none(project, monkeypatch, failing):
    project.commit({"a.txt": "one\n", "b.txt": "one\n"})
    patches = [{"path": "new/c.txt", "action": "create", "text": "x"}]
    patches += [{"path": path, "anchor": anchor(1, "one"), "text": "two"} for path in ("a.txt", "b.txt")]
    if failing == "missing":
        project.write({"b.txt": None})
    elif failing == "read-only":
        (project.root / "b.txt").chmod(0o444)
    else:
        put = journal._put

        def fail_on_b(root, path, data):
            if path == "b.txt":
                raise OSError(28, "No space left on device")
            put(root, path, data)

        monkeypatch.setattr(journal, "_put", fail_on_b)
    assert "b.txt" in refused(project, patches=patches)


def test_encoding_line_ends_and_permissions_are_kept(project):
    german, japanese = (
        "Größe des Gebäudes, für später geprüft",
        "請求書を発行する関数です。金額を計算して返します",
    )
    saved = {
        "cp1252.txt": (b"", "cp1252", german, "\r\n"),
        "sjis.txt": (b"", "shift_jis", japanese, "\n"),
        "le.txt": (codecs.BOM_UTF16_LE, "utf-16-le", japanese, "\r\n"),
        "be.txt": (codecs.BOM_UTF16_BE, "utf-16-be", german, "\n"),
        "bom.txt": (codecs.BOM_UTF8, "utf-8", german, "\r\n"),
        "mac.txt": (b"", "utf-8", german, "\r"),
    }

    def files(body):
        return {
            name: mark + f"{words}\n{body}\n".replace("\n", end).encode(encoding)
            for name, (mark, encoding, words, end) in saved.items()
        }

    project.commit(files("one\ntwo"))
    (project.root / "le.txt").chmod(0o751)
    project.ask("smart_edit", pattern="one\ntwo", replacement="1\n2\n3", files=["."])
    assert on_disk(project) == files("1\n2\n3")
    assert (project.root / "le.txt").stat().st_mode & 0o777 == 0o751
    assert "has no '請'" in refused(project, pattern="1", replacement="請", files=["bom.txt", "cp1252.txt"])


@given(
    st.lists(st.tuples(st.text("ab é", max_size=4), st.sampled_from(["\n", "\r\n"])), min_size=1), st.data()
)
def test_an_edit_changes_only_its_own_bytes_whatever_the_line_ends(lines, data):
    raw = codecs.BOM_UTF8 + "".join(text + end for text, end in lines).encode()
    source = source_of("a.txt", raw, None, (), set)
    start, end = sorted(data.draw(st.integers(0, len(source.text))) for _ in range(2))
    change = Editable(source).change_masked([Splice(start, end, "X")])
    assert change.text == source.text[:start] + "X" + source.text[end:]
    before, after = change.data.split(b"X")
    assert raw.startswith(before)
    assert raw.endswith(after)


def test_secrets_stay_in_the_file_and_out_of_replies(project):
    text = f'a = ["{KEY}", 1]\npassword = "hunter2-X9q!z7"\n'
    project.commit({"a.py": text, ".env": "A=1\n"})
    done = project.ask("smart_edit", pattern="1]", replacement="2]", files=["a.py"])
    assert (project.root / "a.py").read_text() == text.replace("1]", "2]")
    assert KEY not in done.text + json.dumps(done.data)
    masked = {"path": "a.py", "anchor": anchor(1, 'a = ["[REDACTED]", 2]'), "text": 'b = ["[REDACTED]"]'}
    assert "would write the mask" in refused(project, patches=[masked])
    assert "No match" in refused(project, pattern=KEY[:8], replacement="", files=["a.py"])
    assert "masked secret" in refused(project, pattern="DACT", replacement="", files=["a.py"])
    assert "uncover" in refused(project, pattern="password", replacement="word", files=["a.py"], dryRun=True)
    assert "secrets" in refused(project, pattern="A", replacement="B", files=[".env"])


def test_no_path_leaves_the_repository_or_enters_the_git_dir(project, tmp_path):
    (tmp_path / "out.txt").write_text("one\n")
    (project.root / "link.txt").symlink_to(tmp_path / "out.txt")
    (project.root / "folder").symlink_to(tmp_path)
    project.commit({"a.txt": "one\n"})
    for path in (
        "../out.txt",
        str(tmp_path / "out.txt"),
        "link.txt",
        "folder/out.txt",
        "folder/new",
        ".git/hooks/x",
    ):
        refused(project, pattern="one", replacement="two", files=[path])
        refused(project, patches=[{"path": path, "action": "create", "text": "two"}])
    project.ask("smart_edit", pattern="one", replacement="two", files=["."])
    assert (tmp_path / "out.txt").read_text() == "one\n"
    assert (project.root / "a.txt").read_text() == "two\n"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["out.txt", "project"]


def test_the_command(project):
    project.commit({"a.txt": "one\n"})
    assert project.cf_json("edit", "one", "two", "a.txt")["applied"]
    patches = json.dumps([{"path": "a.txt", "anchor": anchor(1, "two"), "text": "three"}])
    assert "+three" in project.cf("edit", "--patches", "-", stdin=patches).stdout
    assert (project.root / "a.txt").read_text() == "three\n"


def test_a_definition_put_beside_another_is_spaced_as_its_neighbours_are(project):
    project.commit({"a.py": f"{CART}\n\ndef last():\n    pass\n", "b.py": "A = 1\nB = 2\n"})
    patches = [
        {"path": "a.py", "symbol": "pay", "action": "after", "text": "def tip(self):\n    pass"},
        {"path": "a.py", "symbol": "last", "action": "before", "text": "def early():\n    pass\n"},
        {"path": "a.py", "symbol": "last", "action": "after", "text": "\nown_gap = 1"},
        {"path": "b.py", "symbol": "B", "action": "after", "text": "C = 3"},
    ]
    project.ask("smart_edit", patches=patches)
    assert (project.root / "a.py").read_text() == (
        CART.replace("1\n", "1\n\n    def tip(self):\n        pass\n")
        + "\n\ndef early():\n    pass\n\n\ndef last():\n    pass\n\nown_gap = 1\n"
    )
    assert (project.root / "b.py").read_text() == "A = 1\nB = 2\nC = 3\n"


def test_patches_by_old_text_make_several_small_changes_in_one_call(project):
    project.commit({"a.py": CART.replace("\n", "\r\n"), "b.txt": "aaa b\n"})
    patches = [
        {"path": "a.py", "old": "pay(self):\n        return 1", "text": "pay(self):\n        return 3"},
        {"path": "a.py", "old": "close(self", "action": "after", "text": ", now"},
        {"path": "b.txt", "old": "b", "action": "before", "text": "+"},
    ]
    project.ask("smart_edit", patches=patches)
    expected = CART.replace("1", "3").replace("close(self", "close(self, now").replace("\n", "\r\n")
    assert (project.root / "a.py").read_bytes() == expected.encode()
    assert (project.root / "b.txt").read_text() == "aaa +b\n"

    def refusal(path, old, **more):
        return refused(project, patches=[{"path": path, "old": old, "text": "x"} | more])

    assert "at line 4 and again at line 7" in refusal("a.py", "return")
    assert "again at line 1" in refusal("b.txt", "aa")
    assert "other white space" in refusal("a.py", "return  3")
    assert "cannot be empty" in refusal("a.py", "")
    assert "one of old" in refusal("a.py", "Cart", symbol="Cart")


def test_an_applied_edit_shows_less_around_it_than_a_preview(project):
    project.commit({"a.txt": "".join(f"{n}\n" for n in range(1, 10))})
    wanted = {"pattern": "5", "replacement": "five", "files": ["a.txt"]}
    assert "@@\n 2\n 3\n 4\n-5\n" in project.ask("smart_edit", dryRun=True, **wanted).text
    assert "@@\n 4\n-5\n+five\n 6\n```" in project.ask("smart_edit", **wanted).text


@pytest.mark.parametrize(
    ("folder", "glob", "wanted"),
    [
        (".", "*.md", ["[x]/c.md", "a.md", "sub/b.md", "sub/deep/d.md"]),
        (".", "./*.md", ["a.md"]),
        (".", "ROOT/*.md", ["a.md"]),
        (".", "sub/*.md", ["sub/b.md"]),
        ("sub", "*.md", ["sub/b.md", "sub/deep/d.md"]),
        ("sub", "./*.md", ["sub/b.md"]),
        ("sub", "../*.md", ["a.md"]),
        ("sub", "sub/deep/*.md", ["sub/deep/d.md"]),
        (".", "sub/**/*.{md,txt}", ["sub/b.md", "sub/deep/d.md"]),
        (".", "{a.md,sub/deep}", ["a.md", "sub/deep/d.md"]),
        ("[x]", "*.md", ["[x]/c.md"]),
    ],
)
def test_a_glob_reaches_no_further_than_it_says(project, folder, glob, wanted):
    project.commit(dict.fromkeys(["a.md", "sub/b.md", "[x]/c.md", "sub/deep/d.md"], "one\n"))
    files = [glob.replace("ROOT", str(project.root))]
    done = Project(project.root / folder).ask("smart_edit", pattern="one", replacement="two", files=files)
    assert [file["path"] for file in done.data["files"]] == wanted


def test_a_glob_of_many_stars_finishes(project):
    near, fitting = "a" * 60 + ".md", "a" * 60 + "b.md"
    project.commit(dict.fromkeys([near, fitting], "one\n"))
    done = project.ask("smart_edit", pattern="one", replacement="two", files=["*a" * 20 + "*b.md"])
    assert [file["path"] for file in done.data["files"]] == [fitting]
