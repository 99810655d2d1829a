"""The usage report as one HTML page, which makes no request for any other file."""

import json
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from cadre.base.errors import CadreError
from cadre.base.secrets.masking import mask
from cadre.base.text import paths
from cadre.base.text.decoding import well_formed
from cadre.store.locations import REPLAY_FILE
from cadre.tools.report import charts, summary
from cadre.tools.report.ledger import Ledger
from cadre.workspace.workspace import Workspace

_SIGNATURE = b'<meta name="generator" content="cf stats">'


class Replay(NamedTuple):
    day: str
    commits: int
    scores: dict[str, dict[str, float]]
    """The percentages, keyed by measure and then by `Briefing` or `BM25`."""


def _last_replay(workspace: Workspace) -> Replay | None:
    path = workspace.locations.shared / REPLAY_FILE
    if not path.exists():
        return None
    try:
        stored = json.loads(path.read_bytes())
        scores = {
            name: {"Briefing": float(score), "BM25": float(stored["bm25"][name])}
            for name, score in stored["briefing"].items()
        }
        return Replay(f"{datetime.fromtimestamp(stored['at']):%Y-%m-%d}", int(stored["commits"]), scores)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        workspace.warn(f"{path} cannot be read. `cf replay` writes it anew.")
        return None


def render(workspace: Workspace, ledger: Ledger, drift: Mapping[str, Any]) -> str:
    """Return the page's HTML. `drift` has the fields of `cf drift --json`, or only `error`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,.0f}".format, "signed": "{:+,.0f}".format}
    page = environment.get_template("page.html.jinja").render(
        project=mask(paths.from_os(workspace.repo.root.name)),
        made=f"{datetime.now():%Y-%m-%d %H:%M}",
        ledger=ledger,
        summary=summary,
        charts=charts,
        drift=drift,
        replay=_last_replay(workspace),
        warnings=workspace.warnings,
    )
    return well_formed(page)


def require_safe_to_overwrite(target: Path, root: Path) -> None:
    """Raise unless the target is new, empty or an earlier report."""
    # A cloned repository can hold a symlink with the target's name, which may point anywhere.
    if target.is_symlink() and target.parent.resolve().is_relative_to(root):
        raise CadreError(f"{target} is a symlink. Name another file, or remove it.")
    if target.is_file():
        with target.open("rb") as existing:
            start = existing.read(500)
        if start and _SIGNATURE not in start:
            raise CadreError(f"{target} exists and is not a report of ours. Name another file, or remove it.")
