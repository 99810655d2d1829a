"""Running every check, repairing what can be repaired, and reporting."""

from collections.abc import Iterator
from typing import Any

from cadre.base import config
from cadre.base.errors import CadreError
from cadre.base.reply import Block, Reply, Selection
from cadre.base.text import paths
from cadre.base.text.quoting import counted
from cadre.setup.doctor import databases, installation
from cadre.setup.doctor.finding import Finding, Level
from cadre.workspace.workspace import Workspace

_PRIORITY = {Level.FAULT: 5, Level.WARNING: 4, Level.HINT: 2, Level.OK: 1}


def _run_check(name: str, findings: Iterator[Finding]) -> Iterator[Finding]:
    """Run a check's generator, and report its failure as a fault so that the other checks still run."""
    try:
        yield from findings
    except (CadreError, OSError) as error:
        yield Finding(name, Level.FAULT, str(error))


def _check_settings(workspace: Workspace) -> Iterator[Finding]:
    warnings: list[str] = []
    config.load(workspace.repo.root, warnings.append)
    _ = workspace.settings  # This repeats the warnings, which are reported as findings instead.
    workspace.warnings = [warning for warning in workspace.warnings if warning not in warnings]
    yield from (Finding("settings", Level.WARNING, warning) for warning in warnings)


def examine(workspace: Workspace, verify: bool = True, handshake: bool = False) -> list[Finding]:
    """Run all checks. `verify` checks the databases' integrity, and `handshake` starts each client's server."""
    repo = workspace.repo
    findings = list(_run_check("settings", _check_settings(workspace)))
    # The settings say where the databases are.
    if all(finding.level is not Level.FAULT for finding in findings):
        findings += _run_check("index", databases.check_index(workspace, verify))
        findings += _run_check("state", databases.check_state(workspace, verify))
    findings += _run_check("hooks", installation.check_hooks(repo))
    findings += _run_check("agent hooks", installation.check_agent_hooks(repo))
    findings += _run_check("clients", installation.check_clients(repo, handshake))
    return findings


def _repair(findings: list[Finding]) -> tuple[list[str], list[Finding]]:
    """Run the findings' repairs. Returns what was done, and a fault for each repair that failed."""
    done, failed = [], []
    for finding in findings:
        try:
            done += [finding.repair()] if finding.repair else []
        except (CadreError, OSError) as error:
            failed.append(Finding(finding.check, Level.FAULT, f"the repair fell short: {error}"))
    return list(dict.fromkeys(done)), failed


def _file_blocks(field: str, label: str, reasons: dict[str, str]) -> Iterator[Block]:
    """A block for each file, ranked so that under a tight budget every reason keeps some of its files."""
    by_reason: dict[str, list[str]] = {}
    for path, reason in reasons.items():
        by_reason.setdefault(reason, []).append(path)
    for reason, names in sorted(by_reason.items()):
        for rank, path in enumerate(names):
            yield Block((f"{label} ({reason}): {paths.shown(path)}",), -rank, item=(field, path, reason))


def report(
    workspace: Workspace, findings: list[Finding], list_files: bool, repaired: list[str] | None = None
) -> Reply:
    faults = sum(finding.level is Level.FAULT for finding in findings)
    facts: dict[str, Any] = {
        "healthy": not faults,
        "pending_capture": False,
        "failed_capture": None,
        "degraded": False,
    }
    for finding in findings:
        facts |= finding.facts
    facts["problems"] = [
        finding.line() for finding in findings if finding.level in (Level.FAULT, Level.WARNING)
    ]
    if repaired is not None:
        facts["repaired"] = repaired
    blocks = [Block((f"{counted(faults, 'fault')} found." if faults else "Healthy.",), 9)]
    blocks += [Block((f"repaired: {action}",), 3) for action in repaired or []]
    blocks += [
        Block((finding.line(),), _PRIORITY[finding.level], rest=lambda _: "[cut]") for finding in findings
    ]
    list_files = list_files and "files" in facts.get("index", {})
    if list_files:
        skipped, unparsed = databases.incomplete_files(workspace)
        blocks += _file_blocks("skipped", "skipped", skipped)
        blocks += _file_blocks("unparsed", "no definitions", unparsed)

    def data(selection: Selection) -> dict[str, Any]:
        lists: dict[str, Any] = {"skipped": [], "unparsed": []} if list_files else {}
        for field, path, reason in selection.items():
            lists[field].append({"path": path, "reason": reason})
        return lists

    return Reply(blocks, facts, exit_code=int(faults > 0), data_of_shown=data)


def doctor(workspace: Workspace, repair: bool) -> Reply:
    if not repair:
        return report(workspace, examine(workspace, handshake=True), list_files=True)
    done, failed = _repair(examine(workspace))
    return report(workspace, failed + examine(workspace, handshake=True), list_files=True, repaired=done)
