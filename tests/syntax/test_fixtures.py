"""Each language's fixture gives the outline beside it. `UPDATE_OUTLINES=1` rewrites those for review."""

import os
from pathlib import Path

import pytest

from cadre.syntax.errors import syntax_errors
from cadre.syntax.languages import LANGUAGES
from cadre.syntax.parse import parse

FIXTURES = Path(__file__).parent / "fixtures"


def fixture_of(language):
    (path,) = (path for path in FIXTURES.glob(f"{language}.*") if path.suffix != ".outline")
    return path


def outline(name, text):
    parsed = parse(name, text)
    for found in parsed.definitions:
        notes = [found.signature, *found.decorators, *([repr(found.comment)] if found.comment else [])]
        place = f"{found.start}/{found.line}-{found.end}"
        yield f"{place} {'+' if found.exported else '-'} {found.kind} {found.qualified}: {' | '.join(notes)}"
    for imported in parsed.imports:
        yield " ".join([f"{imported.line}-{imported.end} import", imported.module, *imported.names])
    if parsed.comments:
        yield "comments " + " ".join(f"{first}-{last}" for first, last in parsed.comments)


@pytest.mark.parametrize("language", LANGUAGES)
def test_outline(language):
    path = fixture_of(language)
    text = path.read_text("utf-8")
    actual = "".join(f"{line}\n" for line in outline(path.name, text))
    if os.environ.get("UPDATE_OUTLINES"):
        (FIXTURES / f"{language}.outline").write_text(actual, "utf-8")
    assert parse(path.name, text).language == language
    assert syntax_errors(path.name, text) == ()
    assert actual == (FIXTURES / f"{language}.outline").read_text("utf-8")
