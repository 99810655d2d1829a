"""The user's approval of a repository's playbook, and what the playbook may do without it. No tool can approve one."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

from cadre.base.reply import Reply
from cadre.base.text import paths
from cadre.store import approvals
from cadre.tools.playbooks.definition import Playbook
from cadre.workspace.workspace import Workspace

_APPROVAL_KIND = "playbook"
_TOOLS_REACHING_OUTSIDE = ("global_memory", "cross_project")
_DELETING_ACTIONS = ("reset", "compact", "prune", "cancel")


def restriction(workspace: Workspace, playbook: Playbook) -> str:
    """Return the message that refuses a step of an unapproved playbook. Empty for a built-in or approved one."""
    if not playbook.path or approvals.is_approved(
        workspace.state, _APPROVAL_KIND, playbook.path, playbook.fingerprint
    ):
        return ""
    return (
        f"This step needs the user's approval of {paths.shown(playbook.path)} as it is now. "
        f"They can read it, and then run `cf playbook {shlex.quote(playbook.name)} --approve`."
    )


def needs_approval(tool: str, arguments: Mapping[str, Any]) -> bool:
    """Whether a step reaches outside the repository or deletes data. Commands and edits are refused elsewhere."""
    return tool in _TOOLS_REACHING_OUTSIDE or arguments.get("action") in _DELETING_ACTIONS


def set_approval(workspace: Workspace, playbook: Playbook, approved: bool) -> Reply:
    if not playbook.path:
        return Reply.of(f"{playbook.name} is built in, and needs no approval.", {"approved": True})
    if not approved:
        approvals.revoke(workspace.state, _APPROVAL_KIND, playbook.path)
        return Reply.of(f"{paths.shown(playbook.path)} is not approved any more.", {"approved": False})
    approvals.approve(workspace.state, _APPROVAL_KIND, playbook.path, playbook.fingerprint)
    lines = [f"Approved {paths.shown(playbook.path)} until its content changes. Its steps:"]
    lines += [step.as_line(step.arguments) for step in playbook.steps]
    lines += [f"Defaults: {json.dumps(playbook.defaults, ensure_ascii=False)}"] if playbook.defaults else []
    return Reply.of("\n".join(lines), {"approved": True})
