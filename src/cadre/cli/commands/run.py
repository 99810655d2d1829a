import shlex

import click

from cadre.cli.invoke import reply_options, run_tool


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True)
@click.option("--raw", is_flag=True, help="Do not condense. Secrets are still masked.")
@click.option("--timeout", type=float, metavar="SECONDS", help="End the command after this long.")
@click.option("--background", is_flag=True, help="Print an id at once, for `cf output wait`.")
@reply_options
def run(command: tuple[str, ...], raw: bool, timeout: float | None, background: bool) -> None:
    """Run a test, lint, build or read-only command, and print the verdict and every failure.

    There is no shell. The exit status is the command's own, or 126 if the policy refuses it.

    \b
      cf run -- pytest -k login
      cf run "git log --oneline -20"
    """
    line = command[0] if len(command) == 1 else shlex.join(command)
    run_tool("smart_shell", command=line, raw=raw, timeout=timeout, background=background)
