"""Messages, services and their members, found by scanning: PyPI has no grammar for protobuf."""

import re

from cadre.base.model import Definition, Import, Kind, Parsed
from cadre.syntax.name_table import blank

_KINDS = {"message": Kind.STRUCT, "enum": Kind.ENUM, "service": Kind.INTERFACE, "rpc": Kind.METHOD}
_TOKEN = re.compile(
    r"\b(message|enum|service|rpc)\s+(\w+)[^{};]{0,500}([{;])|\b(\w+) *= *\d[^;{]{0,500};|[{}]"
)
_IMPORT = re.compile(r'^import (?:public )?"(.+)";', re.MULTILINE)
_NOT_CODE = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+\"""", re.DOTALL)
_DEEPEST = 24


def parse_protobuf(text: str) -> Parsed:
    code, lines = _NOT_CODE.sub(lambda found: blank(found[0]), text), text.split("\n")
    found: list[Definition] = []
    around: list[int | None] = []
    line, done = 1, 0
    for token in _TOKEN.finditer(code):
        line, done = line + code.count("\n", done, token.start()), token.start()
        if token[0] == "}":
            if around and (closed := around.pop()) is not None:
                found[closed] = found[closed]._replace(end=line)
            continue
        if (name := token[2] or token[4]) and len(around) < _DEEPEST:
            start = line
            while start > 1 and lines[start - 2].lstrip().startswith("//"):
                start -= 1
            parent = ".".join(found[each].name for each in around if each is not None)
            comment = "\n".join(each.strip("/ \t") for each in lines[start - 1 : line - 1])
            kind, signature = _KINDS.get(token[1], Kind.FIELD), lines[line - 1].strip(" \t{;")[:300]
            found.append(
                Definition(name, kind, parent, signature, start, line, line, True, comment=comment[:600])
            )
        if token[0].endswith("{"):
            around.append(len(found) - 1 if name and len(around) < _DEEPEST else None)
    places = ((each[1], text.count("\n", 0, each.start()) + 1) for each in _IMPORT.finditer(text))
    return Parsed("protobuf", tuple(found), tuple(Import(name, (), at, at) for name, at in places))
