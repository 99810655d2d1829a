"""Calling one tool on behalf of another."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from cadre.base.errors import CadreError
from cadre.tools import gateway
from cadre.workspace.workspace import Workspace


def call(
    workspace: Workspace, name: str, arguments: Mapping[str, Any], restriction: str = ""
) -> gateway.Outcome:
    """Call a tool from inside another. The outer call receives its warnings, and passes on any restriction."""
    caller = workspace.caller
    inner = replace(caller, nested=True, restriction=caller.restriction or restriction)
    outcome = gateway.call(name, arguments, inner)
    for warning in outcome.warnings:
        workspace.warn(warning)
    return outcome


def require_success(outcome: gateway.Outcome) -> gateway.Outcome:
    """Return the outcome of an inner call, or raise its error as the outer call's error."""
    if outcome.error:
        error = CadreError(outcome.text)
        error.exit_code = outcome.exit_code
        raise error
    return outcome
