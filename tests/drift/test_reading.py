"""What docs and diffs seem to say, before git or a parser is asked."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadre.drift.docs.declarations import examples_names, seemingly_declared
from cadre.drift.docs.intent import exempt_lines, is_about_the_past
from cadre.drift.mentions import SYMBOL, mentions
from cadre.syntax.manifests import tasks


@pytest.mark.parametrize(
    "line",
    [
        "    async def old_name(self):",
        "old_name: int = 3",
        "export const old_name = async () => {",
        "export default function* old_name() {",
        "  old_name(a, b) {",
        "  private async old_name<T>(a: T): Promise<T> {",
        "res.old_name = function () {",
        "func (c *Context) old_name(key string) {",
        "\told_name = iota",
        "pub(crate) fn old_name<'a>(x: &'a str) {",
        "    pub old_name: Vec<u8>,",
        "  public static Map<String, List<T>> old_name(int a) throws E {",
        "static char *old_name(void)",
        "void Table::old_name(int a) {",
        "#define old_name 3",
        "  def self.old_name",
        "    fun <T> List<T>.old_name(): T {",
        "old_name() {",
    ],
)
def test_a_declaration_is_seen_in_any_language(line):
    assert "old_name" in seemingly_declared(SYMBOL, [line])


@pytest.mark.parametrize(
    "line", ["    old_name(a, b)", "    return old_name(a)", "    x = old_name()", "  a.old_name({"]
)
def test_a_call_is_no_declaration(line):
    assert "old_name" not in seemingly_declared(SYMBOL, [line])


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("a <!-- cf:ignore -->\nb", {1}),
        ("<!-- cf:ignore -->\n- a\n- b", {1, 2}),
        (".. cf:ignore\n\na\nb\n\nc", {1, 2, 3, 4}),
        ("<!-- cf:ignore -->\n```\na\n\nb\n```\n\nc", {1, 2, 3, 4, 5, 6}),
        ("- `a` was\n  renamed.\n- Call `b` to remove a user.", {1, 2}),
        (".. versionchanged:: 2\n   a\nb", {1, 2}),
        (".. a\n..\n   b\n.. note:: c\n   d\n.. _label:\ne", {1, 2, 3}),
        ("#. `a` was renamed.\n#. Call `b`.", {1}),
        ("## Changelog\n### 1.0\na\n## Use\nb", {1, 2, 3}),
        ("```\n$ run a\nout\n```\nb", {3, 4}),
    ],
)
def test_lines_that_are_meant(text, meant):
    assert exempt_lines(text) == meant


def test_files_that_are_about_the_past():
    assert is_about_the_past("docs/migrating-to-2.md", "")
    assert is_about_the_past("doc/adr/0001-x.md", "# X\n\n## Status\n\nSuperseded by 2\n")
    assert not is_about_the_past("docs/migrations.md", "Status: accepted")
    assert not is_about_the_past("docs/exporting.md", "")


@given(
    st.lists(
        st.sampled_from(["`", "```\n", "\n", "](", ")", "make ", "a.b", "/", "..", "::", "import ", "$ "])
        | st.text(max_size=2)
    )
)
def test_any_text_can_be_read(pieces):
    text = "".join(pieces)
    lines = range(1, text.count("\n") + 2)
    assert {each.line for each in mentions(text)} | exempt_lines(text) <= set(lines)
    assert all(
        name in text
        for name in (*examples_names(text), *tasks("Makefile", text), *tasks("package.json", text))
    )
