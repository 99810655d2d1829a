import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadre.features.shell.clip import Clip, is_failure, numbered

LINES = "".join(f"line {n}\n" for n in range(1, 3001))


def save(project, content, **arguments):
    return project.ask("smart_output", action="save", content=content, **arguments).data["output_id"]


def excerpt(project, handle, **arguments):
    return project.ask("smart_output", action="excerpt", id=handle, **arguments).text.partition("\n")[2]


def listed(project):
    return [item["id"] for item in project.ask("smart_output", action="list").data["outputs"]]


def test_lines_head_and_tail(project):
    handle = save(project, LINES)
    assert excerpt(project, handle, startLine=1500, endLine=1501) == "line 1500\nline 1501"
    assert excerpt(project, handle, head=1) == "line 1"
    assert excerpt(project, handle, tail=1) == "line 3000"
    assert excerpt(project, handle, head=1, tail=1) == "line 1\n[… lines 2-2999]\nline 3000"
    assert "3,000 lines" in project.ask("smart_output", action="excerpt", id=handle, startLine=4000).text


def test_following_the_cuts_gives_every_line_once(project):
    handle, seen, start = save(project, LINES), [], "1"
    while start:
        page, _, start = excerpt(project, handle, startLine=start.rstrip("]"), maxTokens=3000).partition(
            "\n[cut; go on with startLine="
        )
        seen.append(page)
    assert len(seen) > 3
    assert "\n".join(seen) + "\n" == LINES


def test_raw_output_is_cut_only_by_the_budget(project):
    project.write({"a.log": LINES})
    text = project.ask("smart_shell", command="cat a.log", raw=True, maxTokens=100).text
    *lines, cut, status = text.split("\n")
    assert lines == LINES.splitlines()[: len(lines)]
    assert (cut.endswith(f"startLine={len(lines) + 1}]"), status) == (True, "[exit 0]")


@pytest.mark.parametrize("query", ["keyerror: 'a[0]'", r"Key\w+:|nothing", "raised KeyError", "(100%"])
def test_search_takes_text_a_regex_or_words(project, query):
    handle = save(project, LINES + "KeyError: 'a[0]' was raised (100%\nlast\n")
    save(project, "another output")
    assert (
        "3000- line 3000\n3001: KeyError"
        in project.ask("smart_output", action="search", id=handle, query=query).text
    )
    assert handle in project.ask("smart_output", action="search", query=query).text


def test_search_shows_the_match_in_a_long_line(project):
    handle = save(project, "a " * 50_000 + "needle" + " b" * 50_000)
    outcome = project.ask("smart_output", action="search", id=handle, query="needle")
    assert "a needle b" in outcome.text
    assert outcome.tokens < 300


@pytest.mark.parametrize(
    ("path", "value"),
    [("$.tests[0].name", "a"), ("tests.1.name", "é"), ("tests[*].name", ["a", "é"]), ("$['x.y'][-1]", None)],
)
def test_json_path(project, path, value):
    document = {"tests": [{"name": "a"}, {"name": "é"}], "x.y": [1, None]}
    handle = save(project, "[warn] a banner\n" + json.dumps(document, indent=1))
    assert json.loads(project.ask("smart_output", action="excerpt", id=handle, jsonPath=path).text) == value


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"action": "summary"}, "needs the id"),
        ({"action": "summary", "id": "out-99"}, "no output 'out-99'"),
        ({"action": "wait", "id": "1 OR 1=1"}, "no output"),
        ({"action": "search", "id": "out-1"}, "needs a query"),
        ({"action": "save"}, "needs content"),
        ({"action": "excerpt", "id": "out-1", "startLine": 5, "endLine": 2}, "cannot come before"),
        ({"action": "excerpt", "id": "out-1", "tail": 0}, "count from 1"),
        ({"action": "excerpt", "id": "out-1", "jsonPath": "b"}, "but the keys a"),
        ({"action": "excerpt", "id": "out-1", "jsonPath": "a[?(@)]"}, "not understood"),
    ],
)
def test_bad_arguments_get_one_clear_line(project, arguments, message):
    save(project, '{"a": 1}')
    outcome = project.call("smart_output", **arguments)
    assert outcome.error
    assert message in outcome.text


def test_identical_outputs_are_stored_once(project):
    assert save(project, LINES) == save(project, LINES) != save(project, LINES, kind="lint")
    assert project.ask("smart_output", action="stats").data["stored_bytes"] == len(LINES)


def test_limits_on_count_and_age(project, monkeypatch):
    monkeypatch.setenv("DEVCTX_OUTPUT_MAX_PER_KIND", "2")
    test, *shell = save(project, "t", kind="test"), *(save(project, text) for text in "abc")
    assert listed(project) == [shell[2], shell[1], test]
    project.ask("smart_output", action="prune", id=shell[2])
    later = time.time() + 15 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert project.ask("smart_output", action="prune").data == {"deleted": 2}
    assert project.ask("smart_output", action="stats").data["stored_bytes"] == 0
    assert save(project, "d") not in (test, *shell)


def test_over_the_size_limit_head_failures_and_tail_keep_their_line_numbers(project, monkeypatch):
    monkeypatch.setenv("CF_OUTPUT_MAX_BYTES", "2000")
    handle = save(project, LINES.replace("line 1500\n", "FAILED here\n"))
    assert project.ask("smart_output", action="stats").data["stored_bytes"] <= 2000
    found = project.ask("smart_output", action="search", id=handle, query="failed").text
    assert "1500: FAILED here" in found
    assert "over the size limit" in found
    assert excerpt(project, handle, startLine=3000).endswith("\nline 3000")
    assert (
        "not stored"
        in project.ask("smart_output", action="excerpt", id=handle, startLine=900, endLine=901).text
    )


def test_over_the_size_limit_repeats_do_not_crowd_out_another_failure(project, monkeypatch):
    monkeypatch.setenv("CF_OUTPUT_MAX_BYTES", "10000")
    retries = "".join(f"error: retry {n}\n" for n in range(3000))
    handle = save(project, f"{retries}panic: the cause\n{retries}")
    assert (
        "3001: panic: the cause"
        in project.ask("smart_output", action="search", id=handle, query="panic").text
    )


def test_a_key_is_in_no_reply_and_nowhere_in_the_database(project, script):
    start, end = "AKIA" + "Q7XP", "M2RV" + "9TLW4ZKD"
    command = script(
        f"print('key {start}' + '\\x1b[0m' + '{end}', sys.argv[1]); print('token = get_token()')"
    )
    outcome = project.ask("smart_shell", command=f"{command} {start}{end}", raw=True)
    assert outcome.text == "key [REDACTED] [REDACTED]\ntoken = get_token()\n[exit 0]"
    save(project, f"key {start}{end}")
    files = list((project.root / ".git/cadre").glob("state.db*"))
    assert files
    assert not any(end.encode() in file.read_bytes() for file in files)


def test_the_command_line(project):
    handle = project.cf_json("output", "save", "--kind", "build", stdin=LINES)["output_id"]
    assert "\n77: line 77\n" in project.cf("output", "search", handle, "line 77$").stdout


@given(
    st.lists(st.sampled_from(["", "ok", "error: bad", "a longer line of output, " * 3]), max_size=600),
    st.integers(1000, 4000),
    st.integers(1, 500),
)
def test_a_clip_keeps_its_limit_and_true_line_numbers(lines, limit, chunk):
    lines = [f"{number} {line}" for number, line in enumerate(lines * 5, 1)]
    data = "".join(line + "\n" for line in lines).encode()
    for size in (2 * limit, limit):  # What is stored may be a clip of a clip.
        clip = Clip(size)
        for start in range(0, len(data), chunk):
            clip.write(data[start : start + chunk])
        data = clip.finish()
        kept = [(number, line) for number, line in numbered(data.decode()) if not line.startswith("[…")]
        assert len(data) <= size
        assert all(lines[number - 1] == line for number, line in kept)
        assert [line for _, line in kept[:1] + kept[-1:]] == lines[:1] + lines[-1:]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ValueError: bad", True),
        ("npm ERR! code 1", True),
        ("2 passed, 10 failed", True),
        ("Build failed.", True),
        ("2 passed, 0 failed", False),
        ("[WARNING] Failed to retrieve a descriptor", False),
        ("ok 3 - reports an error", False),
        ("test_error_path PASSED", False),
        ("compiling src/error.c with -Wno-error", False),
    ],
)
def test_what_counts_as_a_failure_in_unknown_output(line, expected):
    assert is_failure(line) is expected
