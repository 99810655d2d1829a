import click

from cadre.cli.invoke import reply_options, run_tool, typed_text

_session_id_option = click.option(
    "--session-id", metavar="ID", help="This task, instead of the branch's current one."
)


@click.group()
def turn() -> None:
    """Keep a task's goal, progress and next step across sessions."""


@turn.command()
@click.argument("text", required=False)
@click.option("--prompt", metavar="TEXT", help="The same as TEXT.")
@_session_id_option
@click.option("--ensure-session/--no-ensure-session", default=True, help="Whether a new task is stored.")
@reply_options
def start(text: str | None, prompt: str | None, session_id: str | None, ensure_session: bool) -> None:
    """Continue the task that TEXT is about, or begin one. `-` reads stdin. The prompt is not stored."""
    run_tool(
        "smart_turn",
        phase="start",
        prompt=typed_text(text or prompt or ""),
        session_id=session_id,
        ensure_session=ensure_session,
    )


@turn.command()
@click.option(
    "--event", type=click.Choice(["milestone", "blocker", "task_complete"]), help="Sets the status."
)
@click.option("--summary", metavar="TEXT", help="What was done; for a blocker, what is in the way.")
@click.option("--next-step", metavar="TEXT", help="What to do on resuming.")
@click.option("--goal", metavar="TEXT", help="State the task's goal.")
@click.option("--decision", "decisions", metavar="TEXT", multiple=True, help="A choice made in this task.")
@click.option("--pin", "pins", metavar="TEXT", multiple=True, help="Context to keep in view.")
@click.option("--unblock", is_flag=True, help="Clear the blockers.")
@_session_id_option
@reply_options
def end(
    event: str | None,
    summary: str | None,
    next_step: str | None,
    goal: str | None,
    decisions: tuple[str, ...],
    pins: tuple[str, ...],
    unblock: bool,
    session_id: str | None,
) -> None:
    """Save a checkpoint, with the state of the files that the task has touched."""
    run_tool(
        "smart_turn",
        phase="end",
        event=event or ("milestone" if unblock else None),
        summary=summary and typed_text(summary),
        next_step=next_step and typed_text(next_step),
        session_id=session_id,
        update={
            "goal": goal and typed_text(goal),
            "decisions": list(map(typed_text, decisions)) or None,
            "pinnedContext": list(map(typed_text, pins)) or None,
            "blockers": [] if unblock else None,
        },
    )
