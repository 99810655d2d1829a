import json

from cadre.features.shell import policy
from cadre.features.shell.testing.commands import Command, commands_for
from support import needs


def package(script, **dependencies):
    return json.dumps({"scripts": {"test": script}, "devDependencies": dependencies})


CASE = "import unittest\nclass T(unittest.TestCase): pass\n"
# A test file, the files that tell how to run it, and the command with its folder.
PROJECTS = [
    ("unit/test_a.py", {"unit/test_a.py": CASE}, "", "python -m unittest unit/test_a.py"),
    ("site/app/tests.py", {"site/manage.py": ""}, "site", "python manage.py test app.tests"),
    (
        "py/-k_test.py",
        {"py/pytest.ini": "[pytest]"},
        "py",
        "python -m pytest --continue-on-collection-errors ./-k_test.py",
    ),
    ("vi/a b.test.ts", {"vi/package.json": package("vitest")}, "vi", "CI=1 npm test -- 'a b.test.ts'"),
    (
        "je/a.test.js",
        {"je/package.json": package("tsc && jest", jest="1")},
        "je",
        "jest --runTestsByPath a.test.js",
    ),
    (
        "mo/test/a.js",
        {"mo/package.json": package("mocha --require env.js test/ 'x/*.js'"), "mo/env.js": ""},
        "mo",
        "mocha --require env.js test/a.js",
    ),
    ("no/a.test.js", {"no/package.json": package("node --test")}, "no", "node --test a.test.js"),
    ("go/x/a_test.go", {"go/go.mod": "module m"}, "go", "go test ./x"),
    ("rs/tests/cli.rs", {"rs/Cargo.toml": ""}, "rs", "cargo test --no-fail-fast --test cli"),
    (
        "mv/core/src/test/java/ATest.java",
        {"mv/pom.xml": "", "mv/core/pom.xml": ""},
        "mv",
        "mvn test -pl ./core -am -Dsurefire.failIfNoSpecifiedTests=false -Dtest=ATest",
    ),
    (
        "gr/app/src/test/kotlin/ATest.kt",
        {"gr/gradlew": "", "gr/app/build.gradle.kts": ""},
        "gr",
        "./gradlew :app:test --tests ATest",
    ),
    ("rb/spec/a_spec.rb", {"rb/Gemfile": ""}, "rb", "bundle exec rspec spec/a_spec.rb"),
    ("c/tests/a.c", {"c/Makefile": "check:\n"}, "c", "make check"),
]


def test_each_project_gets_its_own_runner_and_the_policy_allows_it(project):
    for test, files, _, _ in PROJECTS:
        project.write({test: "\n"} | files)
    project.commit({"tests/a.sh": "true\n"})
    with project.workspace() as workspace:
        commands, strays = commands_for(workspace, [*(row[0] for row in PROJECTS), "tests/a.sh"])
    assert strays == ["tests/a.sh"]
    found = [(folder, line.replace("python3 ", "python ")) for folder, line, *_ in commands]
    assert found == [row[2:] for row in PROJECTS]
    for folder, line, *_ in commands:
        policy.plan(line, project.root / folder, project.root)


def test_one_runner_passing_does_not_hide_another_failing(project):
    needs("node")
    project.commit(
        {
            "a/test_good.py": CASE.replace("pass", "\n  def test_it(self): pass"),
            "b/bad.test.js": "require('node:test')('adds up', () => require('assert').equal(1, 2))\n",
        }
    )
    outcome = project.ask("smart_test", action="run", files=["a", "b"])
    assert [run["exit_code"] for run in outcome.data["runs"]] == [0, 1]
    assert outcome.exit_code == 1
    assert "adds up" in outcome.text


def test_a_command_knows_the_files_that_run_along(project):
    suite = ["a/one_test.go", "a/two_test.go", "a/b/far_test.go", "py/test_one.py", "py/test_two.py"]
    project.commit({"go.mod": "module m\n"} | dict.fromkeys(suite, "\n"))
    with project.workspace() as workspace:
        commands, _ = commands_for(workspace, ["a/one_test.go", "py/test_one.py"], suite)
    assert [sorted(command.tests) for command in commands] == [suite[:2], ["py/test_one.py"]]


def test_a_long_command_is_cut_between_words_and_says_how_many_are_left():
    command = Command("web", "vitest run 'a b.ts' second.ts third.ts", frozenset())
    assert command.shown(100) == "`vitest run 'a b.ts' second.ts third.ts` in web"
    assert command.shown(32) == "`vitest run 'a b.ts' second.ts` [+1 argument] in web"
