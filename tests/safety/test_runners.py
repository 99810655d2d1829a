"""No false pass and no false failure, with each real runner."""

import json
import os
import sys
from pathlib import Path

import pytest

from cadre.features.shell.testing.commands import commands_for
from support import needs, node_package

MAVEN_REPOSITORY = Path("/usr/share/maven-repo")


@pytest.fixture(autouse=True)
def our_python(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def run(project, *files):
    return project.ask("smart_test", action="run", files=list(files), timeout=45)


def verdict(outcome):
    return outcome.exit_code, outcome.data["ran"], outcome.data["not_run"]


CASE = "import unittest\n\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        {}\n"


@pytest.mark.parametrize("requirements", ["pytest==9.0\n", ""])
def test_a_failing_plain_test_beside_a_test_case(project, requirements):
    test = CASE.format("pass") + "\n\ndef test_plain():\n    assert 1 == 2\n"
    project.commit({"requirements-dev.txt": requirements, "test_a.py": test})
    assert verdict(run(project, "test_a.py")) == (1, {"test_a.py": 2}, [])


def test_unittest_counts_what_ran_whatever_the_tests_print(project, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import builtins\nbuiltins.OWN = 1\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    skipped = CASE.format("print('a\\nb', flush=True); self.skipTest('later')")
    project.commit({"test_a.py": CASE.format("print(OWN, end='')"), "test_b.py": skipped})
    assert verdict(run(project, "test_a.py")) == (0, {"test_a.py": 1}, [])
    assert verdict(run(project, "test_a.py", "test_b.py")) == (1, {"test_a.py": 1}, ["test_b.py"])


def test_django_runs_its_own_tests_though_a_linters_settings_name_pytest(project):
    manage = (
        "import os, sys\nos.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\n"
        "from django.core.management import execute_from_command_line\nexecute_from_command_line(sys.argv)\n"
    )
    test = "from django.test import SimpleTestCase\n\n\nclass T(SimpleTestCase):\n    def test_it(self):\n        {}\n"
    project.commit(
        {
            "manage.py": manage,
            "settings.py": "SECRET_KEY = 'x'\n",
            "pyproject.toml": '[tool.ruff.lint]\nselect = ["PT"]  # flake8-pytest-style\n[tool.ruff.lint.flake8-pytest-style]\n',
            "shop/__init__.py": "",
            "shop/test_a.py": test.format('"""Adds up."""'),
            "shop/test_b.py": test.format("self.skipTest('later')"),
            "shop/test_c.py": test.format("pass") + "\n\ndef test_plain():\n    assert 1 == 2\n",
        }
    )
    passing = run(project, "shop/test_a.py")
    assert verdict(passing) == (0, {"shop/test_a.py": 1}, []) and "manage.py test" in passing.text
    assert run(project, "shop").data["not_run"] == ["shop/test_b.py", "shop/test_c.py"]


def test_go_suites_helpers_and_output_without_a_line_break(project):
    needs("go")
    start = 'package x\n\nimport "testing"\n\n'
    files = {
        "x/run_test.go": start
        + 'type Suite struct{}\n\nfunc TestAll(t *testing.T) { t.Run("TestAdds", Suite{}.TestAdds) }\n',
        "x/suite_test.go": start + "func (Suite) TestAdds(t *testing.T) {}\n",
        "x/print_test.go": start + 'func TestPrints(t *testing.T) { print("no line break") }\n',
        "x/helper_test.go": start + "func helper(t *testing.T) {}\n",
    }
    project.commit(files | {"go.mod": "module m\n"})
    passing = run(project, *files)
    assert verdict(passing) == (0, dict.fromkeys(list(files)[:3], 1), []), passing.text
    assert '"Action"' not in passing.text
    others = {
        "x/idle_test.go": start
        + "type Idle struct{}\n\nfunc (Idle) TestAdds(t *testing.T) {}\n\nfunc TestIdle(t *testing.T) { _ = Idle{}; print(1); t.Skip() }\n",
        "x/tagged_test.go": "//go:build slow\n\n" + files["x/print_test.go"],
    }
    project.commit(others)
    assert run(project, "x").data["not_run"] == list(others)
    project.write({"x/print_test.go": start + 'func TestPrints(t *testing.T) { t.Fatal("wrong sum") }\n'})
    failing = run(project, "x/print_test.go")
    assert failing.exit_code == 1 and "wrong sum" in failing.text


CRATE = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[features]\nextra = []\n',
    ".gitignore": "target\nCargo.lock\n",
}
UNIT = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn works() {}\n}\n"


def test_cargo_tells_namesakes_apart_and_counts_tests_from_a_macro(project):
    needs("cargo")
    macro = "macro_rules! case {\n    ($name:ident) => {\n        #[test]\n        fn $name() {}\n    };\n}\ncase!(one);\ncase!(two);\n"
    project.commit(
        CRATE
        | {
            "src/lib.rs": 'mod cart;\n#[cfg(feature = "extra")]\nmod extra;\n#[path = "odd.rs"]\nmod even;\n',
            "tests/gated.rs": '#![cfg(feature = "extra")]\n#[test]\nfn works() {}\n',
            "tests/made.rs": macro,
        }
        | dict.fromkeys(("src/cart/mod.rs", "src/extra.rs", "src/odd.rs"), UNIT)
    )
    assert verdict(run(project, "tests/made.rs")) == (0, {"tests/made.rs": 2}, [])
    ran = {"src/cart/mod.rs": 1, "src/odd.rs": 1, "tests/made.rs": 2}
    everything = project.ask("smart_test", action="run", all=True)
    assert verdict(everything) == (1, ran, ["src/extra.rs", "tests/gated.rs"])


@pytest.mark.parametrize("tests", [{}, {"tests/add.rs": "#[test]\nfn adds() {\n    shop::add(1);\n}\n"}])
def test_a_broken_doc_test_is_no_pass(project, tests):
    needs("cargo")
    source = (
        "/// ```\n/// assert_eq!(shop::add(1), 2);\n/// ```\npub fn add(n: u32) -> u32 {{\n    n + {}\n}}\n"
    )
    project.commit(CRATE | tests | {"src/lib.rs": source.format(0)})
    project.write({"src/lib.rs": source.format(1)})
    assert verdict(run(project))[::2] == (0, [])
    project.write({"src/lib.rs": source.format(2)})
    assert run(project).exit_code == 101


def test_ava_with_skips_namesakes_and_titles_made_at_run_time(project):
    (project.root / "node_modules").symlink_to(node_package("ava").parent)
    start = "const test = require('ava');\n"
    files = {
        "test/a.test.js": start + "test('adds', (t) => t.pass());\n",
        "test/deep/made.js": start + "for (const n of [1, 2]) test(`case ${n}`, (t) => t.pass());\n",
    }
    skipped = dict.fromkeys(
        ("test/a.spec.js", "test/b.test.js"), start + "test.skip('adds', (t) => t.pass());\n"
    )
    project.commit(
        files
        | skipped
        | {"package.json": '{"scripts": {"test": "ava --watch"}}', ".gitignore": "node_modules\n"}
    )
    ran = {"test/a.test.js": 1, "test/deep/made.js": 2}
    assert verdict(run(project, *files)) == (0, ran, [])
    assert verdict(run(project, *files, *skipped)) == (1, ran, list(skipped))


def test_minitest_with_a_skipped_test_whose_name_another_file_has(project):
    needs("rake")
    test = "require 'minitest/autorun'\nclass {} < Minitest::Test\n  def test_adds\n    {}\n  end\nend\n"
    project.commit(
        {
            "Rakefile": "require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }\n",
            "test/a_test.rb": test.format("ATest", "pass"),
            "test/b_test.rb": test.format("BTest", "skip"),
            "test/c_test.rb": "require_relative 'a_test'\nclass CTest < ATest\nend\n",
            "test/d_test.rb": "require 'minitest/autorun'\ndescribe('a cart') { it('adds') { pass } }\n",
        }
    )
    ran = {f"test/{name}_test.rb": 1 for name in "acd"}
    assert verdict(run(project, *ran)) == (0, ran, [])
    assert verdict(run(project, "test")) == (1, ran, ["test/b_test.rb"])


POM = """<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>b</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target><maven.test.failure.ignore>true</maven.test.failure.ignore></properties>
<dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-engine</artifactId><version>debian</version></dependency></dependencies>
<build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
</plugins></build></project>
"""


def test_maven_with_display_names_and_with_failures_that_it_is_told_to_ignore(project):
    needs("mvn")
    if not (MAVEN_REPOSITORY / "org/apache/maven/surefire/surefire-junit-platform/2.22.3").is_dir():
        pytest.skip("Debian 12's Maven plugins are not installed, and the tests do not download")
    test = 'package shop;\nimport org.junit.jupiter.api.*;\n@DisplayName("A cart")\nclass {}Test {{ {} }}\n'
    bodies = {
        "A": '@Test @DisplayName("adds up") void adds() {}',
        "B": '@Nested @DisplayName("when empty") class Empty { @Test void adds() {} }',
        "C": "@Test @Disabled void adds() {}",
        "D": "@Test void adds() { Assertions.fail(); }",
    }
    a, b, c, d = files = {
        f"src/test/java/shop/{name}Test.java": test.format(name, body) for name, body in bodies.items()
    }
    config = f"-o\n-Dmaven.repo.local={MAVEN_REPOSITORY}\n"
    project.commit(files | {"pom.xml": POM, ".mvn/maven.config": config, ".gitignore": "target\n"})
    passing = run(project, a, b)
    assert verdict(passing) == (0, {a: 1, b: 1}, []), passing.text
    failing = run(project, c, d)
    assert verdict(failing) == (1, {d: 1}, [c]) and "exited with 0, but reports 1 failure" in failing.text


@pytest.mark.parametrize(
    "script", ["vitest --watch", "vitest watch", "jest --watchAll", "jest --watch", "mocha -w"]
)
def test_a_script_that_watches_runs_once(project, script):
    needs("npm")
    (project.root / "node_modules").symlink_to(node_package("jest").parent)
    header = "import { it } from 'vitest';\n" * ("vitest" in script)
    files = {"package.json": json.dumps({"scripts": {"test": script}}), ".gitignore": "node_modules\n"}
    project.commit(files | {"a.test.js": f"{header}it('adds', () => {{}});\n"})
    assert verdict(run(project, "a.test.js")) == (0, {"a.test.js": 1}, [])


@pytest.mark.parametrize(
    ("build", "line"),
    [
        ('plugins { id("com.android.application") }', "./gradlew :app:testDebugUnitTest --tests ATest"),
        ("android {\n productFlavors { }\n}", "./gradlew :app:test"),
    ],
)
def test_android_gets_a_task_that_takes_its_arguments(project, build, line):
    project.commit({"gradlew": "", "app/build.gradle.kts": build, (test := "app/src/test/ATest.kt"): "\n"})
    with project.workspace() as workspace:
        assert [command.line for command in commands_for(workspace, [test])[0]] == [line]


def pytest_output(project, tests, *options):
    filler = "".join(
        f"def test_{n}():\n    print('FAILED x.py::y - {n}', '_' * 9, 'z', '_' * 9)\n\n\n" for n in range(40)
    )
    project.commit({"test_a.py": f"import pytest\n\n\n{filler}{tests}"})
    return project.ask("smart_shell", command=" ".join(["python -m pytest -v -p no:cacheprovider", *options]))


@pytest.mark.parametrize("option", ["-rA", "-rP", "-s"])
def test_what_a_passing_test_prints_is_no_failure(project, option):
    heading = pytest_output(project, "", option).text.partition("\n")[0]
    assert heading.startswith("[exit 0") and "condensed" in heading and "failure" not in heading


def test_the_titles_of_passing_tests_are_not_counted_among_failures(project):
    assert "[exit 1; 1 failure;" in pytest_output(project, "def test_no():\n    assert 0\n", "-rA").text


def test_warnings_and_the_reasons_for_skips_are_kept(project):
    tests = "async def save():\n    pass\n\n\ndef test_saves():\n    save()\n\n\ndef test_later():\n    pytest.skip('needs Redis')\n"
    text = pytest_output(project, tests, "-rs").text
    assert "condensed" in text and "coroutine 'save' was never awaited" in text and "needs Redis" in text


@pytest.mark.parametrize("in_ci", ["", "true"])
@pytest.mark.parametrize("options", [[], ["--tb=short"], ["--tb=no"], ["-v"]])
def test_many_cases_with_one_cause_and_other_values_are_told_once(project, options, in_ci, monkeypatch):
    monkeypatch.setenv("CI", in_ci)  # In CI, pytest's summary repeats each message in full.
    tests = "@pytest.mark.parametrize('n', range(200))\ndef test_sum(n):\n    assert chr(65 + n % 26) * n + 'x' == str(n)\n"
    outcome = pytest_output(project, tests + "\n\ndef test_other():\n    assert 1 == 2\n", *options)
    assert "201 failures" in outcome.text and "in 199 more" in outcome.text and "test_other" in outcome.text
    assert outcome.tokens < 400


@pytest.mark.parametrize(
    ("command", "code", "suggestion"),
    [
        ("cargo build", "pub fn f(n: u32) -> u64 {\n    n\n}\n", "n.into()"),
        ("cargo build", "pub fn f() {\n    HashMap::<u8, u8>::new();\n}\n", "use std::collections::HashMap;"),
        ("cargo clippy", "pub fn f(v: &[u8]) -> bool {\n    v.len() == 0\n}\n", "v.is_empty()"),
        ("cargo clippy", "pub fn f(n: u8) -> u8 {\n    return n + 1;\n}\n", "+     n + 1"),
    ],
)
def test_a_compilers_suggested_code_is_kept(project, command, code, suggestion):
    needs("cargo")
    needs("cargo-clippy" if "clippy" in command else "rustc")
    project.commit(CRATE | {"src/lib.rs": "".join(code.replace("fn f", f"fn f{n}") for n in range(5))})
    text = project.ask("smart_shell", command=command).text
    assert "condensed" in text and suggestion in text
