"""The command with which a project runs some of its test files."""

import os
import re
import shlex
import subprocess
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache, partial
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from cadre.base.errors import CadreError
from cadre.base.programs import find_program
from cadre.base.text import paths
from cadre.base.text.quoting import counted
from cadre.features.shell import policy
from cadre.features.shell.testing import reports
from cadre.features.shell.testing.cargo_lines import CARGO
from cadre.features.shell.testing.go_events import GO
from cadre.features.shell.testing.reports import Witness
from cadre.syntax.languages import family
from cadre.syntax.manifests import read_manifest
from cadre.workspace.workspace import Workspace

_MOST_ARGUMENTS = 200
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "pytest.ini", "tox.ini", "manage.py")
_SCRIPT_RUNNERS = ("vitest", "jest", "mocha", "ava", "tap")
_LAST_NODE_WITHOUT_GLOBS = 20
_PYTHON_REQUIREMENTS = re.compile(
    r"(?:[\w.-]*requirements[\w.-]*(?:/[\w.-]+)?\.(?:txt|in)|Pipfile|environment\.ya?ml)"
)
_PYTEST = re.compile(r"^[^#\n]*(?<![\w-])pytest(?!\w)", re.MULTILINE)
_PYTEST_FOR_DJANGO = re.compile(r"^[^#\n]*(?:pytest[-_]django|\[(?:tool[.:])?pytest\b)", re.MULTILINE)
_WATCHING = r"--watch(?:All)?(?:=true)?|-w|watch|dev|--ui"
_RUN_ONCE = {True: ("--run",), False: ("--watch=false", "--watchAll=false")}
_ANDROID = re.compile(r"com\.android\.|plugins\.android|^\s*android\s*\{", re.MULTILINE)
_GRADLE = ("build.gradle", "build.gradle.kts")


class Runner(NamedTuple):
    folder: str
    words: tuple[str, ...]
    select: Callable[[list[str]], list[str]]
    """The arguments that pick test files, given their paths from `folder`."""
    witness: Witness | None = None
    """None for a runner that does not say which files it ran."""
    needs_own_run: Callable[[str, Collection[str]], bool] = lambda test, all_tests: False
    """Whether a file must not share a run with the others."""


class Command(NamedTuple):
    folder: str
    line: str
    tests: frozenset[str]
    """The files that it runs, which can be more than were asked for: Go runs whole packages."""
    asked: frozenset[str] = frozenset()
    witness: Witness | None = None
    witness_at: int = 0
    """How many words of `line` go before the witness's arguments."""

    def shown(self, room: int) -> str:
        """Its first three words, and as many more as fit `room` characters."""
        words = [paths.shown(shlex.quote(word)) for word in shlex.split(self.line)]
        kept = max(3, sum(end <= room for end in accumulate(len(word) + 1 for word in words)))
        rest = f" [+{counted(len(words) - kept, 'argument')}]" if len(words) > kept else ""
        return f"`{' '.join(words[:kept])}`{rest}" + (
            f" in {paths.shown(self.folder)}" if self.folder else ""
        )


def _files(tests: list[str]) -> list[str]:
    """A file's name must not pass for an option."""
    return [paths.to_os(test if re.match(r"\w", test) else f"./{test}") for test in tests]


def _node_files(tests: list[str]) -> list[str]:
    """From version 21, node reads its arguments as globs."""
    if not any(re.search(r"[][*?(){}]", test) for test in tests):
        return _files(tests)
    version = subprocess.run(
        [find_program("node", os.get_exec_path()) or "node", "--version"],
        capture_output=True,
        text=True,
        check=False,
    ).stdout
    is_literal = int(version.lstrip("v").partition(".")[0] or 0) <= _LAST_NODE_WITHOUT_GLOBS
    return [file if is_literal else re.sub(r"[*?[({]", r"[\g<0>]", file) for file in _files(tests)]


def _modules(tests: list[str]) -> list[str]:
    return [re.sub(r"^\W+", "", test.removesuffix(".py").replace("/", ".")) for test in tests]


def _classes(tests: list[str]) -> list[str]:
    return list(dict.fromkeys(re.sub(r"^\W+", "", PurePosixPath(test).stem) for test in tests))


def _go_packages(tests: list[str]) -> list[str]:
    return sorted({f"./{test.rpartition('/')[0]}".rstrip("/") for test in tests})


def _cargo_targets(tests: list[str]) -> list[str]:
    """Only a file right in `tests/` can be a target by itself; any other takes the whole crate."""
    names = [re.fullmatch(r"tests/(\w[\w-]*)\.rs", test) for test in tests]
    return [word for name in names if name for word in ("--test", name[1])] if all(names) else []


def _everything(tests: list[str]) -> list[str]:
    return []


def _inside(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _shares_its_ava_prefix(test: str, all_tests: Collection[str]) -> bool:
    """ava's report could not tell such files apart: `a.js` from `a.test.js`, or from the files in `a/`."""
    own = reports.ava_prefix(test)
    return any(other != test and reports.ava_prefix(other)[: len(own)] == own for other in all_tests)


def _script_runner(home: str, words: tuple[str, ...], program: str) -> Runner:
    if program in ("jest", "react-scripts test"):
        # Or Jest reads each path as a regular expression.
        return Runner(home, (*words, "--runTestsByPath"), _files, reports.JEST)
    witness = {"vitest": reports.VITEST, "node": reports.NODE, "mocha": reports.MOCHA}.get(program)
    if program == "ava":
        return Runner(home, words, _files, reports.AVA, _shares_its_ava_prefix)
    return Runner(home, words, _node_files if program == "node" else _files, witness)


class _Project:
    def __init__(self, workspace: Workspace, has_source_changed: bool) -> None:
        self._has_source_changed = has_source_changed
        self._workspace = workspace
        self._known = workspace.view.files
        self._python_settings = cache(self._read_python_settings)
        self._installed = cache(self._find_program)

    def _homes(self, path: str, manifests: Iterable[str]) -> list[str]:
        """The folders above a file that hold one of the manifests, nearest first."""
        folders = ("/".join(parent.parts) for parent in PurePosixPath(path).parents)
        return [
            folder for folder in folders if any(_inside(folder, name) in self._known for name in manifests)
        ]

    def _text(self, folder: str, name: str) -> str:
        path = _inside(folder, name)
        return self._workspace.source(path).text if path in self._known and not self._known[path].skip else ""

    def _find_program(self, command: str, folder: str) -> Path | None:
        root = self._workspace.repo.root
        program = Path(policy.plan(command, root / paths.to_os(folder), root).program[0])
        return program if program.exists() else None

    def runner(self, test: str) -> Runner | None:
        with suppress(CadreError):
            return self._runner(test)
        return None

    def _runner(self, test: str) -> Runner | None:
        finders: dict[str, Callable[[str], Runner | None]] = {
            "python": self._python,
            "typescript": self._ecmascript,
            "go": lambda _: self._simple(test, "go.mod", ("go", "test"), _go_packages, GO),
            "rust": self._cargo,
            "java": self._jvm,
            "ruby": self._ruby,
            "php": self._php,
            "swift": lambda _: self._simple(test, "Package.swift", ("swift", "test"), _everything),
            "csharp": lambda _: Runner("", ("dotnet", "test"), _everything),
        }
        finder = finders.get(family(self._known[test].language))
        return (finder and finder(test)) or self._make(test)

    def _simple(
        self,
        test: str,
        manifest: str,
        words: tuple[str, ...],
        select: Callable[[list[str]], list[str]],
        witness: Witness | None = None,
    ) -> Runner | None:
        return next((Runner(home, words, select, witness) for home in self._homes(test, [manifest])), None)

    def _php(self, test: str) -> Runner | None:
        """Before 10.4, PHPUnit takes one path and drops the others in silence."""
        homes = self._homes(test, ["composer.json", "phpunit.xml", "phpunit.xml.dist"])
        return next(
            (
                Runner(home, ("phpunit",), _files, reports.PHPUNIT, lambda test, all_tests: True)
                for home in homes
            ),
            None,
        )

    def _make(self, test: str) -> Runner | None:
        for home in self._homes(test, ["Makefile"]):
            if target := re.search(r"^(test|check):", self._text(home, "Makefile"), re.MULTILINE):
                return Runner(home, ("make", target[1]), _everything)
        return None

    def _python(self, test: str) -> Runner:
        homes = self._homes(test, _PYTHON_MANIFESTS) or [""]
        home = homes[0]
        python = self._installed("python -V", home)
        start: tuple[str, ...] = ("python" if python else "python3",)
        if _inside(home, "poetry.lock") in self._known and not (
            python and python.is_relative_to(self._workspace.repo.root)
        ):
            start = ("poetry", "run", "python")
        if found := self._without_pytest(test, homes, start):
            return found
        pytest = self._installed("pytest", home)
        elsewhere = pytest and len(start) == 1 and not (python and python.parent == pytest.parent)
        # With -m the project's own folder is on the path, as many small projects need.
        words = ("pytest",) if elsewhere else (*start, "-m", "pytest")
        # Or else one file that cannot load keeps all the others from running.
        return Runner(home, (*words, "--continue-on-collection-errors"), _files, reports.PYTEST)

    def _without_pytest(self, test: str, homes: list[str], python: tuple[str, ...]) -> Runner | None:
        """Django's or unittest's runner, where nothing says that the project uses pytest."""
        home, imported = (
            homes[0],
            {each.module.partition(".")[0] for each in self._workspace.view.imports(test)},
        )
        if "pytest" in imported or self._homes(test, ["conftest.py", "pytest.ini"]):
            return None
        declared = "\n".join(map(self._python_settings, dict.fromkeys((*homes, ""))))
        scripts = self._homes(test, ["runtests.py"])
        if _inside(home, "manage.py") in self._known and not _PYTEST_FOR_DJANGO.search(declared):
            return Runner(home, (*python, "manage.py", "test"), _modules, reports.UNITTEST)
        if (
            scripts
            and "django" in self._text(scripts[0], "runtests.py")
            and not _PYTEST_FOR_DJANGO.search(declared)
        ):
            return Runner(scripts[0], (*python, "runtests.py"), _modules, reports.UNITTEST)
        if _PYTEST.search(declared) or reports.has_plain_tests(self._workspace, test):
            return None
        if scripts:
            return Runner(scripts[0], (*python, "runtests.py"), _modules)
        if "unittest" in imported and "TestCase" in self._workspace.source(test).text:
            return Runner(home, (*python, "-m", "unittest"), _files, reports.UNITTEST)
        return None

    def _read_python_settings(self, folder: str) -> str:
        start = _inside(folder, "")
        below = (path.removeprefix(start) for path in self._known if path.startswith(start))
        names = (*_PYTHON_MANIFESTS, *filter(_PYTHON_REQUIREMENTS.fullmatch, below))
        return "\n".join(self._text(folder, name) for name in names)

    def _package(self, folder: str) -> dict[str, dict[str, Any]]:
        fields = read_manifest("package.json", self._text(folder, "package.json")).items()
        return {name: value for name, value in fields if isinstance(value, dict)}

    def _ecmascript(self, test: str) -> Runner | None:
        homes = self._homes(test, ["package.json"])
        for home in homes:
            package = self._package(home)
            script = str(package.get("scripts", {}).get("test", ""))
            if found := self._from_script(home, script):
                return found
            installed = package.get("dependencies", {}) | package.get("devDependencies", {})
            if name := next((name for name in _SCRIPT_RUNNERS if name in installed), None):
                return _script_runner(home, (name, "run") if name == "vitest" else (name,), name)
        if "node:test" in self._workspace.source(test).text:
            return Runner(homes[0] if homes else "", ("node", "--test"), _node_files, reports.NODE)
        scripted = (home for home in homes if "test" in self._package(home).get("scripts", {}))
        return next((Runner(home, ("npm", "test"), _everything) for home in scripted), None) or (
            self._simple(test, "deno.json", ("deno", "test"), _files)
        )

    def _from_script(self, home: str, script: str) -> Runner | None:
        """The test script, with its options but without its own choice of files."""
        if (named := re.search(r"\b(jest|vitest|react-scripts test)\b", script)) and not re.search(
            r"[;&|]", script
        ):
            once = _RUN_ONCE[named[1] == "vitest"] if re.search(rf"\s(?:{_WATCHING})(?!\S)", script) else ()
            return _script_runner(home, ("CI=1", "npm", "test", "--", *once), named[1])
        found = re.search(
            r"(?:^|\s)(mocha|ava|tap|bun test|(?:node|tsx)(?=[^;&|]* --test\b))(?: ([^;&|]*))?", script
        )
        if not found:
            return None
        root = self._workspace.repo.root / paths.to_os(home)
        words = [word.strip("\"'") for word in (found[2] or "").split() if word != "--test"]
        options = [
            word
            for before, word in zip(["", *words], words, strict=False)
            if "*" not in word
            and (before in ("-r", "--require", "--import", "--config") or not (root / word).exists())
        ]
        start = {"node": "node --test", "tsx": "node --test --import tsx"}.get(found[1], found[1])
        options = [word for word in options if not re.fullmatch(rf"--test-reporter.*|{_WATCHING}", word)]
        return _script_runner(home, (*start.split(), *options), start.split()[0])

    def _cargo(self, test: str) -> Runner | None:
        runner = self._simple(test, "Cargo.toml", ("cargo", "test", "--no-fail-fast"), _cargo_targets, CARGO)
        # Choosing targets would leave out the doc tests, which a change to the source can break.
        takes_all = runner and (
            self._has_source_changed or "autotests" in self._text(runner.folder, "Cargo.toml")
        )
        return runner._replace(select=_everything) if runner and takes_all else runner

    def _maven_classes(self, folder: str, tests: list[str]) -> list[str]:
        """Before version 3, Surefire leaves out the nested tests of a class that is chosen by name."""
        with_nested = _classes([test for test in tests if "@Nested" in self._text(folder, test)])
        return ["-Dtest=" + ",".join((*_classes(tests), *(f"{name}$*" for name in with_nested)))]

    def _jvm(self, test: str) -> Runner | None:
        if poms := self._homes(test, ["pom.xml"]):
            module, top = poms[0], poms[-1]
            program = "./mvnw" if _inside(top, "mvnw") in self._known else "mvn"
            part = ("-pl", "./" + module.removeprefix(top).lstrip("/"), "-am") if module != top else ()
            words = (program, "test", *part, "-Dsurefire.failIfNoSpecifiedTests=false")
            return Runner(top, words, partial(self._maven_classes, top), reports.MAVEN)
        if builds := self._homes(test, _GRADLE):
            top = (self._homes(test, ["gradlew", "settings.gradle", "settings.gradle.kts"]) or builds)[-1]
            program = "./gradlew" if _inside(top, "gradlew") in self._known else "gradle"
            task = ":".join(["", *PurePosixPath(builds[0]).parts[len(PurePosixPath(top).parts) :], "test"])
            build = "".join(self._text(builds[0], name) for name in _GRADLE)
            if _ANDROID.search(build):
                # There `test` only gathers a task for each variant, and takes no filter.
                if "/androidTest/" in test:
                    return None
                if "productFlavors" in build:
                    return Runner(top, (program, task), _everything)
                task += "DebugUnitTest"
            return Runner(
                top, (program, task), lambda tests: [w for c in _classes(tests) for w in ("--tests", c)]
            )
        return None

    def _ruby(self, test: str) -> Runner | None:
        if test.endswith("_spec.rb"):
            bundled = self._simple(test, "Gemfile", ("bundle", "exec", "rspec"), _files, reports.RSPEC)
            return bundled or Runner("", ("rspec",), _files, reports.RSPEC)
        rails = self._simple(test, "bin/rails", ("bin/rails", "test"), _files, reports.MINITEST)
        return rails or self._simple(test, "Rakefile", ("rake", "test"), _everything, reports.MINITEST)


def _command(project: _Project, runner: Runner, tests: list[str], suite: Collection[str]) -> Command:
    def arguments(chosen: list[str]) -> list[str]:
        return runner.select([test.removeprefix(runner.folder).lstrip("/") for test in chosen])

    words = arguments(tests)
    # Command lines are short on Windows, and this many files are most of a suite anyway.
    picked = set(words) if len(words) <= _MOST_ARGUMENTS else set()
    along = [
        test
        for test in set(suite) - set(tests)
        if test.startswith(_inside(runner.folder, ""))
        and (not picked or ((own := arguments([test])) and picked.issuperset(own)))
        and (other := project.runner(test))
        and other[:2] == runner[:2]
    ]
    line = shlex.join([*runner.words, *(words if picked else ())])
    return Command(
        runner.folder, line, frozenset((*tests, *along)), frozenset(tests), runner.witness, len(runner.words)
    )


def commands_for(
    workspace: Workspace,
    tests: Collection[str],
    suite: Collection[str] = (),
    has_source_changed: bool = False,
) -> tuple[list[Command], list[str]]:
    """One command for each runner, and the test files that none is known for."""
    project = _Project(workspace, has_source_changed)
    groups: dict[tuple[str, tuple[str, ...], str], tuple[Runner, list[str]]] = {}
    unknown = []
    for test in tests:
        if runner := project.runner(test):
            groups.setdefault(
                (runner.folder, runner.words, test if runner.needs_own_run(test, tests) else ""), (runner, [])
            )[1].append(test)
        else:
            unknown.append(test)
    return [_command(project, runner, own, suite) for runner, own in groups.values()], unknown
