"""Printing findings as GitHub workflow annotations or as SARIF, which CI systems show beside the code."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import click

from cadre.cli.invoke import finish

if TYPE_CHECKING:
    from cadre.tools.gateway import Outcome

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "github", "sarif"]),
    default="text",
    help="github prints annotations for a workflow.",
)


class Annotation(NamedTuple):
    rule: str
    path: str
    line: int
    message: str
    level: str = "warning"


def drift_annotations(data: Mapping[str, Any]) -> Iterator[Annotation]:
    for decision in data["decisions"]:
        message = f"Decision #{decision['id']} is {decision['state']}: {decision['title']}"
        for anchor in decision["anchors"]:
            yield Annotation("stale-decision", anchor.partition("::")[0], 1, message)
    for mention in data["docs"]:
        yield Annotation("stale-doc", mention["path"], mention["line"], f"`{mention['name']}` was removed.")


def review_annotations(data: Mapping[str, Any]) -> Iterator[Annotation]:
    for finding in data["findings"]:
        rule = finding["kind"].partition(",")[0].replace(" ", "-")
        level = "warning" if finding["certain"] else "note"
        for place in finding["places"]:
            yield Annotation(rule, place["path"], place["line"], finding["message"], level)


def _github_escape(text: str, separators: str = "") -> str:
    return "".join(f"%{ord(char):02X}" if char in f"%\r\n{separators}" else char for char in text)


def _as_github(findings: Iterable[Annotation]) -> str:
    return "\n".join(
        f"::{'notice' if finding.level == 'note' else 'warning'} file={_github_escape(finding.path, ':,')},"
        f"line={finding.line},title={finding.rule}::{_github_escape(finding.message)}"
        for finding in findings
    )


def _as_sarif(findings: Iterable[Annotation]) -> str:
    from urllib.parse import quote

    def result(finding: Annotation) -> dict[str, Any]:
        region = {"startLine": max(finding.line, 1)}
        place = {"artifactLocation": {"uri": quote(finding.path)}, "region": region}
        return {
            "ruleId": finding.rule,
            "level": finding.level,
            "message": {"text": finding.message},
            "locations": [{"physicalLocation": place}],
        }

    run = {"tool": {"driver": {"name": "cadre-fabric"}}, "results": list(map(result, findings))}
    return json.dumps({"version": "2.1.0", "runs": [run]}, ensure_ascii=False)


def finish_as(
    output_format: str,
    outcome: "Outcome",
    to_annotations: Callable[[Mapping[str, Any]], Iterable[Annotation]],
) -> NoReturn:
    """Print an outcome in the format that --format names, and exit."""
    if output_format != "text" and not outcome.error:
        text = (_as_github if output_format == "github" else _as_sarif)(to_annotations(outcome.data))
        caveats = (*outcome.data.get("limits", ()), *outcome.data.get("unfinished", ()))
        outcome = outcome._replace(text=text, warnings=(*outcome.warnings, *caveats))
    finish(outcome)
