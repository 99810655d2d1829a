import pytest

from cadre.features.navigate.lsp.dialects import DIALECTS

GO = {
    "go.mod": "module example.com/shop\n",
    "pay.go": "package shop\n\ntype Payer interface {\n\tPay() int\n}\n\nfunc Total() int {\n\treturn 1\n}\n",
    "cart.go": "package shop\n\ntype Cart struct{}\n\nfunc (c *Cart) Pay() int {\n\treturn Total()\n}\n",
}
JAVA = {
    "Shape.java": "interface Shape {\n  int area();\n}\n",
    "Box.java": "class Box implements Shape {\n  public int area() {\n    return 1;\n  }\n}\n",
}


@pytest.fixture(autouse=True)
def without_gopls(monkeypatch):
    monkeypatch.setitem(DIALECTS, "go", DIALECTS["go"]._replace(server="gopls-that-is-not-installed"))


def test_the_index_answers_and_says_so(project, code, places):
    project.commit(GO | JAVA)
    assert places("callers", "Total") == ["cart.go:6"]
    assert places("references", "Total") == ["cart.go:6", "pay.go:7"]
    assert places("callees", "Cart.Pay") == ["pay.go:7"]
    assert places("implementations", "Payer") == ["cart.go:3"]
    assert places("implementations", "Shape.area") == ["Box.java:2"]
    for action in ("references", "implementations", "callers", "callees", "impact"):
        assert "resolved by the index" in code(action, "Total").text


def test_a_rename_by_name_is_only_previewed(project, code, refusal, edits):
    project.commit(GO)
    assert "return Sum()" in code("rename", "Total", newName="Sum").text
    assert "needs a language server" in refusal("Total", "Sum", dryRun=False)
    assert "reserved" in refusal("Total", "func")


def test_namesakes_are_each_answered_or_named(project, code):
    project.commit(JAVA)
    assert code("references", "area").text.count("References to") == 2
    project.write({f"B{n}.java": f"class B{n} {{\n  int area() {{ return 1; }}\n}}\n" for n in range(3)})
    outcome = project.call("smart_code", action="references", symbol="area")
    assert outcome.error
    assert "B2.area (B2.java:2)" in outcome.text


def test_bad_input_names_its_cause(project):
    project.commit(GO | {"logo.png": b"\x89PNG\0\0"})
    for arguments, cause in (
        ({"action": "callers"}, "Give a symbol"),
        ({"action": "callers", "symbol": "Total", "maxResults": 0}, "1 or more"),
        ({"action": "callers", "symbol": "Total", "filePath": "../x.go"}, "outside the repository"),
        ({"action": "callers", "symbol": "Total", "filePath": "car.go"}, "cart.go"),
        ({"action": "diagnostics", "filePath": ".git/config"}, "git dir"),
        ({"action": "diagnostics", "filePath": "logo.png"}, "binary"),
        ({"action": "rename", "symbol": "Total"}, "newName"),
        ({"action": "references", "symbol": '"a(b*'}, "No symbol"),
    ):
        outcome = project.call("smart_code", **arguments)
        assert outcome.error
        assert cause in outcome.text


def test_rename_finds_the_mentions_of_a_name_too_short_to_be_indexed(project, code):
    project.commit({"a.go": "package a\n\nfunc F() {}\n", "notes.md": "Call a.F first.\n"})
    results = code("rename", "F", newName="First").data["results"]
    assert [each["path"] for each in results if each["group"] == "mention"] == ["notes.md"]


def test_rename_says_when_it_stops_looking_for_mentions(project, code, monkeypatch):
    monkeypatch.setattr("cadre.features.navigate.rename._MOST_FILES_FOR_MENTIONS", 2)
    notes = {f"{number}.md": "Call SumUp first.\n" for number in range(3)}
    project.commit({"a.go": "package a\n\nfunc SumUp() {}\n"} | notes)
    assert "[2 more files went unsearched for mentions" in code("rename", "SumUp", newName="Total").text


def test_impact_names_the_argument_that_hid_the_tests(project, code):
    project.commit({"a.py": "x = 1\n", "tests/test_a.py": "import a\n"})
    text = code("impact", filePath="a.py", includeTests=False).text
    assert "Related tests: 1 file, which includeTests=true lists" in text
    assert "raise maxResults" not in text
