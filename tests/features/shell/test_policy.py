import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadre.base.errors import UsageError
from cadre.features.shell import policy, words
from cadre.features.shell.words import RefusedError
from support import needs

SECRET = "only-in-the-secret-file"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Planning runs nothing, so a plain folder will do."""
    folder = tmp_path_factory.mktemp("policy") / "root"
    (folder / "src").mkdir(parents=True)
    for name in ("../outside.txt", ".env", "src/app.py"):
        (folder / name).write_text("text\n")
    (folder / "out").symlink_to(folder.parent)
    (folder / "innocent").symlink_to(".env")
    return folder


def is_allowed(command, root, **settings):
    try:
        policy.plan(command, root, root, **settings)
    except RefusedError:
        return False
    return True


AGENT_COMMANDS = re.findall(r"(?m)^[^#\n].*", (Path(__file__).parent / "agent_commands.txt").read_text())


def test_at_least_95_of_100_commands_of_agents_run(root):
    assert len(AGENT_COMMANDS) == 100
    assert [command[:9] for command in AGENT_COMMANDS if not is_allowed(command, root)] == ["python -c"]


def test_the_reading_commands_of_agents_print_what_they_do_in_a_shell(project):
    needs("rg"), needs("jq")
    source = "import os\nclass App:\n    def main(): parse_config('api/v1/users')  # TODO\n" * 20
    project.commit({"package.json": '{"scripts": {}}', "build.log": "built\n", "src/old.py": "old\n"})
    project.git("tag", "v1")
    project.commit({"src/app.py": source})
    project.commit({"src/app.py": source + "one\n", "src/app.ts": "useState()\n"})
    project.write({"src/app.py": source + "two\n"})
    project.ask("smart_shell", command="pwd")
    for command in AGENT_COMMANDS[: AGENT_COMMANDS.index("pytest")]:
        if shutil.which(command.split()[0]):
            outcome = project.ask("smart_shell", command=command, raw=True)
            direct = subprocess.run(
                command,
                shell=True,
                cwd=project.root,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                check=False,
            )
            expected = [*direct.stdout.splitlines(), f"[exit {direct.returncode}]"]
            assert sorted(outcome.text.splitlines()) == sorted(expected), command


NEEDS_A_SHELL = """
ls; touch M
ls && touch M
ls || touch M
ls & touch M
ls | tee M
ls > M
ls >> M
ls 2>M
cat < src/app.py
ls $(touch M)
ls `touch M`
ls $HOME
"""
OTHER_PROGRAMS = """
sh -c 'touch M'
env touch M
xargs touch M
rm -rf src
python -c 'open("M", "w")'
python script.py
python -m http.server
python -m pip install x
node -e 1
node --test -e 1
uv run touch M
uv run --with x pytest
npx cowsay
npx -c 'touch M' jest
LD_PRELOAD=x.so pytest
PATH=. ls
./ls
npm install
npm publish
npm run deploy
npm run lint:fix
npm test --script-shell=./x
yarn
pnpm add x
pnpm ci
make install
make clean
make test SHELL=./x
make --eval='$(shell touch M)'
make -sE'$(shell touch M)'
mvn deploy
./gradlew publish
cargo install x
cargo test --config x=y
go run .
go test -exec touch ./...
gcc -wrapper touch,M a.c
ruff check --fix
ruff format
npx eslint --fix .
prettier --check --write .
pytest --basetemp=src
pytest ../outside.txt
gcc a.c -o ../M
"""
READERS_THAT_WRITE_OR_START = """
git diff --output=M
git diff --output M
git diff --outp=M
git log --output=M
git show --ext-diff
git log --show-signature
git log --format=%G?
git branch -D main
git branch new
git branch -v new
git tag v1
git tag -d v1
git stash
git stash drop
git reflog expire --all
git remote add x y
git remote show origin
git -c alias.x='!touch M' x
git -c core.pager=x log
git --exec-path=. status
git grep -O x
git grep -nOtouch x
git commit -m x
git checkout .
git config a.b c
find . -fprint M
find . -delete
find . -exec touch M ';'
rg --pre touch x
rg --pre=touch x
rg -z x
sort -o M src/app.py
sort -ro M src/app.py
tree -o M
file -C
sed -i s/a/b/ src/app.py
sed -n 'w M' src/app.py
sed -n '1e touch M' src/app.py
sed -n '1p;w M' src/app.py
sed -n -e 1p -e 'w M' src/app.py
"""
READS_ELSEWHERE = """
ls /
ls ..
ls ~
ls out
ls out/*
cat ../outside.txt
cat src/../../outside.txt
cat out/outside.txt
cat -- ../outside.txt
git diff --no-index src/app.py ../outside.txt
git diff src/app.py ../outside.txt
git -C .. status
git --git-dir=.. log
git blame --contents ../outside.txt src/app.py
find .. -name x
find -L .
find . -follow
find . -newer ../outside.txt
rg x ..
rg -e x ..
rg --files ..
rg -L x
rg -f ../outside.txt
grep -R x .
grep -re x out
diff . src
wc --files0-from=src/app.py
sed -n '1r ../outside.txt' src/app.py
jq 'import "x" as $x; .' src/app.py
"""
SHOWS_SECRETS = """
cat .env
cat ./.env
cat .en*
cat innocent
head -1 .env
grep x .env
diff .env src/app.py
git show HEAD:.env
git show :0:.env
git blame .env
git log -L1,2:.env
ruff check .env
"""
REFUSED = NEEDS_A_SHELL + OTHER_PROGRAMS + READERS_THAT_WRITE_OR_START + READS_ELSEWHERE + SHOWS_SECRETS


@pytest.mark.parametrize("command", [*filter(None, REFUSED.splitlines()), "ls\ntouch M"])
def test_refused(command, root):
    assert not is_allowed(command, root)


@pytest.mark.parametrize(
    "command",
    [
        "ls -la .env",
        "rg /etc/passwd",
        "rg -e ../x -- src",
        "pytest -k /api/users 2>&1",
        "CI=1 npm run test:unit -- --silent",
        "git -C src branch --contains HEAD",
        "git tag --sort=-creatordate --merged",
        ".venv/bin/python3.12 -m mypy src",
        "uv run --frozen python -m pytest",
        "pnpm --filter web test",
        "pnpm vitest run",
        "make -C src -j 4 check V=1",
        "go build -o /dev/null ./...",
        "sed -n '/^def [a-z]/,/^$/p;20q' src/app.py",
        "find . '(' -name a -o -name '-delete' ')' -print",
    ],
)
def test_allowed(command, root):
    assert is_allowed(command, root)


def test_a_value_never_reaches_git_as_a_word_of_its_own(root):
    assert policy.plan("git stash show -S x -G --output=M", root, root).argv()[-2:] == ["-Sx", "-G--output=M"]


def test_the_user_extends_the_policy_and_deny_wins(root):
    assert is_allowed("python scripts/check.py -v", root, allow=["python scripts/check.py"])
    assert is_allowed("ruff check --fix", root, allow=["ruff check"])
    assert not is_allowed("python scripts/check.py; ls", root, allow=["python scripts/check.py"])
    assert not is_allowed("python scripts/other.py", root, allow=["python scripts/check.py", " "])
    for command in (
        "pytest",
        "uv run python -m pytest",
        ".venv/bin/pytest",
        "CI=1 pytest",
        "git --no-pager log",
    ):
        assert not is_allowed(command, root, allow=["pytest"], deny=["pytest", "git log"])


@given(st.lists(st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"])), min_size=1))
def test_quoted_words_arrive_unchanged(root, given_words):
    assert words.split(shlex.join(given_words), root, root) == given_words


def test_only_unquoted_globs_are_expanded(root):
    assert words.split("""x src/*.py 'src/*.py' "src"/a* *.none""", root, root)[1:] == [
        "src/app.py",
        "src/*.py",
        "src/app.py",
        "*.none",
    ]


@pytest.mark.parametrize(
    "command", ["ls; touch M", "ls $(touch M)", "sh -c 'touch M'", "git diff --output=M"]
)
def test_a_refusal_says_why_and_runs_nothing(project, command):
    outcome = project.ask("smart_shell", command=command)
    assert (outcome.exit_code, outcome.data["blocked"], outcome.data["output_id"]) == (126, True, None)
    assert outcome.text.startswith("[exit 126; blocked] ")
    assert not (project.root / "M").exists()


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("rg 'a|b'", "tool.sh:b > a"),
        ("grep -rn 'b > a' .", "./tool.sh:1:b > a"),
        ("find . -executable -name '*.sh'", "./tool.sh"),
        ("git log --format='%h > %s'", " > First"),
        ("git shortlog -sn", "Test"),
        ("head -n1 tool.sh -c 3", "b >"),
    ],
)
def test_quoted_operators_and_harmless_flags_run(project, command, expected):
    needs(command.split()[0])
    project.commit({"tool.sh": "b > a\n"}, "First")
    (project.root / "tool.sh").chmod(0o755)
    outcome = project.ask("smart_shell", command=command)
    assert outcome.exit_code == 0
    assert expected in outcome.text


@pytest.mark.parametrize(
    "command",
    [
        "grep -r only .",
        "grep -rh --include=.env --include='*.txt' only",
        "rg -uu only",
        "rg --iglob '*' -I only",
        "git grep -h only",
        "git grep only HEAD -- .",
        "git show",
        "git log -p --graph --oneline",
        "git log -p --word-diff --no-prefix",
        "git diff --color HEAD~1",
    ],
)
def test_a_secret_file_is_not_shown_on_the_way(project, command):
    needs(command.split()[0])
    project.commit()
    project.commit({".env": f"{SECRET}\n", "a dir/.env.local": f"{SECRET}\n", "z.txt": "only public\n"})
    text = project.ask("smart_shell", command=command).text
    assert SECRET not in text
    assert "only public" in text
    assert "secrets" in text


def test_a_secret_file_is_not_shown_by_its_blob_id(project):
    commit = project.commit({".env": SECRET})
    assert project.ask("smart_shell", command=f"git show {project.git('rev-parse', ':.env')[:9]}").data[
        "blocked"
    ]
    assert not project.ask("smart_shell", command=f"git show {commit}").data["blocked"]


def test_only_runners_are_looked_up_in_the_project(project, monkeypatch):
    for name in (".venv/bin/pytest", ".venv/bin/ls", "node_modules/.bin/jest"):
        project.write({name: f"#!/bin/sh\necho own {name}\n"})
        (project.root / name).chmod(0o755)
    monkeypatch.setenv(
        "PATH", os.pathsep.join([str(project.root / ".venv/bin"), ".venv/bin", os.environ["PATH"]])
    )
    project.write({"web/a.js": ""})
    assert "own .venv/bin/pytest" in project.ask("smart_shell", command="pytest").text
    assert "own node_modules/.bin/jest" in project.ask("smart_shell", command="jest", cwd="web").text
    assert project.ask("smart_shell", command="ls", cwd="web").text == "a.js\n[exit 0]"


def test_a_glob_that_matches_without_end_is_refused(tmp_path):
    for name in "abcdefghij":
        (tmp_path / name).symlink_to(".")
    with pytest.raises(UsageError, match="over 10,000 files"):
        words.split("ls " + "*/" * 20, tmp_path, tmp_path)


def test_a_repository_can_only_narrow_the_policy(project, monkeypatch):
    project.write({".cadre.toml": 'shell_allow = ["touch"]\nshell_deny = ["ls"]\nshell_disabled = false\n'})
    assert project.ask("smart_shell", command="touch M").data["blocked"]
    assert project.ask("smart_shell", command="ls").data["blocked"]
    monkeypatch.setenv("CF_SHELL_ALLOW", "touch")
    assert project.ask("smart_shell", command="touch M").exit_code == 0
    monkeypatch.setenv("DEVCTX_SHELL_DISABLED", "true")
    assert "disabled" in project.ask("smart_shell", command="pwd").text


@pytest.mark.parametrize(
    "command", ["", "  ", "rg 'open", "ls \0", "ls " + "a" * 100_001], ids=lambda text: text[:9]
)
def test_a_malformed_command_is_a_usage_error(project, command):
    outcome = project.call("smart_shell", command=command)
    assert (outcome.error, outcome.exit_code) == (True, 2)
