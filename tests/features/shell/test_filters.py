"""Every filter against recordings of the real program."""

import re

import pytest

from cadre.base.text import tokens
from cadre.features.shell import condense, filter_table
from features.shell.recorded import RUNS, recorded, shown


def filtered(output, text):
    """What the filters make of it, even where the output is short enough to pass unchanged."""
    blocks = (
        condense.listing_blocks(output, text, 8000) if output.reader else condense.report_blocks(output, text)
    )
    return "\n".join(block.renderings[0] for block in blocks)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", RUNS)
def test_the_verdict_and_every_failure_are_kept(name, line_end):
    output, text = recorded(name)
    result = filtered(output, text if output.reader else text.replace("\n", line_end))
    assert result.startswith(f"[exit {output.exit_code};")
    assert [wanted for wanted in RUNS[name]["keeps"] if wanted not in result] == []
    counted = re.match(r".*?; (\d+) failures?;", result)
    assert (int(counted[1]) if counted else 0) == RUNS[name].get("failures", 0)


@pytest.mark.parametrize("name", [name for name in RUNS if not name.startswith("git-")])
def test_passing_tests_with_error_in_their_names_are_left_out(name):
    assert not re.search(
        r"error_(is_not_raised|\d|[a-l]\b)|no error for|NoError|an error\b(?!,)", filtered(*recorded(name))
    )


@pytest.mark.parametrize("name", RUNS)
def test_the_result_is_never_longer_than_the_original(name):
    output, text = recorded(name)
    original = f"{text.removesuffix(chr(10))}\n[exit {output.exit_code}]"
    assert len(shown(output, text)) <= len(original)
    assert tokens.count(shown(output, text)) <= tokens.count(original)


@pytest.mark.parametrize("name", RUNS)
def test_the_least_budget_still_holds_the_status_and_a_handle(name):
    output, text = recorded(name)
    result = shown(output, text, 100)
    assert f"exit {output.exit_code}" in result
    assert text.strip() in result or "id=out-7" in result


@pytest.mark.parametrize("filter_", filter_table.all_filters(), ids=lambda filter_: filter_.name)
def test_each_filter_has_a_passing_and_a_failing_recording(filter_):
    program = filter_.name.removesuffix("-check")
    assert {bool(run.get("exit")) for name, run in RUNS.items() if name.startswith(program)} == {True, False}


def test_several_programs_in_one_run_each_keep_their_failures():
    names = (
        "ruff-fail",
        "mypy-fail",
        "pytest-fail",
        "jest-fail",
        "go-fail",
        "cargo-test-fail",
        "tsc-fail",
        "gcc-fail",
    )
    result = shown(recorded("gcc-fail")[0], "".join(recorded(name)[1] for name in names))
    assert [wanted for name in names for wanted in RUNS[name]["keeps"] if wanted not in result] == []


def test_an_error_after_a_passing_summary_is_kept():
    output, text = recorded("pytest-pass")
    result = shown(output._replace(exit_code=2), text + "coverage is below the threshold\n")
    assert "exit 2" in result
    assert "44 passed" in result
    assert "coverage is below the threshold" in result


def test_a_run_that_timed_out_shows_what_failed_and_where_it_hung():
    output, text = recorded("pytest-fail")
    text = (
        text[: text.index("tests/test_cart.py::test_with_fixture ")] + "tests/test_cart.py::test_that_hangs "
    )
    result = shown(output._replace(state="timed out", exit_code=124, seconds=5), text)
    assert "timed out after 5 s" in result
    assert "test_total_adds_prices FAILED" in result
    assert "test_that_hangs" in result


def test_where_failures_do_not_fit_the_count_is_true():
    text = "".join(
        f"src/m{n}.ts({n},1): error TS2304: Cannot find name 'name{n % 150}'.\n" for n in range(400)
    )
    result = shown(recorded("tsc-fail")[0], text, 500)
    listed = len(re.findall(r"src/m\d+\.ts:", result))
    assert 10 < listed < 400
    assert f"[{400 - listed} of 400 failures not shown]" in result
    assert "id=out-7" in result


def test_of_very_many_lines_the_count_says_that_it_is_a_floor(monkeypatch):
    monkeypatch.setattr(condense, "_MOST_LINES", 2000)
    output, text = recorded("tsc-fail")
    result = shown(output, "y\n" * 20_000 + text + "y\n" * 20_000)
    assert "at least 3 failures; 40,005 lines" in result
    assert "src/cart.ts:3:7" in result


def test_what_failures_share_is_said_once():
    text = "".join(f"a.py:{n}: error: No annotation\na.py:{n}: note: Use None\n" for n in range(1, 61))
    result = shown(recorded("mypy-fail")[0], text)
    assert result.count("No annotation") == result.count("Use None") == 1
    assert len(set(re.findall(r"a\.py:\d+", result))) == 60


def test_a_wrapper_of_every_test_does_not_displace_the_tests_own_line():
    frames = ("wrap.py", 1, "inner"), ("test_a.py", "{n}", "test_{n}"), ("shop.py", 9, "rate")
    trace = "".join(f'  File "{file}", line {line}, in {name}\n    call()\n' for file, line, name in frames)
    failure = f"{'=' * 70}\nERROR: test_{{n}} (a.A.test_{{n}})\n{trace}KeyError: {{n}}\n\n"
    text = "".join(failure.format(n=n) for n in range(20)) + "Ran 20 tests in 0.1s\n"
    result = shown(recorded("unittest-fail")[0], text)
    assert all(f"test_a.py:{n}:" in result for n in range(20))
    assert result.count("wrap.py") == 4


def test_spaces_inside_a_message_are_kept():
    output, text = recorded("pytest-fail")
    assert "assert 'a  b' == 'a b'" in shown(output, text.replace("assert 3 == 5", "assert 'a  b' == 'a b'"))


def test_what_passing_tests_print_and_the_rows_of_coverage_are_left_out():
    output, text = recorded("vitest-noisy")
    for unwanted in ("an expected timeout", "cart.js ", "---|", "Coverage"):
        assert unwanted in text
        assert unwanted not in filtered(output, text)
    died = text[: text.index("stdout |")]
    assert "an expected timeout" in filtered(output._replace(exit_code=0), died)


def test_of_jests_coverage_table_only_the_total_is_kept():
    output, text = recorded("jest-coverage-fail")
    for unwanted in ("tax.js ", "---|"):
        assert unwanted in text
        assert unwanted not in filtered(output._replace(exit_code=0), text)


def test_a_run_that_a_test_printed_gives_no_summary_and_no_failure():
    output, text = recorded("pytest-nested-fail")
    own = [line for line in filtered(output, text).splitlines() if not line.startswith(" printed: ")]
    assert not [line for line in own if re.search("test_inner|1 (passed|failed|error)", line)]
    assert "; 12 failures;" in filtered(output, text + recorded("pytest-quiet-fail")[1])


def test_a_printed_run_that_never_ends_hides_no_failure():
    output, text = recorded("pytest-fail")
    killed = text.replace("\nE ", "\n=== test session starts ===\nE ", 1)
    result = filtered(output, killed + recorded("pytest-pass")[1])
    assert f"; {RUNS['pytest-fail']['failures']} failures;" in result
