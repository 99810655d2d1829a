"""The `cf` command. Each subcommand is a module of its own name in `cli/commands/`, loaded only when used."""

import atexit
import gc
import importlib
import io
import os
import re
import sys
from pathlib import Path

import click

from cadre.cli import commands

_GROUPS = {
    "Start here": ["query", "read", "search", "review", "init"],
    "Code": ["code", "edit", "blame", "projects"],
    "Running": ["run", "test", "output"],
    "Memory": ["decision", "drift", "task", "memory"],
}


def _set_short_help(command: click.Command) -> None:
    """Uses the help's first sentence as the summary. click wraps an explicit summary, but truncates a derived one."""
    command.short_help = re.split(r"(?<=\.)\s", " ".join((command.help or "").split()))[0]
    for subcommand in command.commands.values() if isinstance(command, click.Group) else ():
        _set_short_help(subcommand)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(file.stem.replace("_", "-") for file in Path(commands.__path__[0]).glob("[!_]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(importlib.import_module(f"{commands.__name__}.{name}"), name)
        _set_short_help(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        names = self.list_commands(ctx)
        others = [name for name in names if not any(name in group for group in _GROUPS.values())]
        for title, group in (_GROUPS | {"Upkeep": others}).items():
            loaded = ((name, self.get_command(ctx, name)) for name in group)
            rows = [(name, cmd.short_help or "") for name, cmd in loaded if cmd and not cmd.hidden]
            with formatter.section(title):
                formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if near := get_close_matches(args[0], names, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near[0]!r}?")
        return super().resolve_command(ctx, args)


@click.group(
    "cf",
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.option(
    "-C",
    "directory",
    metavar="DIR",
    type=click.Path(path_type=Path),
    envvar=["CF_PROJECT_ROOT", "DEVCTX_PROJECT_ROOT"],
    help="Work in this folder. Any subfolder of a repository will do.",
)
@click.option("--json", "as_json", is_flag=True, hidden=True)
@click.version_option(None, "--version", package_name="cadre-fabric", message="cf (Cadre Fabric) %(version)s")
@click.pass_context
def cf(ctx: click.Context, directory: Path | None, as_json: bool) -> None:
    """Cadre Fabric: the code and decisions that a task needs, within a token budget.

    Start with `cf query "how are sessions signed"` in any git repository. With no command and no terminal, this is
    the MCP server.
    """
    try:
        ctx.meta["directory"] = Path(os.path.expanduser(directory or ".")).absolute()  # noqa: PTH111
    except FileNotFoundError:
        raise click.ClickException("The current folder is gone. Change to another, or use -C.") from None
    ctx.meta["as_json"] = as_json
    if ctx.invoked_subcommand is None:
        if sys.stdin is None or sys.stdin.isatty():
            click.echo(ctx.get_help())
        else:
            from cadre.cli.commands.serve import serve

            ctx.invoke(serve)


def main() -> None:
    # Garbage collection while modules load, and again at exit, would cost a short command a fifth of its time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # cf's matrices are small, so numpy's threads only take CPU from git. `putenv` leaves `os.environ` as it is,
    # and the user's commands get their variables from there.
    os.putenv("OPENBLAS_NUM_THREADS", "1")
    if sys.platform == "win32":
        # Otherwise a `git.exe` in the repository would be the one that runs.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace", newline="\n")
    cf()
