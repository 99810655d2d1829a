import re
from pathlib import Path

import pytest

from cadre.syntax.languages import LANGUAGES
from cadre.syntax.parse import parse
from cadre.syntax.shape import shapes

FIXTURES = Path(__file__).parent / "fixtures"


def shape(suffix, text):
    return shapes(f"a.{suffix}", text + "\n", [(1, text.count("\n") + 1)])[0]


SAME = [
    ("py", "def f(a,b): return a+b", 'def f(\n  a,  # one\n  b,\n):\n  """Adds."""\n  return (\n a + b\n)'),
    ("py", "x = 'it\\'s', u'a' 'b', 0XFF", 'x = ("it\'s", "ab", 0xff,);'),
    ("py", "from a import b, c", "from a import (\n    b,\n    c,\n)"),
    ("py", "if a and b == c:\n  d = f'{x+1}'", 'if (a and\n    (b == c)):\n\td = f"{x + 1}"'),
    ("py", "x = a + \\\n  b", "x = a + b"),
    ("py", "class A(): pass", "class A:\n    pass"),
    ("py", "for (a, b) in c: pass", "for a, b in c:\n    pass"),
    ("py", "with a as b, c as d: pass", "with (\n    a as b,\n    c as d,\n):\n    pass"),
    ("ts", "const f = x => { if (a) return; g('a') }", 'const f = (x) => {\n if (a) return\n g("a");\n};'),
    ("ts", "type A = 'a' | 'b'", 'type A =\n  | "a"\n  | "b";'),
    ("js", "x = a && b || c * d + e", "x = (a && b) || (c * d) + e"),
    ("js", "x\n;[1].map(f)", "x;\n[1].map(f);"),
    ("tsx", "f(a && <p>one two</p>)", "f(\n a && (\n <p>\n one\n two\n </p>\n ),\n)"),
    (
        "go",
        "package a\nfunc f() { g(1, 2); h() }",
        "package a\n\n// F.\nfunc f() {\n\tg(\n1,\n2,\n)\n\th()\n}",
    ),
    (
        "rs",
        "fn f<T>() where T: A { match a { 1 => {}, _ => b } }",
        "fn f<T>()\nwhere\n T: A,\n{ match a { 1 => {} _ => b, } }",
    ),
    (
        "java",
        "class A { int f() { return (1 + 2); } }",
        "/** A. */\nclass A\n{\n int f()\n{ return 1 + 2; }\n}",
    ),
    ("kt", "fun f() { a(); b(1) }", "fun f() {\n  a()\n  b(\n1,\n)\n}"),
    ("swift", "func f() { a(); b() }", "func f() {\n  a()\n  b()\n}"),
    (
        "c",
        "#define A(x) \\\n  x + 1\nint*f(){return 0;}",
        "#define A(x) x + 1\nint *\nf()\n{\n  return (0);\n}",
    ),
    ("rb", "def f; puts 'a'; end", 'def f\n  puts("a")\nend'),
    ("php", "<?php f('a', [1]);", '<?php\nf(\n  "a",\n  [1,],\n);'),
    ("sh", "if a; then b c; fi", "if a\nthen\n  b \\\n    c\nfi"),
    ("yaml", "a:\n  b: 'c'", '# A.\na:\n    b: "c"'),
    ("json", '{"a":[1,2]}', '{\n  "a": [\n    1,\n    2\n  ]\n}'),
    ("sql", "select a,b from t", "SELECT a, -- one\n  b\nFROM t"),
    ("md", "one two\nthree", "one\ntwo  three"),
    ("txt", "one two\nthree", " one\ntwo\tthree"),
]

DIFFERENT = [
    ("py", "if a:\n  b()\n  c()", "if a:\n  b()\nc()"),
    ("py", "x = (a + b) * c", "x = a + b * c"),
    ("py", "x = a - (b - c)", "x = a - b - c"),
    ("py", "x = (a or b).c", "x = a or b.c"),
    ("py", "x = a in (b or c)", "x = a in b or c"),
    ("py", "x = (not a) == b", "x = not a == b"),
    ("py", "x = (a,)", "x = (a)"),
    ("py", "x = a,", "x = a"),
    ("py", "x[a,]", "x[a]"),
    ("py", "f((a, b))", "f(a, b)"),
    ("py", "assert (a, b)", "assert a, b"),
    ("py", "x = (a, b), c", "x = a, b, c"),
    ("py", "x = ['a', 'b']", "x = ['a' 'b']"),
    ("py", "x = 'a b'", "x = 'a  b'"),
    ("py", "x = 'a'", "x = a"),
    ("py", "x = '{a}'", "x = f'{a}'"),
    ("py", "x = r'\\n'", "x = '\\n'"),
    ("py", "x = '# a'", "x = '# b'"),
    ("py", "f()", "f"),
    ("py", "a = b\n(c)", "a = b(c)"),
    ("js", "function f() { return\n a }", "function f() { return a }"),
    ("js", "f = () => ({})", "f = () => {}"),
    ("js", "f((a, b))", "f(a, b)"),
    ("js", "for (a;;) {}", "for (;a;) {}"),
    ("js", "while (a()); b()", "while (a()) b()"),
    ("js", "x = `a ${b}`", "x = 'a ${b}'"),
    ("js", "x = /a b/", "x = /a  b/"),
    ("js", "x = (a ? b : c) ? d : e", "x = a ? b : c ? d : e"),
    ("js", "x = new (f())()", "x = new f()()"),
    ("js", "x = (a?.b).c", "x = a?.b.c"),
    ("rs", "fn f() { a }", "fn f() { a; }"),
    ("rs", "type A = (B,);", "type A = (B);"),
    ("c", "int a = 'a';", 'int a = "a";'),
    ("c", "int a = (*b).c;", "int a = *b.c;"),
    ("c", "API_EXPORT int f();", "int f();"),
    ("rb", "a b", "a\nb"),
    ("rb", "x = '#{a}'", 'x = "#{a}"'),
    ("sh", "a b", "a\nb"),
    ("sh", "a '$b'", 'a "$b"'),
    ("sh", "a $b$c", "a $b $c"),
    ("yaml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"),
    ("yaml", "a: '1'", "a: 1"),
    ("sql", "select 'a'", "select 'A'"),
    ("md", "one two", "onetwo"),
]


@pytest.mark.parametrize(("suffix", "before", "after"), SAME)
def test_reformatting_keeps_the_shape(suffix, before, after):
    assert shape(suffix, before) == shape(suffix, after)


@pytest.mark.parametrize(("suffix", "before", "after"), DIFFERENT)
def test_a_real_change_alters_the_shape(suffix, before, after):
    assert shape(suffix, before) != shape(suffix, after)


def test_a_range_does_not_depend_on_its_neighbours():
    alone = "class A:\n    def f(self):\n        return 1\n"
    among = "class B:\n  x = 1\n  def f(self):\n    return 1\n  def g(self): ...\n"
    assert shapes("a.py", alone, [(2, 3)]) == shapes("a.py", among, [(3, 4)])
    assert shapes("a.js", "x = {\nf() {}\n}", [(2, 2)]) == shapes("a.js", "x = {\nf() {},\ng: 1}", [(2, 2)])


@pytest.mark.parametrize("language", LANGUAGES)
def test_changing_any_word_of_code_alters_the_shape(language):
    (path,) = (path for path in FIXTURES.glob(f"{language}.*") if path.suffix != ".outline")
    text = path.read_text("utf-8")
    comments = {line for first, last in parse(path.name, text).comments for line in range(first, last + 1)}
    lines = text.split("\n")
    original = shapes(path.name, text, [(1, len(lines))])
    for index, line in enumerate(lines):
        word = re.search(r"\w+(?=\W*$)", line.split("  #")[0].split("  //")[0])
        if word and index + 1 not in comments:
            changed = [*lines[:index], f"{line[: word.end()]}1{line[word.end() :]}", *lines[index + 1 :]]
            assert shapes(path.name, "\n".join(changed), [(1, len(lines))]) != original, line


def test_stored_hashes_stay_valid():
    """Anchors keep these for good: a new grammar or a new rule must not move them."""
    fixtures = sorted(path for path in FIXTURES.iterdir() if path.is_file() and path.suffix != ".outline")
    actual = [f"{path.name} {shapes(path.name, path.read_text('utf-8'), [(1, 99)])[0]}" for path in fixtures]
    assert actual == (FIXTURES / "shapes.outline").read_text("utf-8").splitlines()
