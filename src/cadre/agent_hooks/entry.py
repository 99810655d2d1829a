"""What a hook does at each moment. Nearly always there is nothing to say, and finding that out must be quick."""

import json
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cadre.agent_hooks.event import OPENING, Event, read_payload
from cadre.agent_hooks.turn import Conversation, Stamp, find_repository, read_work_tree, stamp
from cadre.hooks.dialects import COMPACT, EDIT, FINISH, PROMPT, SECONDS, START, SUBAGENT
from cadre.hooks.notes import short_hash

if TYPE_CHECKING:
    from cadre.agent_hooks.answers import Answers

_MARGIN_SECONDS = 3  # A hook gives up this long before the client would kill it.

Answer = dict[str, Any]


def _environment_hash() -> str:
    """A hash of the environment variables that can change the settings."""
    variables = [item for item in os.environ.items() if item[0].startswith(("CF_", "XDG_CONFIG", "HOME"))]
    return short_hash(str(sorted(variables)))


class Hook:
    def __init__(self, event: Event, root: str, git_dir: str) -> None:
        self.event, self.root = event, root
        self.conversation = Conversation(root, git_dir, event.conversation)
        self.shared_notes = self.conversation.shared_notes
        self._stop_timer: Callable[[], None] | None = None

    def load_answers(self) -> "Answers":
        """Start the timeout, leave a note in case the hook is killed, and import the answers that need the index."""
        import atexit
        import gc
        import threading

        # Garbage collection while modules load, and again at exit, would take a good part of the hook's time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        if not self._stop_timer:
            self.shared_notes.inside("running").write(str(os.getpid()), self.event.moment)
            seconds = SECONDS[self.event.moment] - _MARGIN_SECONDS
            timer = threading.Timer(seconds, self._give_up, [seconds])
            timer.daemon = True
            timer.start()
            self._stop_timer = timer.cancel
        # This import is slow too, so it comes after the note.
        from cadre.agent_hooks.answers import Answers

        return Answers(self.event, self.conversation)

    def _give_up(self, seconds: int) -> None:
        _print_answer(self.report_failure(f"it took over {seconds} s"))
        os._exit(0)

    def report_failure(self, why: str) -> Answer:
        """Log the failure. The user is told of a failed check, so that silence always means that nothing was found."""
        print(f"cf: {why}", file=sys.stderr)
        try:
            self.shared_notes.log("failed", moment=self.event.moment, why=why)
            self.shared_notes.inside("running").remove(str(os.getpid()))
        except OSError as error:
            print(f"cf: that could not be recorded: {error}", file=sys.stderr)
        is_check = self.event.moment == FINISH and not self.event.is_legacy
        return {"systemMessage": f"cadre could not check this turn's changes: {why}"} if is_check else {}

    def overview(self) -> dict[str, Any]:
        """A summary of the settings, decisions and tasks. It is cached until a file that it came from changes."""
        saved: dict[str, Any] | None = self.shared_notes.read("overview")
        environment = _environment_hash()
        if saved and saved["environment"] == environment and _are_unchanged(saved["sources"]):
            return saved
        return self.load_answers().build_overview(environment)

    def on_start(self) -> Answer:
        self.conversation.told.clear()
        self.conversation.forget_old_conversations()
        overview = self.overview()
        if self.conversation.turn_start() is None and self._watches_turns(overview):
            self.conversation.begin_turn()
        has_news = overview["has_task"] or self.shared_notes.read("quiet-start") != overview["id"]
        if START in overview["off"] or not has_news:
            return {}
        return self.event.with_context(self.load_answers().at_start(overview))

    def _watches_turns(self, overview: dict[str, Any]) -> bool:
        return not self.event.is_legacy and not {EDIT, FINISH} <= set(overview["off"])

    def on_prompt(self) -> Answer:
        prompt = self.event.prompt
        if not prompt.strip() or OPENING in prompt[:300]:
            return {}
        # A stale overview is trusted if it says to watch turns. At worst, a turn's start is recorded for nothing.
        saved = self.shared_notes.read("overview") or {"off": []}
        if not self.event.is_legacy and (self._watches_turns(saved) or self._watches_turns(self.overview())):
            self.conversation.begin_turn()
        may_be_about_code = prompt.count(" ") > 1 or not prompt.replace(" ", "").strip(".!?\n").isalpha()
        is_client_command = prompt.lstrip().startswith(("/", "!"))
        if self.event.wants_answer and may_be_about_code and not is_client_command:
            return self.event.with_context(self.load_answers().for_prompt())
        return {}

    def on_edit(self) -> Answer:
        root_prefix = f"{self.root}{os.sep}"
        paths = [
            path.removeprefix(root_prefix).replace(os.sep, "/")
            for path in self.event.edited_files()
            if path.startswith(root_prefix)
        ]
        if not paths and not self.event.runs_commands:
            return {}
        self.conversation.record_tool_use(paths, self.event.runs_commands)
        overview = self.overview()
        # A decision is told once, but its forbidden patterns are checked after every edit.
        relevant = [
            decision
            for decision in overview["decisions"]
            if decision["forbids"]
            or not self.conversation.told.has(f"{decision['uid']}{self.event.agent_key}")
        ]
        if EDIT in overview["off"] or not relevant:
            return {}
        if self.event.runs_commands:
            paths += self._changed_by_commands()
        prefixes = tuple(prefix for decision in relevant for prefix in decision["starts"])
        paths = [path for path in paths if path.startswith(prefixes)]
        return self.event.with_context(self.load_answers().after_edit(paths)) if paths else {}

    def _changed_by_commands(self) -> list[str]:
        """The files that have changed since the agent's previous command, or else since the turn began."""
        if (turn_start := self.conversation.turn_start()) is None:
            return []
        began, tree_at_start = turn_start
        seen = self.conversation.notes.read("seen") or tree_at_start.uncommitted
        now = read_work_tree(self.root).uncommitted
        self.conversation.notes.write("seen", now)
        changed = {path for path, version in now.items() if version != seen.get(path)}
        return sorted(self.conversation.own_changes(changed, began))

    def on_finish(self) -> Answer:
        overview, turn_start, notes = self.overview(), self.conversation.turn_start(), self.conversation.notes
        if overview["has_task"]:
            self.load_answers().save_progress()
        if turn_start is None or FINISH in overview["off"] or self.event.is_legacy:
            return {}
        _, tree_at_start = turn_start
        tree = read_work_tree(self.root)
        may_continue = self.event.may_continue and not notes.has("went-on")
        # Findings that were raised are checked again even if nothing can be said, to count those that were fixed.
        needs_check = notes.has("raised") or (may_continue and tree != tree_at_start)
        if not needs_check or list(tree) == notes.read("checked"):
            return {}
        from cadre.capture.preparing import prepare_worker

        prepare_worker()  # The worker starts up while the answers are imported.
        answer = self.load_answers().at_finish(may_continue)
        notes.write("checked", tree)
        return answer

    def on_compact(self) -> Answer:
        self.conversation.told.clear()
        if self.overview()["has_task"]:
            self.load_answers().save_progress()
        return {}

    def on_subagent(self) -> Answer:
        from cadre.setup.clients.rules import always_on_rule

        return {} if SUBAGENT in self.overview()["off"] else self.event.with_context(always_on_rule())

    def answer(self) -> Answer:
        handlers = {
            START: self.on_start,
            PROMPT: self.on_prompt,
            EDIT: self.on_edit,
            FINISH: self.on_finish,
            COMPACT: self.on_compact,
            SUBAGENT: self.on_subagent,
        }
        try:
            return handlers[self.event.moment]()
        except Exception as error:
            from cadre.tools.gateway import failure

            return self.report_failure(failure(error).text)
        finally:
            if self._stop_timer:
                self._stop_timer()
                self.shared_notes.inside("running").remove(str(os.getpid()))


def _are_unchanged(stamps: dict[str, Stamp]) -> bool:
    for path, before in stamps.items():
        now = stamp(path)
        # SQLite makes an empty write-ahead log for every reader. An empty log counts the same as a missing one.
        is_unused_log = path.endswith("-wal") and now[:1] in ([], [0]) and before[:1] in ([], [0])
        if now != before and not is_unused_log:
            return False
    return True


def _print_answer(answer: Answer) -> None:
    if answer:
        print(json.dumps(answer), flush=True)


def run(arguments: list[str], named_folder: str = "") -> None:
    """Answer the event on stdin. This never fails, as a client would show that at every event, or block the agent."""
    # Otherwise, on Windows, a `git.exe` in the repository would be the one that runs.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    try:
        event = Event(read_payload(), arguments)
        named = named_folder or os.environ.get("CF_PROJECT_ROOT") or os.environ.get("CLAUDE_PROJECT_DIR")
        project, current = find_repository(named or event.folder), find_repository(event.folder)
        # The agent's folder counts if it is another worktree of the project, but not if it is another repository.
        repo = current if project and current and project.common_dir == current.common_dir else project
        if not repo:
            print(f"cf: {named or event.folder} is not a git repository.", file=sys.stderr)
        elif event.moment:
            _print_answer(Hook(event, repo.root, repo.git_dir).answer())
    except Exception as error:
        print(f"cf: {error}", file=sys.stderr)
