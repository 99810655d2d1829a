"""Working out the commands with which a project runs chosen test files."""

import os
import posixpath
import re
import shlex
import subprocess
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, partial
from itertools import accumulate, pairwise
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
from cadre.features.shell.testing.reports import Reporter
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
_ANDROID = re.compile(r"com\.android\.|plugins\.android|^\s*android\s*\{", re.MULTILINE)
_GRADLE = ("build.gradle", "build.gradle.kts")


class Runner(NamedTuple):
    folder: str
    words: tuple[str, ...]
    select: Callable[[list[str]], list[str]]
    """Returns the arguments that select test files, given their paths from `folder`."""
    reporter: Reporter | None = None
    """None for a runner that does not say which files it ran."""
    needs_own_run: Callable[[str, Collection[str]], bool] = lambda test, all_tests: False
    """Whether a file must not share a run with the others."""


class Command(NamedTuple):
    folder: str
    line: str
    tests: frozenset[str]
    """The files that the command runs, which can be more than were asked for: Go runs whole packages."""
    asked: frozenset[str] = frozenset()
    reporter: Reporter | None = None
    reporter_position: int = 0
    """How many words of `line` go before the reporter's arguments."""

    def shown(self, room: int) -> str:
        """The command for display: its first three words, and as many more as fit in `room` characters."""
        words = [paths.shown(shlex.quote(word)) for word in shlex.split(self.line)]
        kept = max(3, sum(end <= room for end in accumulate(len(word) + 1 for word in words)))
        rest = f" [+{counted(len(words) - kept, 'argument')}]" if len(words) > kept else ""
        place = f" in {paths.shown(self.folder)}" if self.folder else ""
        return f"`{' '.join(words[:kept])}`{rest}{place}"


def _files(tests: list[str]) -> list[str]:
    """The test files as arguments, with `./` before any name that could be taken for an option."""
    return [paths.to_os(test if re.match(r"\w", test) else f"./{test}") for test in tests]


def _node_files(tests: list[str]) -> list[str]:
    """The test files as arguments for node, escaped if it is version 21 or later, which reads them as globs."""
    if not any(re.search(r"[][*?(){}]", test) for test in tests):
        return _files(tests)
    node = find_program("node", os.get_exec_path()) or "node"
    version = subprocess.run([node, "--version"], capture_output=True, text=True, check=False).stdout
    is_literal = int(version.lstrip("v").partition(".")[0] or 0) <= _LAST_NODE_WITHOUT_GLOBS
    return [file if is_literal else re.sub(r"[*?[({]", r"[\g<0>]", file) for file in _files(tests)]


def _modules(tests: list[str]) -> list[str]:
    return [re.sub(r"^\W+", "", test.removesuffix(".py").replace("/", ".")) for test in tests]


def _classes(tests: list[str]) -> list[str]:
    return list(dict.fromkeys(re.sub(r"^\W+", "", PurePosixPath(test).stem) for test in tests))


def _gradle_filters(tests: list[str]) -> list[str]:
    return [word for name in _classes(tests) for word in ("--tests", name)]


def _go_packages(tests: list[str]) -> list[str]:
    return sorted({f"./{test.rpartition('/')[0]}".rstrip("/") for test in tests})


def _cargo_targets(tests: list[str]) -> list[str]:
    """Arguments that select each file as a target. If one is not directly in `tests/`, the whole crate has to run."""
    names = [re.fullmatch(r"tests/(\w[\w-]*)\.rs", test) for test in tests]
    return [word for name in names if name for word in ("--test", name[1])] if all(names) else []


def _everything(tests: list[str]) -> list[str]:
    return []


def _shares_its_ava_prefix(test: str, all_tests: Collection[str]) -> bool:
    """Whether ava's report would confuse this file with another: `a.js` with `a.test.js`, or with those in `a/`."""
    prefix = reports.ava_prefix(test)
    return any(other != test and reports.ava_prefix(other)[: len(prefix)] == prefix for other in all_tests)


def _script_runner(folder: str, words: tuple[str, ...], program: str) -> Runner:
    if program in ("jest", "react-scripts test"):
        # Without this flag, Jest reads each path as a regular expression.
        return Runner(folder, (*words, "--runTestsByPath"), _files, reports.JEST)
    if program == "ava":
        return Runner(folder, words, _files, reports.AVA, _shares_its_ava_prefix)
    reporter = {"vitest": reports.VITEST, "node": reports.NODE, "mocha": reports.MOCHA}.get(program)
    return Runner(folder, words, _node_files if program == "node" else _files, reporter)


class _Project:
    """Finds the runner for a test file, from the manifests in the folders above the file."""

    def __init__(self, workspace: Workspace, has_source_changed: bool) -> None:
        self._has_source_changed = has_source_changed
        self._workspace = workspace
        self._indexed = workspace.view.files
        self._python_settings = cache(self._read_python_settings)
        self._installed = cache(self._find_program)

    def _folders_with(self, path: str, *manifests: str) -> list[str]:
        """The folders above a file that hold one of the manifests, nearest first."""
        folders = ("/".join(parent.parts) for parent in PurePosixPath(path).parents)
        return [
            folder
            for folder in folders
            if any(posixpath.join(folder, name) in self._indexed for name in manifests)
        ]

    def _text(self, folder: str, name: str) -> str:
        file = self._indexed.get(path := posixpath.join(folder, name))
        return self._workspace.source(path).text if file and not file.skip else ""

    def _find_program(self, command: str, folder: str) -> Path | None:
        root = self._workspace.repo.root
        program = Path(policy.plan(command, root / paths.to_os(folder), root).program[0])
        return program if program.exists() else None

    def runner(self, test: str) -> Runner | None:
        finders: dict[str, Callable[[str], Runner | None]] = {
            "python": self._python,
            "typescript": self._ecmascript,
            "go": lambda _: self._nearest(test, "go.mod", ("go", "test"), _go_packages, GO),
            "rust": self._cargo,
            "java": self._jvm,
            "ruby": self._ruby,
            "php": self._php,
            "swift": lambda _: self._nearest(test, "Package.swift", ("swift", "test"), _everything),
            "csharp": lambda _: Runner("", ("dotnet", "test"), _everything),
        }
        with suppress(CadreError):
            finder = finders.get(family(self._indexed[test].language))
            return (finder and finder(test)) or self._make(test)
        return None

    def _nearest(
        self,
        test: str,
        manifest: str,
        words: tuple[str, ...],
        select: Callable[[list[str]], list[str]],
        reporter: Reporter | None = None,
    ) -> Runner | None:
        """A runner in the nearest folder above the test that holds the manifest, if there is one."""
        folders = self._folders_with(test, manifest)
        return Runner(folders[0], words, select, reporter) if folders else None

    def _php(self, test: str) -> Runner | None:
        if folders := self._folders_with(test, "composer.json", "phpunit.xml", "phpunit.xml.dist"):
            # Each file runs alone, because PHPUnit before 10.4 takes one path and silently drops the others.
            return Runner(folders[0], ("phpunit",), _files, reports.PHPUNIT, lambda test, all_tests: True)
        return None

    def _make(self, test: str) -> Runner | None:
        for folder in self._folders_with(test, "Makefile"):
            if target := re.search(r"^(test|check):", self._text(folder, "Makefile"), re.MULTILINE):
                return Runner(folder, ("make", target[1]), _everything)
        return None

    def _python(self, test: str) -> Runner:
        folders = self._folders_with(test, *_PYTHON_MANIFESTS) or [""]
        folder = folders[0]
        python = self._installed("python -V", folder)
        is_local = python and python.is_relative_to(self._workspace.repo.root)
        uses_poetry = posixpath.join(folder, "poetry.lock") in self._indexed and not is_local
        launcher = ("poetry", "run", "python") if uses_poetry else ("python" if python else "python3",)
        if runner := self._without_pytest(test, folders, launcher):
            return runner
        pytest = self._installed("pytest", folder)
        is_elsewhere = pytest and not uses_poetry and not (python and python.parent == pytest.parent)
        # With -m, the project's folder is on the import path, as many small projects need.
        words = ("pytest",) if is_elsewhere else (*launcher, "-m", "pytest")
        # Without this flag, one file that cannot load keeps all the others from running.
        return Runner(folder, (*words, "--continue-on-collection-errors"), _files, reports.PYTEST)

    def _without_pytest(self, test: str, folders: list[str], python: tuple[str, ...]) -> Runner | None:
        """Django's or unittest's runner, where nothing says that the project uses pytest."""
        folder = folders[0]
        imported = {statement.module.partition(".")[0] for statement in self._workspace.view.imports(test)}
        if "pytest" in imported or self._folders_with(test, "conftest.py", "pytest.ini"):
            return None
        settings = "\n".join(map(self._python_settings, dict.fromkeys((*folders, ""))))
        script_folders = self._folders_with(test, "runtests.py")
        if not _PYTEST_FOR_DJANGO.search(settings):
            if posixpath.join(folder, "manage.py") in self._indexed:
                return Runner(folder, (*python, "manage.py", "test"), _modules, reports.UNITTEST)
            if script_folders and "django" in self._text(script_folders[0], "runtests.py"):
                return Runner(script_folders[0], (*python, "runtests.py"), _modules, reports.UNITTEST)
        if _PYTEST.search(settings) or reports.has_plain_tests(self._workspace, test):
            return None
        if script_folders:
            return Runner(script_folders[0], (*python, "runtests.py"), _modules)
        if "unittest" in imported and "TestCase" in self._workspace.source(test).text:
            return Runner(folder, (*python, "-m", "unittest"), _files, reports.UNITTEST)
        return None

    def _read_python_settings(self, folder: str) -> str:
        start = posixpath.join(folder, "")
        below = (path.removeprefix(start) for path in self._indexed if path.startswith(start))
        names = (*_PYTHON_MANIFESTS, *filter(_PYTHON_REQUIREMENTS.fullmatch, below))
        return "\n".join(self._text(folder, name) for name in names)

    def _package(self, folder: str) -> dict[str, dict[str, Any]]:
        fields = read_manifest("package.json", self._text(folder, "package.json")).items()
        return {name: value for name, value in fields if isinstance(value, dict)}

    def _ecmascript(self, test: str) -> Runner | None:
        folders = self._folders_with(test, "package.json")
        for folder in folders:
            package = self._package(folder)
            script = str(package.get("scripts", {}).get("test", ""))
            if runner := self._from_script(folder, script):
                return runner
            installed = package.get("dependencies", {}) | package.get("devDependencies", {})
            if name := next((name for name in _SCRIPT_RUNNERS if name in installed), None):
                return _script_runner(folder, (name, "run") if name == "vitest" else (name,), name)
        if "node:test" in self._workspace.source(test).text:
            return Runner(folders[0] if folders else "", ("node", "--test"), _node_files, reports.NODE)
        for folder in folders:
            if "test" in self._package(folder).get("scripts", {}):
                return Runner(folder, ("npm", "test"), _everything)
        return self._nearest(test, "deno.json", ("deno", "test"), _files)

    def _from_script(self, folder: str, script: str) -> Runner | None:
        """The runner in package.json's test script, with the script's options but without its choice of files."""
        named = re.search(r"\b(jest|vitest|react-scripts test)\b", script)
        if named and not re.search(r"[;&|]", script):
            no_watch = ("--run",) if named[1] == "vitest" else ("--watch=false", "--watchAll=false")
            once = no_watch if re.search(rf"\s(?:{_WATCHING})(?!\S)", script) else ()
            return _script_runner(folder, ("CI=1", "npm", "test", "--", *once), named[1])
        call = re.search(
            r"(?:^|\s)(mocha|ava|tap|bun test|(?:node|tsx)(?=[^;&|]* --test\b))(?: ([^;&|]*))?", script
        )
        if not call:
            return None
        root = self._workspace.repo.root / paths.to_os(folder)
        words = [word.strip("\"'") for word in (call[2] or "").split() if word != "--test"]
        options = [
            word
            for before, word in pairwise(["", *words])
            if "*" not in word
            and (before in ("-r", "--require", "--import", "--config") or not (root / word).exists())
        ]
        start = {"node": "node --test", "tsx": "node --test --import tsx"}.get(call[1], call[1])
        options = [word for word in options if not re.fullmatch(rf"--test-reporter.*|{_WATCHING}", word)]
        return _script_runner(folder, (*start.split(), *options), start.split()[0])

    def _cargo(self, test: str) -> Runner | None:
        runner = self._nearest(test, "Cargo.toml", ("cargo", "test", "--no-fail-fast"), _cargo_targets, CARGO)
        # Choosing targets would leave out the doc tests, which a change to the source can break.
        if runner and (self._has_source_changed or "autotests" in self._text(runner.folder, "Cargo.toml")):
            return runner._replace(select=_everything)
        return runner

    def _maven_classes(self, folder: str, tests: list[str]) -> list[str]:
        """Select classes by name. Surefire before version 3 leaves out their nested tests, so those are named too."""
        with_nested = _classes([test for test in tests if "@Nested" in self._text(folder, test)])
        return ["-Dtest=" + ",".join((*_classes(tests), *(f"{name}$*" for name in with_nested)))]

    def _jvm(self, test: str) -> Runner | None:
        if poms := self._folders_with(test, "pom.xml"):
            module, top = poms[0], poms[-1]
            program = "./mvnw" if posixpath.join(top, "mvnw") in self._indexed else "mvn"
            part = ("-pl", "./" + module.removeprefix(top).lstrip("/"), "-am") if module != top else ()
            words = (program, "test", *part, "-Dsurefire.failIfNoSpecifiedTests=false")
            return Runner(top, words, partial(self._maven_classes, top), reports.MAVEN)
        if builds := self._folders_with(test, *_GRADLE):
            roots = self._folders_with(test, "gradlew", "settings.gradle", "settings.gradle.kts")
            top = (roots or builds)[-1]
            program = "./gradlew" if posixpath.join(top, "gradlew") in self._indexed else "gradle"
            task = ":".join(["", *PurePosixPath(builds[0]).parts[len(PurePosixPath(top).parts) :], "test"])
            build = "".join(self._text(builds[0], name) for name in _GRADLE)
            if _ANDROID.search(build):
                # In an Android build, `test` only groups the tasks of the variants, and takes no filter.
                if "/androidTest/" in test:
                    return None
                if "productFlavors" in build:
                    return Runner(top, (program, task), _everything)
                task += "DebugUnitTest"
            return Runner(top, (program, task), _gradle_filters)
        return None

    def _ruby(self, test: str) -> Runner | None:
        if test.endswith("_spec.rb"):
            bundled = self._nearest(test, "Gemfile", ("bundle", "exec", "rspec"), _files, reports.RSPEC)
            return bundled or Runner("", ("rspec",), _files, reports.RSPEC)
        rails = self._nearest(test, "bin/rails", ("bin/rails", "test"), _files, reports.MINITEST)
        return rails or self._nearest(test, "Rakefile", ("rake", "test"), _everything, reports.MINITEST)


def _command(project: _Project, runner: Runner, tests: list[str], suite: Collection[str]) -> Command:
    def arguments(chosen: list[str]) -> list[str]:
        return runner.select([test.removeprefix(runner.folder).lstrip("/") for test in chosen])

    words = arguments(tests)
    # Command lines are short on Windows, and this many files are most of a suite anyway.
    picked = set(words) if len(words) <= _MOST_ARGUMENTS else set()
    also_run = [
        test
        for test in set(suite) - set(tests)
        if test.startswith(posixpath.join(runner.folder, ""))
        and (not picked or ((selection := arguments([test])) and picked.issuperset(selection)))
        and (other := project.runner(test))
        and (other.folder, other.words) == (runner.folder, runner.words)
    ]
    line = shlex.join([*runner.words, *(words if picked else ())])
    return Command(
        runner.folder,
        line,
        frozenset((*tests, *also_run)),
        frozenset(tests),
        runner.reporter,
        len(runner.words),
    )


def commands_for(
    workspace: Workspace,
    tests: Collection[str],
    suite: Collection[str] = (),
    has_source_changed: bool = False,
) -> tuple[list[Command], list[str]]:
    """One command for each runner, and the test files for which no runner is known."""
    project = _Project(workspace, has_source_changed)
    groups: dict[tuple[str, tuple[str, ...], str], tuple[Runner, list[str]]] = {}
    unknown = []
    for test in tests:
        if runner := project.runner(test):
            key = (runner.folder, runner.words, test if runner.needs_own_run(test, tests) else "")
            groups.setdefault(key, (runner, []))[1].append(test)
        else:
            unknown.append(test)
    return [_command(project, runner, files, suite) for runner, files in groups.values()], unknown
