import click

from cadre.cli.invoke import reply_options, run_action, run_tool, typed_text


def _parse_arguments(pairs: tuple[str, ...]) -> dict[str, str | list[str]]:
    values: dict[str, list[str]] = {}
    for pair in pairs:
        name, sign, value = pair.partition("=")
        if not (name and sign):
            raise click.UsageError(f"Write an argument as NAME=VALUE, not {pair[:60]!r}.")
        values.setdefault(name, []).append(typed_text(value))
    return {name: items[0] if len(items) == 1 else items for name, items in values.items()}


@click.command()
@click.argument("name", required=False)
@click.argument("pairs", metavar="[ARG=VALUE]...", nargs=-1)
@click.option("--dry-run/--no-dry-run", default=None, help="Show the steps, and run none.")
@click.option("--stop-on-fail/--no-stop-on-fail", default=None, help="Overrides what the playbook says.")
@click.option(
    "--approve/--revoke", default=None, help="Let a project's playbook, as it is now, run and edit."
)
@reply_options
def playbook(
    name: str | None,
    pairs: tuple[str, ...],
    dry_run: bool | None,
    stop_on_fail: bool | None,
    approve: bool | None,
) -> None:
    """Run several tools under one budget. With no NAME, list the playbooks.

    An ARG that is given twice becomes a list, and a VALUE of `-` is read from stdin.

    \b
      cf playbook preflight-merge ref=main
      cf playbook refactor-safe symbol=Session.send --dry-run
    """
    name = typed_text(name or "")
    if approve is None:
        run_tool(
            "smart_playbook",
            name=name,
            args=_parse_arguments(pairs),
            dry_run=dry_run,
            stop_on_fail=stop_on_fail,
        )
    if not name or pairs or dry_run:
        raise click.UsageError("--approve and --revoke take a playbook's NAME, and nothing else.")
    from cadre.tools.playbooks import approval, library

    run_action(
        "approval", lambda workspace: approval.set_approval(workspace, library.find(workspace, name), approve)
    )
