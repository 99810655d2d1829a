"""Reading the decisions in the checkout's files. The same commit gives the same result in every clone."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cadre.base.errors import CadreError
from cadre.base.model import FileInfo, Role, Skip
from cadre.base.text import paths
from cadre.decisions.model import Decision, decision_from_json, search_terms
from cadre.workspace.workspace import Workspace

if TYPE_CHECKING:
    from cadre.decisions.markdown import Record

DEFAULT_FOLDER = "docs/decisions"
NOT_A_RECORD = re.compile(r"(readme|_?index|toc)\.md$|(adr[-_])?template|[\d-]*template\.md$", re.IGNORECASE)


class Records(NamedTuple):
    decisions: Sequence[Decision] = ()
    """The decisions, oldest first. They have no numbers yet."""
    terms: Mapping[str, Mapping[str, float]] = {}
    """The search terms of each uid."""
    problems: Mapping[str, str] = {}
    """For each file that is left out, the reason."""
    folder: str | None = None
    """Where most exported files are, and so where a new decision is written. None if nothing was exported."""


def is_record_path(path: str, role: Role) -> bool:
    is_in_place = role is Role.ADR or (path.startswith(f"{DEFAULT_FOLDER}/") and role is not Role.VENDORED)
    return is_in_place and path.endswith(".md") and not NOT_A_RECORD.match(path.rpartition("/")[2])


def read_records(workspace: Workspace) -> Records:
    """The decisions in the checkout's files. This warns of each file that is left out."""
    view = workspace.view
    files = view.remember("record files", lambda: _record_files(view.files.values()))
    if not files:
        return Records()
    # Masking and the anchors of ordinary records depend on more than the files' own content.
    secrets = hashlib.sha256(ascii(sorted(workspace.secrets)).encode()).hexdigest()
    records = view.remember(("records", secrets), lambda: _read_all(workspace, files, secrets))
    for path, reason in records.problems.items():
        workspace.warn(f"The decision in {paths.shown(path)} is left out: {reason}.")
    return records


def _record_files(files: Iterable[FileInfo]) -> list[FileInfo]:
    return sorted(
        info
        for info in files
        if info.path.endswith(".md") and is_record_path(info.path, info.role)
        if info.skip not in (Skip.EXCLUDED, Skip.SYMLINK)
    )


def _read_all(workspace: Workspace, files: Sequence[FileInfo], secrets: str) -> Records:
    from cadre.decisions.code import Code
    from cadre.decisions.implied import with_implied_anchors
    from cadre.decisions.markdown import Record

    code = Code(workspace)
    keys = {info.path: ("record", info.path, info.blob, secrets) for info in files}
    parsed = {path: code.past.memo.get(key) for path, key in keys.items()}
    new = {info.path: _parse(workspace, info) for info in files if parsed[info.path] is None}
    code.past.memo.put(
        (keys[path], entry) for path, entry in new.items() if not workspace.view.files[path].skip
    )
    records, problems, folders = {}, {}, Counter[str]()
    for path, (fields, problem, is_exported) in (parsed | new).items():
        if is_exported:
            folders[path.rpartition("/")[0]] += 1
        if fields is None:
            problems[path] = problem
        else:
            records[path] = Record(decision_from_json(fields[0])._replace(file=path), *fields[1:])
    records = _without_copies(records, problems)
    decisions = with_implied_anchors(code, link_successors(records), records)
    decisions.sort(key=lambda decision: (decision.history[0].at, decision.file))
    terms = {decision.uid: search_terms(decision) for decision in decisions}
    return Records(decisions, terms, problems, folders.most_common(1)[0][0] if folders else None)


def _parse(workspace: Workspace, info: FileInfo) -> "tuple[Record | None, str, bool]":
    """(record or None, why there is none, whether cf exported the file). The last is known of a damaged file too."""
    from cadre.decisions import markdown

    if info.skip:
        return None, f"its file is not indexed ({info.skip})", False
    is_exported = False
    try:
        source = workspace.source(info.path)
        is_exported = markdown.is_exported(source.text)
        record = markdown.read(info.path.rpartition("/")[2], source.data, workspace.settings.encodings)
        return markdown.masked(record, workspace.mask), "", is_exported
    except CadreError as error:
        return None, str(error).rstrip("."), is_exported


def _without_copies(records: Mapping[str, "Record"], problems: dict[str, str]) -> dict[str, "Record"]:
    """Keep one file for each uid: the likeliest original. Files that were copied from it are added to `problems`."""
    from cadre.decisions.markdown import file_name, stable_uid

    sharing = defaultdict(list)
    for path, record in records.items():
        sharing[record.decision.uid].append(path)

    def signs_of_a_copy(path: str) -> tuple[bool, bool, bool, int]:
        record, name = records[path], path.rpartition("/")[2]
        ends_in_uid = name.endswith(f"-{record.decision.uid[:6]}.md")
        return not record.has_id, name != file_name(record.decision), not ends_in_uid, len(name)

    kept = {}
    for original, *others in (sorted(group, key=signs_of_a_copy) for group in sharing.values()):
        kept[original] = records[original]
        for path in others:
            record = records[path]
            if record.has_id:
                problems[path] = (
                    f"it has the same id as {paths.shown(original)}. "
                    "To make it a decision of its own, delete `cadre:` and what is under it from its front matter"
                )
            elif not records[original].has_id:
                # Ordinary records in two folders have the same name and title.
                uid = stable_uid(path, record.decision.title)
                kept[path] = record._replace(decision=record.decision._replace(uid=uid))
    return kept


def link_successors(records: Mapping[str, "Record"]) -> list[Decision]:
    """The records' decisions, with each successor's file name or number turned into a uid. The keys are paths."""
    decisions = []
    for path, record in records.items():
        decision, successor = record.decision, record.successor
        if successor and not decision.superseded_by:
            name = rf"(adr-?)?0*{successor.lstrip('0')}\D" if successor.isdigit() else re.escape(successor)
            sibling = re.compile(re.escape(path[: path.rfind("/") + 1]) + name + "[^/]*$", re.IGNORECASE)
            uids = (other.decision.uid for other_path, other in records.items() if sibling.match(other_path))
            decision = decision._replace(superseded_by=next(uids, ""))
        decisions.append(decision)
    return decisions
