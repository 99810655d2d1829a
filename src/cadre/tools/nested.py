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
    """Its warnings become the outer call's, and a restriction on the outer call holds for it too."""
    caller = workspace.caller
    inner = replace(caller, nested=True, restriction=caller.restriction or restriction)
    outcome = gateway.call(name, arguments, inner)
    for warning in outcome.warnings:
        workspace.warn(warning)
    return outcome


def succeeded(outcome: gateway.Outcome) -> gateway.Outcome:
    """Raises the inner call's error as the outer one's."""
    if outcome.error:
        error = CadreError(outcome.text)
        error.exit_code = outcome.exit_code
        raise error
    return outcome
