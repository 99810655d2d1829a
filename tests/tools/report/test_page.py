"""The HTML report, in a real Chromium."""

import json
import subprocess
import time

import pytest

from support import needs

MARKUP = "<img src=a.png><script>document.title=1</script>\"'&amp;{{7*7}}"


class Browser:
    """Just enough of the DevTools protocol, over a pipe."""

    def __init__(self, process):
        self.process, self.session, self.requests = process, {}, []
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        self.send("Network.enable")
        self.send("Page.enable")
        # Escaping has to hold without the page's own policy.
        self.send("Page.setBypassCSP", enabled=True)

    def _until(self, wanted):
        while True:
            message = json.loads(b"".join(iter(lambda: self.process.stdout.read(1) or b"\0", b"\0")))
            if message.get("method") == "Network.requestWillBeSent":
                self.requests.append(message["params"]["request"]["url"])
            if wanted(message):
                return message

    def send(self, method, **params):
        self.process.stdin.write(
            json.dumps({"id": 1, "method": method, "params": params} | self.session).encode() + b"\0"
        )
        self.process.stdin.flush()
        return self._until(lambda message: "id" in message)["result"]

    def value(self, expression):
        return self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)[
            "result"
        ]["value"]

    def open(self, file):
        """What it asked for besides the file."""
        self.requests.clear()
        self.send("Page.navigate", url=file.as_uri())
        self.value(
            "new Promise(done => document.readyState == 'complete' ? done(1) : onload = () => done(1))"
        )
        assert self.value("location.href") == file.as_uri()
        return [url for url in self.requests if url != file.as_uri()]


@pytest.fixture
def browser(tmp_path):
    options = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--no-proxy-server",
    ]
    options += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
    # Chromium reads commands on descriptor 3 and answers on 4.
    command = [
        "sh",
        "-c",
        'exec "$@" --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1',
        "sh",
        needs("chromium"),
    ]
    with subprocess.Popen([*command, *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()


@pytest.fixture
def used(project):
    body = "".join(
        f"def step_{n}(value):\n    value += {n}\n    return value * {n}\n\n\n" for n in range(200)
    )
    project.commit({"steps.py": body, "old/util.py": "x = 1\n", "<b>.md": "# Notes\n\nSee `old/util.py`.\n"})
    project.ask("cf_log_decision", title=MARKUP, rationale="Why", anchors=["steps.py::step_1"])
    project.ask("smart_summary", action="update", goal=MARKUP, sessionId="<i>id</i>")
    project.ask("smart_read", filePath="steps.py", symbol="step_1")
    project.commit({"old/util.py": None})
    project.write({"steps.py": body.replace("+= 1\n", "-= 1\n")})
    scores = {"Acc@1": 61.0, "Acc@5": 88.0, "Sites@2000": 52.0, "Sites@8000": 74.0}
    replay = {"at": time.time(), "commits": 40, "briefing": scores, "bm25": dict.fromkeys(scores, 30.0)}
    project.write({".git/cadre/replay.json": json.dumps(replay)})
    return project


def test_the_page_draws_its_charts_makes_no_request_and_keeps_text_as_text(used, browser, tmp_path):
    (control := tmp_path / "control.html").write_text(MARKUP)
    assert browser.open(control) == [(tmp_path / "a.png").as_uri()]

    stats = used.cf_json("stats", "--html", tmp_path / "report.html")
    assert browser.open(tmp_path / "report.html") == []
    assert browser.value("document.querySelectorAll('script, img, b, i, a, iframe').length") == 0
    text = browser.value("document.body.innerText")
    assert text.count(MARKUP) == 2
    for part in (
        f"{abs(stats['net']):,} tokens",
        "<i>id</i>",
        "<b>.md:3 names old/util.py",
        "HIGH: 50.0%",
        "61%",
    ):
        assert part in text
    drawn = """[...document.querySelectorAll('section')].filter(section => [...section.querySelectorAll('rect[class]')]
        .some(rect => rect.getBBox().width * rect.getBBox().height > 10))
        .map(section => section.firstElementChild.innerText)"""
    assert browser.value(drawn) == ["Tokens over time", "By tool", "By task", "Drift", "Last replay"]
    browser.send(
        "Emulation.setDeviceMetricsOverride", width=380, height=700, deviceScaleFactor=1, mobile=False
    )
    assert browser.value("document.documentElement.scrollWidth") <= 380


def test_an_empty_report_with_a_damaged_replay_can_be_written_twice(project):
    project.write({".git/cadre/replay.json": "{"})
    done = project.cf("stats", "--html")
    assert "cf replay" in done.stderr
    assert "None yet" in (project.root / "cadre-report.html").read_text()
    assert project.cf("stats", "--html").returncode == 0


def test_another_file_is_not_overwritten(project):
    project.commit({"index.html": "<p>Mine"})
    done = project.cf("stats", "--html", "index.html")
    assert done.returncode == 1 and "is not a report" in done.stderr
    assert (project.root / "index.html").read_text() == "<p>Mine"


def test_a_repositorys_link_does_not_choose_where_the_page_goes(project):
    outside = project.root.parent / "profile"
    (project.root / "cadre-report.html").symlink_to(outside)
    project.commit()
    done = project.cf("stats", "--html")
    assert done.returncode == 1 and "is a symlink" in done.stderr
    assert not outside.exists()
