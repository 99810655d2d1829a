from functools import partial
from typing import TYPE_CHECKING

import click

from cadre.base.reply import Reply
from cadre.base.text.paths import from_os
from cadre.cli.invoke import reply_options, run_action, run_tool, typed_text

if TYPE_CHECKING:
    from cadre.workspace.workspace import Workspace

_MODES = ("discover", "search", "read", "symbol", "deps", "stats", "approve", "revoke")


def _set_approval_reply(name: str, approved: bool, workspace: "Workspace") -> Reply:
    from cadre.features.projects.registry import set_approval

    project = set_approval(workspace, name, approved)
    text = f"{project.name} at {project.place} may {'now' if approved else 'no longer'} be read."
    return Reply.of(text, {"project": project.name, "path": project.place, "approved": approved})


@click.command()
@click.argument("mode", type=click.Choice(_MODES), default="discover")
@click.argument("text", default="")
@click.option("--project", metavar="NAME", help="Only this project; read needs it.")
@click.option("--symbol", metavar="NAME", default="", help="For read: only this definition.")
@click.option("--max-results", type=int, metavar="N", help="For each project (default 5).")
@reply_options
def projects(mode: str, text: str, project: str | None, symbol: str, max_results: int | None) -> None:
    """Look into sibling projects. TEXT is the query, the path, the symbol, or the project to approve or revoke."""
    if mode in ("approve", "revoke"):
        if not text:
            raise click.UsageError(f"Name the project to {mode}; `cf projects` lists them.")
        run_action("projects", partial(_set_approval_reply, typed_text(text), mode == "approve"))
    subject = {"filePath": from_os(text)} if mode == "read" else {"query": typed_text(text)}
    run_tool(
        "cross_project",
        mode=mode,
        project=project or (text if mode in ("deps", "stats") else None),
        symbolName=typed_text(symbol),
        maxResultsPerProject=max_results,
        **subject,
    )
