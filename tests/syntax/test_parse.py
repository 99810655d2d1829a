import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cadre.base.model import Kind, Parsed
from cadre.syntax import grammar
from cadre.syntax.errors import syntax_errors
from cadre.syntax.languages import is_code, is_prose, language_of
from cadre.syntax.parse import parse
from cadre.syntax.shape import shapes

FIXTURES = sorted(
    path for path in (Path(__file__).parent / "fixtures").glob("*.*") if path.suffix != ".outline"
)


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("a/B.PY", "", "python"),
        ("bin/tool", "#!/usr/bin/env -S python3.11 -u\n", "python"),
        ("bin/tool", "#!/bin/bash\n", "shell"),
        ("bin/tool", "#!/usr/bin/perl\n", ""),
        ("a.h", "struct a { int class; };\n", "c"),
        ("a.h", "namespace a {\n}\n", "cpp"),
        ("docs/a.txt", "Title\n=====\n\nText.\n", "rst"),
        ("requirements.txt", "flask==3\n", ""),
        ("Dockerfile.dev", "", "dockerfile"),
        ("Gemfile", "", "ruby"),
        ("py", "", ""),
    ],
)
def test_language_of(path, text, language):
    assert language_of(path, text) == language


def test_code_and_prose():
    languages = ["go", "shell", "yaml", "markdown", "rst", ""]
    assert list(filter(is_code, languages)) == ["go", "shell"]
    assert list(filter(is_prose, languages)) == ["markdown", "rst"]


def test_naming_a_language_or_resolving_an_import_loads_no_grammar():
    modules = "cadre.syntax.languages, cadre.syntax.imports.resolver"
    code = f"import sys, {modules}; print('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("docs/adr/0001-sqlite.md", "# 1. Use SQLite\n", Kind.ADR),
        ("ADR-7.rst", "Use SQLite\n==========\n", Kind.ADR),
        ("a.md", "# Use SQLite\n## Status\n## Context\n## Decision\n", Kind.ADR),
        ("a.md", "# Use SQLite\n## Context and Problem Statement\n## Decision Outcome\n", Kind.ADR),
        ("docs/adr/README.md", "# Decisions\n", Kind.HEADING),
        ("docs/adr/template.md", "# Title\n## Status\n## Context\n## Decision\n", Kind.HEADING),
        ("a.md", "# Contexts\n## Context\n", Kind.HEADING),
    ],
)
def test_only_the_title_of_a_decision_record_is_an_adr(path, text, kind):
    title, *rest = parse(path, text).definitions
    assert title.kind is kind
    assert all(heading.kind is Kind.HEADING for heading in rest)


def test_methods_of_an_assigned_object_belong_to_its_owner():
    text = "Cart.prototype = { add: function () {} }\nmodule.exports = { open() {}, close: () => 1 }\n"
    found = [(method.qualified, method.exported) for method in parse("a.js", text).definitions]
    assert found == [("Cart.add", True), ("open", True), ("close", True)]


def test_long_texts_are_cut_visibly():
    (found,) = parse("a.py", f'def f({"a, " * 900}):\n    """{"word " * 900}"""\n').definitions
    assert found.signature.endswith("…") and len(found.signature) <= 300
    assert found.comment.endswith("…") and len(found.comment) <= 600


def test_only_line_feeds_end_lines():
    (found,) = parse("a.py", "'請求\u2028\x85'\n\f\ndef 発行(): pass\n").definitions
    assert (found.name, found.line, found.signature) == ("発行", 3, "def 発行()")


def test_a_large_data_file_keeps_its_outer_keys():
    text = "".join(f"k{outer}:\n" + "".join(f"  i{n}: 1\n" for n in range(50)) for outer in range(20))
    keys = parse("a.yaml", text).definitions
    assert len(keys) == 300
    assert [key.name for key in keys if not key.parent] == [f"k{outer}" for outer in range(20)]


def test_definitions_around_a_syntax_error_are_found():
    text = "def a():\n    pass\n\ndef b():\n    x = 1 +* 2\n\ndef c():\n    pass\n"
    assert [found.name for found in parse("a.py", text).definitions] == ["a", "b", "c"]
    assert syntax_errors("a.py", text) == (5,)
    assert syntax_errors("a.java", "class A {\n  int a = 1\n}\n") == (2,)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "".join(f"{' ' * depth}if a:\n" for depth in range(600))),
        ("a.yaml", "".join(f"{' ' * depth}a:\n" for depth in range(300))),
        ("a.yaml", "- " * 300 + "a\n"),
    ],
    ids=["python", "yaml mappings", "yaml lists"],
)
def test_nesting_that_would_crash_a_grammar_is_plain_text(path, text):
    assert parse(path, text) == Parsed("")
    assert syntax_errors(path, text) == ()


def test_deep_nesting_does_not_recurse():
    text = "function f() {" * 3000 + "}" * 3000
    assert parse("a.js", text).definitions[0].name == "f"
    assert shapes("a.js", text, [(1, 1)]) != shapes("a.js", text[14:-1], [(1, 1)])


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_damaged_source_gives_ordered_ranges_within_the_file(path, data):
    pieces = re.findall(r"\w+|\W", path.read_text("utf-8"))
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(pieces)))
        inserted = data.draw(
            st.text("a1 é請😀\\#/*<>.,:;=@$\t\r", max_size=3) | st.sampled_from([*"\"'`{}()\n\0\ud800"])
        )
        pieces[start : start + data.draw(st.integers(0, 20))] = [inserted]
    text = "".join(pieces)
    last = text.count("\n") + 1

    parsed = parse(path.name, text)
    for found in parsed.definitions:
        assert 1 <= found.start <= found.line <= found.end <= last
        assert found.name and "\n" not in found.name + found.signature
    assert all(1 <= found.line <= found.end <= last for found in parsed.imports)
    bounds = [line for lines in parsed.comments for line in lines]
    assert bounds == sorted(bounds) and all(1 <= line <= last for line in bounds)
    assert all(1 <= line <= last for line in syntax_errors(path.name, text))
    assert len(shapes(path.name, text, [(1, last), (last + 1, last + 2)])) == 2


@pytest.mark.parametrize(
    ("path", "statement", "module"),
    [
        ("a.ts", "export { NAMES } from './icons'\n", "./icons"),
        ("a.ts", "import { NAMES } from './icons'\n", "./icons"),
        ("a.py", "from icons import (NAMES)\n", "icons"),
        ("a.php", "<?php\nuse Icons\\{NAMES};\n", "Icons"),
    ],
)
def test_a_very_long_list_of_imported_names_is_read_whole(path, statement, module):
    names = tuple(f"Icon{number}" for number in range(3000))
    (found,) = parse(path, statement.replace("NAMES", ", ".join(names))).imports
    assert (found.module, found.names) == (module, names)


def test_a_list_of_exports_without_a_source_imports_nothing():
    assert parse("a.ts", "const a = 1\nexport { a, a as b }\n").imports == ()


SPLIT = """\
int open_file(int mode) {
#ifdef WINDOWS
  if (mode & BINARY) {
#else
  if (mode & RAW) {
#endif
    return 1;
  }
  return 0;
}
#if FAST
int read_file(void) { return 1; }
#else
int read_slowly(void) { return 2; }
#endif
"""


@pytest.mark.parametrize("path", ["a.c", "a.cpp"])
def test_a_conditional_that_splits_a_statement_hides_no_definition_and_no_change(path):
    found = [(each.name, each.line, each.end) for each in parse(path, SPLIT).definitions]
    assert found == [("open_file", 1, 10), ("read_file", 12, 12), ("read_slowly", 14, 14)]
    assert shapes(path, SPLIT, [(1, 10)]) != shapes(path, SPLIT.replace("RAW", "TEXT"), [(1, 10)])


def test_a_conditional_in_csharp_may_choose_a_signature():
    text = "class A {\n#if NEW\n  void F(Span s)\n#else\n  void F(string s)\n#endif\n  {\n  }\n  void G() {}\n}\n"
    assert [(each.qualified, each.end) for each in parse("a.cs", text).definitions] == [
        ("A", 10),
        ("A.F", 8),
        ("A.G", 9),
    ]


def test_an_attribute_of_jsx_may_be_a_keyword():
    text = 'function A() {\n  return <label class="a" for={id}>Don\'t</label>;\n}\n\nfunction B() {}\n'
    assert syntax_errors("a.jsx", text) == ()
    assert [(each.name, each.end) for each in parse("a.jsx", text).definitions] == [("A", 3), ("B", 5)]


def test_kotlin_that_the_grammar_misreads():
    text = (
        "@Target(TYPE) annotation class Tag\n\nclass Reader {\n  class Options\n  private constructor(\n"
        "    val names: List<String>,\n  ) {\n    fun size() = 1\n  }\n\n  constructor(path: String) {}\n\n"
        "  companion object Factory {\n    fun open() = 1\n  }\n}\n"
    )
    tag, *rest = parse("a.kt", text).definitions
    assert (tag.signature, tag.decorators) == ("annotation class Tag", ("@Target(TYPE)",))
    names = ["", ".Options", ".Options.size", ".constructor", ".Factory", ".Factory.open"]
    assert [each.qualified for each in rest] == [f"Reader{name}" for name in names]
    twice = "@A @B(C) annotation class X\n\n@X\nclass Y {\n  fun f() {}\n}\n"
    assert [each.qualified for each in parse("a.kt", twice).definitions] == ["X", "Y", "Y.f"]


def test_no_query_uses_a_predicate_that_the_bindings_ignore():
    """In py-tree-sitter, `#not-any-of?` holds for every node."""
    queries = list((Path(grammar.__file__).parent / "queries").glob("*.scm"))
    assert queries
    assert [query.name for query in queries if "#not-any-of?" in query.read_text("utf-8")] == []
