"""Seeded random command lines and outputs. FUZZ_ROUNDS makes the runs longer."""

import os
import random
import subprocess
from contextlib import suppress

import pytest

from cadre.base.errors import CadreError
from cadre.base.text import tokens
from cadre.features.shell import policy, words
from cadre.features.shell.condense import verdict
from cadre.features.shell.rules import rules
from cadre.features.shell.run import sanitize
from features.shell.recorded import RUNS, recorded, shown

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "4"))


@pytest.fixture
def root(tmp_path):
    for name in ("a", "ab", "a b", ".a", "b/a", "b/b/a"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


def test_any_line_is_planned_or_refused(root):
    (root / "loop").symlink_to("loop")
    generator = random.Random(1)
    starts = [" ".join(command) for command in (*rules().readers, *rules().runners, *rules().wrappers)]
    pieces = [
        *" \t\n'\"\\$`;|&<>(){}[]*?~#=-./:@%^!,é😀\x7f",
        "  ",
        " -",
        " --",
        " -C ",
        "a",
        "b/",
        "loop/",
        "CI=",
        "a" * 300,
    ]
    planned = 0
    for _ in range(ROUNDS * 500):
        line = (
            generator.choice([*starts, *[""] * 20])
            + " "
            + "".join(generator.choices(pieces, k=generator.randrange(7)))
        )
        with suppress(CadreError):
            planned += bool(policy.plan(line, root, root).argv())
    assert planned > 300


def test_words_are_those_that_sh_finds(root):
    generator = random.Random(1)
    pieces = [
        "a",
        "b",
        "b/",
        "a",
        " ",
        " ",
        "'",
        '"',
        "\\",
        "*",
        "?",
        "[ab]",
        "[!a]",
        "\\\n",
        "';'",
        '"|"',
        "=",
        "''",
    ]
    lines = {}
    for _ in range(ROUNDS * 300):
        line = "x " + "".join(generator.choices(pieces, k=generator.randrange(8))) + " x"
        with suppress(CadreError):
            lines[line] = words.split(line, root, root)
    lines = {line: found for line, found in lines.items() if not any("**" in word for word in found)}
    script = "".join(f"printf '%s\\0' {line} END\n" for line in lines)
    printed = subprocess.run(
        ["sh"], input=script, cwd=root, env={}, capture_output=True, text=True, check=True
    )
    assert len(lines) > 300
    for (line, found), expected in zip(lines.items(), printed.stdout.split("\0END\0")[:-1], strict=True):
        assert found == expected.split("\0"), line


def damaged(text, generator):
    lines = text.encode().split(b"\n")
    for _ in range(generator.randrange(6)):
        start = generator.randrange(len(lines) + 1)
        end = start + generator.randrange(10)
        other = recorded(generator.choice([*RUNS]))[1].encode().split(b"\n")
        lines[start:end] = generator.choice(
            [
                [],
                lines[start:end] * 20,
                other[generator.randrange(len(other)) :],
                [line[: generator.randrange(40)] for line in lines[start:end]],
                [generator.randbytes(200)],
                [
                    text.encode()
                    for text in ("{name} {0} <|endoftext|>", "[… , lines not stored …]", "\x1b[", "\r")
                ],
            ]
        )
    return b"\n".join(lines)


@pytest.fixture
def workspace(project):
    with project.workspace() as opened:
        yield opened


@pytest.mark.parametrize("name", RUNS)
def test_damaged_output_keeps_its_status_and_budget_and_never_grows(name, workspace):
    generator = random.Random(name)
    output, original = recorded(name)
    for _ in range(ROUNDS):
        text, budget = (
            sanitize(workspace, damaged(original, generator), output),
            generator.choice([100, 300, 8000]),
        )
        result = shown(output, text, budget)
        whole = f"{text.removesuffix(chr(10))}\n[exit {output.exit_code}]"
        assert tokens.count(result) <= min(budget, tokens.count(whole))
        assert f"[exit {output.exit_code}" in result
        assert result == whole.removeprefix("\n") or "id=out-7" in result
        assert "\n" not in verdict(output, text)


@pytest.mark.parametrize(
    "name", [name for name in RUNS if name.endswith("-pass") and not name.startswith("git-")]
)
def test_no_filter_hides_the_error_of_a_run_that_only_looks_passed(name):
    generator = random.Random(name)
    output, text = recorded(name)
    for _ in range(ROUNDS):
        lines = text.splitlines() * 3
        error = generator.choice(["", "  ", "    ", "[INFO] ", "# "]) + "RuntimeError: the pool is closed"
        lines.insert(generator.randrange(len(lines) + 1), error)
        assert "the pool is closed" in shown(output._replace(exit_code=1), "\n".join(lines))
