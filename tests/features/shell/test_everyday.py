"""Commands that agents type every day, and the forms of them that would write or leak."""

import pytest

from support import needs


@pytest.fixture
def shop(project):
    needs("jq"), needs("make"), needs("npm")
    project.commit(
        {
            "old/a.txt": "one\n",
            "new/a.txt": "two\n",
            "c.json": '{"port": 80}',
            "ok.js": "1;\n",
            "Makefile": "ci:\n\techo checked\n",
            "package.json": '{"scripts": {"build:release": "echo built", "release": "echo released"}}',
        }
    )
    project.git("config", "user.name", "Tester")
    project.git("config", "core.hooksPath", "our-hooks")
    return project


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("git config --get user.name", "Tester"),
        ("git config --get core.hooksPath", "our-hooks"),
        ("git symbolic-ref --short HEAD", "main"),
        ("git submodule status", "exit 0"),
        ("diff -r old new", "> two"),
        ("jq --arg key port '.[$key]' c.json", "80"),
        ("md5sum ok.js", "ok.js"),
        ("node --check ok.js", "exit 0"),
        ("make ci", "checked"),
        ("npm run build:release", "built"),
    ],
)
def test_it_runs(shop, command, printed):
    outcome = shop.ask("smart_shell", command=command)
    assert not outcome.data["blocked"]  # A refusal quotes the command, and so may hold the text too.
    assert printed in outcome.text


@pytest.mark.parametrize(
    "command",
    [
        "git config user.name core.x",
        "git config --get user.name core.x",
        "git config --get http.extraheader",
        "git config --get --file /etc/passwd user.name",
        "git symbolic-ref HEAD refs/heads/other",
        "git symbolic-ref -d HEAD",
        "git submodule update",
        "jq --arg a b 'include \"x\"; .' c.json",
        "pnpm ci",
        "npm ci",
        "npm run release",
    ],
)
def test_it_is_refused(shop, command):
    assert shop.ask("smart_shell", command=command).data["blocked"]


@pytest.mark.parametrize("inside", ["secret", "hidden", "link to a file", "link to a folder"])
def test_a_recursive_diff_opens_nothing_that_a_read_would_not(shop, inside, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "b.txt").write_text("private\n")
    if inside == "secret":
        shop.write({"new/.env": "A=1\n"})
    elif inside == "hidden":
        shop.write({".cursorignore": "new/b.txt\n", "new/b.txt": "private\n"})
    else:
        (shop.root / "new/b").symlink_to(outside / "b.txt" if inside.endswith("file") else outside)
    assert shop.ask("smart_shell", command="diff -rN old new").data["blocked"]
