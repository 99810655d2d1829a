"""What a hook does at each moment. Nearly always there is nothing to say, and finding that out must be quick."""

import json
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cadre.agent_hooks.event import OPENING, Event, read_payload
from cadre.agent_hooks.turn import Conversation, find_repository, read_work_tree, stamp
from cadre.hooks.dialects import COMPACT, EDIT, FINISH, PROMPT, SECONDS, START, SUBAGENT
from cadre.hooks.notes import short_hash

if TYPE_CHECKING:
    from cadre.agent_hooks.answers import Answers

_SECONDS_TO_SPARE = 3

Answer = dict[str, Any]


def settings_in_environment() -> str:
    return short_hash(
        str(sorted(pair for pair in os.environ.items() if pair[0].startswith(("CF_", "XDG_CONFIG", "HOME"))))
    )


class Hook:
    def __init__(self, event: Event, root: str, git_dir: str) -> None:
        self.event, self.root = event, root
        self.conversation = Conversation(root, git_dir, event.conversation)
        self.shared = self.conversation.shared
        self._stop_timer: Callable[[], None] | None = None

    def slow(self) -> "Answers":
        """The answers that need the index. From here on, a note tells if the client kills the hook."""
        import gc
        import threading

        gc.set_threshold(100_000)
        if not self._stop_timer:
            self.shared.inside("running").write(str(os.getpid()), self.event.moment)
            seconds = SECONDS[self.event.moment] - _SECONDS_TO_SPARE
            timer = threading.Timer(seconds, self._give_up, [seconds])
            timer.daemon = True
            timer.start()
            self._stop_timer = timer.cancel
        # This import is slow too, so it comes after the note.
        from cadre.agent_hooks.answers import Answers

        return Answers(self.event, self.conversation)

    def _give_up(self, seconds: int) -> None:
        _print(self.failed(f"it took over {seconds} s"))
        os._exit(0)

    def failed(self, why: str) -> Answer:
        """The user hears of a check that did not finish, so that silence always means that it found nothing."""
        print(f"cf: {why}", file=sys.stderr)
        try:
            self.shared.log("failed", moment=self.event.moment, why=why)
            self.shared.inside("running").remove(str(os.getpid()))
        except OSError as error:
            print(f"cf: that could not be recorded: {error}", file=sys.stderr)
        is_check = self.event.moment == FINISH and not self.event.is_from_first_release
        return {"systemMessage": f"cadre could not check this turn's changes: {why}"} if is_check else {}

    def overview(self) -> dict[str, Any]:
        """What the settings, decisions and tasks are, in short. It holds until a file that it came from changes."""
        saved = self.shared.read("overview")
        is_current = saved and saved["environment"] == settings_in_environment()
        if is_current and all(_same(path, version) for path, version in saved["sources"].items()):
            return dict(saved)
        return dict(self.slow().overview(settings_in_environment()))

    def is_on(self, moment: str) -> bool:
        return moment not in self.overview()["off"]

    def on_start(self) -> Answer:
        self.conversation.told.clear()
        self.conversation.forget_old_conversations()
        overview = self.overview()
        if self.conversation.start() is None and self._watches_turns(overview):
            self.conversation.begin_turn()
        has_news = overview["has_task"] or self.shared.read("quiet-start") != overview["id"]
        return (
            self.event.with_context(self.slow().at_start(overview)) if has_news and self.is_on(START) else {}
        )

    def _watches_turns(self, overview: dict[str, Any]) -> bool:
        return not self.event.is_from_first_release and not {EDIT, FINISH} <= set(overview["off"])

    def on_prompt(self) -> Answer:
        prompt = self.event.prompt
        if not prompt.strip() or OPENING in prompt[:300]:
            return {}
        # An outdated overview that says yes will do: at worst, one starting point is taken for nothing.
        saved = self.shared.read("overview") or {"off": []}
        if not self.event.is_from_first_release and (
            self._watches_turns(saved) or self._watches_turns(self.overview())
        ):
            self.conversation.begin_turn()
        may_be_about_code = prompt.count(" ") > 1 or not prompt.replace(" ", "").strip(".!?\n").isalpha()
        if self.event.wants_answer and may_be_about_code and not prompt.lstrip().startswith(("/", "!")):
            return self.event.with_context(self.slow().for_prompt())
        return {}

    def on_edit(self) -> Answer:
        inside = f"{self.root}{os.sep}"
        paths = [
            path.removeprefix(inside).replace(os.sep, "/")
            for path in self.event.edited_files()
            if path.startswith(inside)
        ]
        if not paths and not self.event.runs_commands:
            return {}
        self.conversation.note_tool(paths, self.event.runs_commands)
        overview = self.overview()
        untold = [
            decision
            for decision in overview["decisions"]
            if decision["forbids"]
            or not self.conversation.told.has(f"{decision['uid']}{self.event.agent_key}")
        ]
        if EDIT in overview["off"] or not untold:
            return {}
        if self.event.runs_commands:
            paths += self._changed_by_commands()
        starts = tuple(start for decision in untold for start in decision["starts"])
        paths = [path for path in paths if path.startswith(starts)]
        return self.event.with_context(self.slow().after_edit(paths)) if paths else {}

    def _changed_by_commands(self) -> list[str]:
        """The files that changed since this was last asked in the turn."""
        if (start := self.conversation.start()) is None:
            return []
        seen = self.conversation.notes.read("seen") or start[1].uncommitted
        now = read_work_tree(self.root).uncommitted
        self.conversation.notes.write("seen", now)
        changed = {path for path, version in now.items() if version != seen.get(path)}
        return sorted(self.conversation.own_among(changed, start[0]))

    def on_finish(self) -> Answer:
        overview, start, notes = self.overview(), self.conversation.start(), self.conversation.notes
        if overview["has_task"]:
            self.slow().save_progress()
        if start is None or FINISH in overview["off"] or self.event.is_from_first_release:
            return {}
        now = read_work_tree(self.root)
        may_go_on = self.event.may_go_on and not notes.has("went-on")
        if now == start[1] and not notes.has("raised"):
            return {}
        if list(now) == notes.read("checked") or not (may_go_on or notes.has("raised")):
            return {}
        answer = self.slow().at_finish(may_go_on)
        notes.write("checked", now)
        return answer

    def on_compact(self) -> Answer:
        self.conversation.told.clear()
        if self.overview()["has_task"]:
            self.slow().save_progress()
        return {}

    def on_subagent(self) -> Answer:
        from cadre.setup.clients.rules import always_on

        return self.event.with_context(always_on()) if self.is_on(SUBAGENT) else {}

    def answer(self) -> Answer:
        moments = {
            START: self.on_start,
            PROMPT: self.on_prompt,
            EDIT: self.on_edit,
            FINISH: self.on_finish,
            COMPACT: self.on_compact,
            SUBAGENT: self.on_subagent,
        }
        try:
            return moments[self.event.moment]()
        except Exception as error:
            from cadre.tools.gateway import failure

            return self.failed(failure(error).text)
        finally:
            if self._stop_timer:
                self._stop_timer()
                self.shared.inside("running").remove(str(os.getpid()))


def _same(path: str, version: list[int]) -> bool:
    """SQLite makes an empty write-ahead log for every reader, which is no change."""
    now = stamp(path)
    return now == version or (path.endswith("-wal") and now[:1] in ([], [0]) and version[:1] in ([], [0]))


def _print(answer: Answer) -> None:
    if answer:
        print(json.dumps(answer), flush=True)


def run(arguments: list[str], named_folder: str = "") -> None:
    """Never fails, as a client would show that to the user at every event, or block the agent."""
    # Otherwise, on Windows, a `git.exe` in the repository would be the one that runs.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    try:
        event = Event(read_payload(), arguments)
        named = named_folder or os.environ.get("CF_PROJECT_ROOT") or os.environ.get("CLAUDE_PROJECT_DIR")
        project, here = find_repository(named or event.folder), find_repository(event.folder)
        # The agent's folder counts if it is another worktree of the project, but not if it is another repository.
        found = here if project and here and project[2] == here[2] else project
        if not found:
            print(f"cf: {named or event.folder} is not a git repository.", file=sys.stderr)
        elif event.moment:
            _print(Hook(event, *found[:2]).answer())
    except Exception as error:
        print(f"cf: {error}", file=sys.stderr)
