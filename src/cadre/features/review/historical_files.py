"""Tells files that are kept up to date from historical files, which say how things were when they were written.

A changelog, a plan or a finished ticket is right to name code that is gone, so the review does not look there.
"""

from collections.abc import Callable, Sequence
from posixpath import dirname, join, splitext

from cadre.base.model import FileInfo, Role
from cadre.base.text.patterns import lazy_pattern
from cadre.drift.docs import intent
from cadre.git import authorship, lineage
from cadre.graph.checkout import Checkout
from cadre.graph.diffs.change import FileChange
from cadre.syntax.languages import is_code
from cadre.syntax.roles import is_migration, locale_of

_HISTORICAL_ROLES = (Role.CHANGELOG, Role.VENDORED, Role.ADR)
_HISTORICAL_PATH = lazy_pattern(
    r"""(?ix)
      (^|/)( \.?plan(s|ning)? | \w+[_-]plans | todos? | backlog | completed | done | tickets | issues
           | sessions | journal | research | reports? | retros?\w* | postmortems? | prds? | brainstorms?
           | handoffs? | openspec | \w*cassettes | \.changeset | old | claudedocs
           | thoughts | investigations? | audits? | scratch | issue_template )/
    | (^|/)(todo|plan|tasks?)[_-][^/]*\.md$
    | (^|/)(19|20)\d\d-?\d\d-?\d\d[^/]*(/|$)
    | (^|/)(specs|features)/\d{3}- | (^|/)specs/(spec-)?\d+[a-z]?-[^/]*\.md$
    | (^|/)((v|version-)\d+\.\d[\w.]*|\d{1,2}-\d+-\d+)/
    | (implementation|review|audit|analysis|report|plan|handoff|summary|todo|ledger|learn(t|ed|ing)|lesson)s?\.md$
    | (^|/)upgrad(e|es|ing)([_-][^/]*)?\.mdx?$
    | (^|/)\d{3,}[_-][^/]*\.sql$ | (snapshot|report)\.json$
    | (^|/)testdata/(snapshots/|.*\.(txt|golden)$)
    | (^|/)(changelog|version[_-]?history)\.\w+$ | baseline[^/]*$ | _todo\.yml$ | (^|/)\.\w+ignore$ | llms-full\.txt$
    | \.(snap|patch|diff|log|pot?|jsonl|csv|svg|skip|bak|disabled)$
    """
)
_READ_BY_EVERYONE = lazy_pattern(
    r"(?i)(^|/)(readme|agents|claude|gemini|contributing|architecture|skill)\.\w+$|/rules/"
)
_TICKET_STATUS = lazy_pattern(
    r"""(?imx) ^(?:[*-]\ +)? [#*\ ]* status\b [*:\s-]* \W{0,3}
    (?: done | completed? | closed | resolved | implemented | shipped
      | to\ ?do | in[\ _-]progress | draft | proposed )\b
    | ^date_created:
    """
)
_HEADING_OF_A_PLAN = lazy_pattern(
    r"""(?imx) \A\s* \#\ .* \b(?: (?:implementation|refactor\w*|migration)\ plan | proposal | prd | rfc )\b
    | ^\#{1,3}\ [\d.\ ]* (?: non.?goals | proposed\ \w+ | (?:success|acceptance)\ criteria | open\ questions
                         | (?:implementation|test|rollout)\ (?:plan|phases) | (?:phase|milestone)\ \d+ )\b
    """
)
_TRANSLATIONS_FOLDER = lazy_pattern(r"(^|/)(locales?|langs?|i18n|l10n|translations?)/")
_ACCOUNT_OF_WORK = lazy_pattern(
    r"\s*(?:[-*+]|\d+\.) +(?:\[[xX]\]|\**(?:Added|Created|Deleted|Fixed|Implemented|Moved|Removed|Renamed|Replaced)\b)"
    r"|\| *(?i:done|fixed|removed) *\|"
)
_TASK_BOX = lazy_pattern(r"(?m)^ *[-*] \[[ xX]\] ")
_DATED_ENTRY = lazy_pattern(r"(?m)^(#+ .*|[^\w\n]*)\b20\d\d-\d\d-\d\d\b")
# Line numbers hold for one commit only, so a doc that cites many of them describes that commit.
_CITED_LINE = lazy_pattern(r"\w\.(?:[jt]sx?|py|rb|go|rs|php|java|kt|cs|vue|svelte):\d+")
_MANY_TASKS, _MANY_ENTRIES, _MANY_CITED_LINES = 15, 3, 8
_LONGEST_DATA_FILE = 2_000
_WRITTEN_BY_THE_BUILD = ("auto-imports.d.ts", "components.d.ts", "typed-router.d.ts", "routeTree.gen.ts")
_WRITTEN_AT_RUN_TIME = (".log", ".pid", ".db", ".sqlite", ".sqlite3")
_PATH_OF_GENERATED_CODE = lazy_pattern(r"(^|/)_*generated_*/|\.gen(erated)?\.\w+$")
_CALLS_ITSELF_GENERATED = lazy_pattern(r"(?i)\W*.*generated\b.*do not edit")
_HEAD_CHARACTERS = 2_000
_LONGEST_HEADER = 200
_RECENT_COMMITS = 10


def is_kept_current(info: FileInfo, read: Callable[[str], str]) -> bool:
    """Whether a file is expected to keep up with the code. `read` gives the text of a path."""
    if info.skip or info.role in _HISTORICAL_ROLES or is_migration(info.path):
        return False
    if info.path.endswith(_WRITTEN_BY_THE_BUILD) or "__snapshots__/" in info.path:
        return False
    if is_code(info.language) and info.role is not Role.DATA:
        return True
    # Translations other than English follow later, and often from another tool.
    locale = locale_of(info.path)
    is_translation = locale or (info.role is not Role.DOC and _TRANSLATIONS_FOLDER.search(info.path))
    if _HISTORICAL_PATH.search(info.path) or (is_translation and locale != "en"):
        return False
    if info.role is not Role.DOC and not info.path.endswith(".md"):
        # A long file of data was saved by a tool.
        is_settings = info.role is Role.CONFIG and "data" not in info.path.split("/")
        return is_settings or bool(locale) or info.lines <= _LONGEST_DATA_FILE
    text = read(info.path)
    is_a_ticket = (
        _TICKET_STATUS.search(text, 0, _HEAD_CHARACTERS) or len(_TASK_BOX.findall(text)) >= _MANY_TASKS
    )
    is_a_plan_or_a_diary = not _READ_BY_EVERYONE.search(info.path) and (
        _HEADING_OF_A_PLAN.search(text)
        or len(_DATED_ENTRY.findall(text)) >= _MANY_ENTRIES
        or len(_CITED_LINE.findall(text)) >= _MANY_CITED_LINES
    )
    return not (is_a_ticket or is_a_plan_or_a_diary or intent.is_about_the_past(info.path, text))


def seems_generated(path: str, text: str) -> bool:
    """Whether the path or the first line of a file that is indexed says that a tool writes it."""
    return bool(
        _PATH_OF_GENERATED_CODE.search(path) or _CALLS_ITSELF_GENERATED.match(text, 0, _LONGEST_HEADER)
    )


def is_kept_by_a_bot(checkout: Checkout, doc_or_folder: str) -> bool:
    """Whether most recent commits to a doc or a folder are a bot's, as they are where CI writes a manual."""
    files = [path for path in checkout.view.files if doc_or_folder in (path, dirname(path))]
    commits = checkout.view.history.hashes_of(files, _RECENT_COMMITS) if doc_or_folder else []
    authors = [commit.author for commit in authorship.log(checkout.repo, ids=commits)] if commits else []
    return 2 * sum(author.endswith("[bot]") for author in authors) > max(len(authors), 2)


def is_singled_out_as_ignored(checkout: Checkout, path: str) -> bool:
    """Whether git's ignore rules cover a tracked file, and not just every file of its folder or its suffix."""
    neighbour = join(dirname(path), f"another{splitext(path)[1]}")
    return "/" in path and lineage.ignored(checkout.repo, [path, neighbour]) == {path}


def is_written_again(checkout: Checkout, files: Sequence[FileChange]) -> bool:
    """Whether the build or the program makes the deleted files, as their names or git's ignore rules show."""
    if any(file.status != "deleted" for file in files):
        return False
    paths = (file.old.path for file in files if not _PATH_OF_GENERATED_CODE.search(file.old.path))
    others = {path for path in paths if not path.endswith(_WRITTEN_AT_RUN_TIME)}
    return not others or lineage.ignored(checkout.repo, others) == others


def is_account_of_work(line: str) -> bool:
    """Whether a line of a doc reports what somebody did, as a ticked box or "- Added x" does."""
    return bool(_ACCOUNT_OF_WORK.match(line))
