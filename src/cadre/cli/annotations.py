"""Findings in the forms that CI systems show beside the code."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import click

from cadre.cli.invoke import finish

if TYPE_CHECKING:
    from cadre.tools.gateway import Outcome

format_option = click.option(
    "--format",
    "form",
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


def of_drift(data: Mapping[str, Any]) -> Iterator[Annotation]:
    for each in data["decisions"]:
        for anchor in each["anchors"]:
            yield Annotation(
                "stale-decision",
                anchor.partition("::")[0],
                1,
                f"Decision #{each['id']} is {each['state']}: {each['title']}",
            )
    for each in data["docs"]:
        yield Annotation("stale-doc", each["path"], each["line"], f"`{each['name']}` was removed.")


def of_review(data: Mapping[str, Any]) -> Iterator[Annotation]:
    """A finding is shown at each of its places."""
    for finding in data["findings"]:
        rule, level = (
            finding["kind"].partition(",")[0].replace(" ", "-"),
            "warning" if finding["certain"] else "note",
        )
        for place in finding["places"]:
            yield Annotation(rule, place["path"], place["line"], finding["message"], level)


def _escaped(text: str, marks: str = "") -> str:
    return "".join(f"%{ord(each):02X}" if each in f"%\r\n{marks}" else each for each in text)


def _github(findings: Iterable[Annotation]) -> str:
    return "\n".join(
        f"::{'notice' if finding.level == 'note' else 'warning'} file={_escaped(finding.path, ':,')},"
        f"line={finding.line},title={finding.rule}::{_escaped(finding.message)}"
        for finding in findings
    )


def _sarif(findings: Iterable[Annotation]) -> str:
    from urllib.parse import quote

    def result(each: Annotation) -> dict[str, Any]:
        place = {"artifactLocation": {"uri": quote(each.path)}, "region": {"startLine": max(each.line, 1)}}
        return {
            "ruleId": each.rule,
            "level": each.level,
            "message": {"text": each.message},
            "locations": [{"physicalLocation": place}],
        }

    run = {"tool": {"driver": {"name": "cadre-fabric"}}, "results": list(map(result, findings))}
    return json.dumps({"version": "2.1.0", "runs": [run]}, ensure_ascii=False)


def finish_as(
    form: str, outcome: "Outcome", findings: Callable[[Mapping[str, Any]], Iterable[Annotation]]
) -> NoReturn:
    if form != "text" and not outcome.error:
        text = (_github if form == "github" else _sarif)(findings(outcome.data))
        outcome = outcome._replace(
            text=text,
            warnings=(
                *outcome.warnings,
                *outcome.data.get("limits", ()),
                *outcome.data.get("unfinished", ()),
            ),
        )
    finish(outcome)
