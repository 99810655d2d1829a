from pathlib import Path

import click

from cadre.cli.invoke import reply_options, run_action, run_tool, typed_text

_STATES = ("fresh", "changed", "gone", "unmerged", "unanchored", "hidden", "superseded", "retired")
_anchor_option = click.option(
    "--anchor",
    "anchors",
    metavar="PATH[::SYMBOL]",
    multiple=True,
    help="Its code, folder or glob. Repeatable.",
)


@click.group()
def decision() -> None:
    """Record decisions that are tied to code, and see which have gone stale."""


@decision.command()
@click.argument("title")
@click.argument("rationale")
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Repeatable.")
@_anchor_option
@click.option("--supersedes", metavar="ID", help="The decision that this one replaces.")
@click.option(
    "--forbid", metavar="REGEX", multiple=True, help="No added line of code there may match. Repeatable."
)
@click.option(
    "--requires", metavar="GLOB", multiple=True, help="Such a file must change with it. Repeatable."
)
@reply_options
def add(title: str, rationale: str, supersedes: str | None, **repeatable: tuple[str, ...]) -> None:
    """Record a decision. A RATIONALE of `-` is read from stdin.

    Without --anchor, it is anchored to the files and symbols that its text names unambiguously.
    """
    texts = {"title": typed_text(title), "rationale": typed_text(rationale)}
    lists = {name: list(map(typed_text, values)) for name, values in repeatable.items()}
    run_tool("cf_log_decision", supersedes=supersedes, **texts, **lists)


@decision.command("list")
@click.option("--state", "states", type=click.Choice(_STATES), multiple=True, help="Only these. Repeatable.")
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Only those with this tag. Repeatable.")
@reply_options
def list_(states: tuple[str, ...], tags: tuple[str, ...]) -> None:
    """List decisions with their states, newest first."""
    from cadre.decisions.report import list_decisions

    run_action(
        "decision list", lambda workspace: list_decisions(workspace, states, list(map(typed_text, tags)))
    )


@decision.command()
@click.argument("number", metavar="ID")
@click.option("--stored", is_flag=True, help="Print the copy in state.db, whatever the checkout's files say.")
@reply_options
def show(number: str, stored: bool) -> None:
    """Show a decision, its history, and how its code has changed since."""
    from cadre.decisions import report

    show_decision = report.show_kept_copy if stored else report.show
    run_action("decision show", lambda workspace: show_decision(workspace, number))


@decision.command()
@click.argument("number", metavar="ID")
@_anchor_option
@reply_options
def confirm(number: str, anchors: tuple[str, ...]) -> None:
    """Accept a decision's code as it is now. With --anchor, tie it to that code instead."""
    run_tool("cf_log_decision", confirms=number, anchors=list(map(typed_text, anchors)))


@decision.command()
@click.argument("number", metavar="ID")
@click.option("--reason", metavar="TEXT", default="", help="Kept in its history.")
@reply_options
def retire(number: str, reason: str) -> None:
    """Take a decision out of briefings and checks. It stays on record."""
    from cadre.decisions import recording

    reason = typed_text(reason)
    run_action("decision retire", lambda workspace: recording.retire(workspace, number, reason))


@decision.command()
@click.option("--accept", metavar="COMMIT", default="", help="Record this suggestion.")
@click.option("--dismiss", metavar="COMMIT", default="", help="Do not offer this one again.")
@reply_options
def suggest(accept: str, dismiss: str) -> None:
    """Offer decisions from commits that give a reason, and whose code is still there."""
    from cadre.decisions import suggesting

    if accept and dismiss:
        raise click.UsageError("Give either --accept or --dismiss.")
    if accept or dismiss:
        run_action(
            "decision suggest",
            lambda workspace: suggesting.settle(workspace, accept or dismiss, bool(accept)),
        )
    run_action("decision suggest", suggesting.suggest)


@decision.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), required=False)
@reply_options
def export(folder: Path | None) -> None:
    """Write each decision as a Markdown ADR, to share through git. DIR is docs/decisions by default."""
    from cadre.decisions.exchange import export_decisions

    run_action("decision export", lambda workspace: export_decisions(workspace, folder))


@decision.command("import")
@click.argument("sources", metavar="[PATH]...", type=click.Path(path_type=Path), nargs=-1)
@reply_options
def import_(sources: tuple[Path, ...]) -> None:
    """Read decisions from exported, Nygard or MADR files, folders of them, or Context Fabric's cf.db.

    With no PATH, it reads .context-fabric/cf.db. The repository's own ADRs count without an import.
    """
    from cadre.decisions.exchange import import_decisions

    run_action("decision import", lambda workspace: import_decisions(workspace, sources))
