"""Messages, services and their members, found by scanning: PyPI has no grammar for protobuf."""

import re

from cadre.base.model import Definition, Import, Kind, Parsed
from cadre.syntax.name_table import blank_matches

_KINDS = {"message": Kind.STRUCT, "enum": Kind.ENUM, "service": Kind.INTERFACE, "rpc": Kind.METHOD}
_TOKEN = re.compile(
    r"\b(message|enum|service|rpc)\s+(\w+)[^{};]{0,500}([{;])|\b(\w+) *= *\d[^;{]{0,500};|[{}]"
)
_IMPORT = re.compile(r'^import (?:public )?"(.+)";', re.MULTILINE)
_NOT_CODE = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+\"""", re.DOTALL)
_DEEPEST = 24


def parse_protobuf(text: str) -> Parsed:
    code, lines = blank_matches(_NOT_CODE, text), text.split("\n")
    definitions: list[Definition] = []
    around: list[int | None] = []
    line, done = 1, 0
    for token in _TOKEN.finditer(code):
        line, done = line + code.count("\n", done, token.start()), token.start()
        if token[0] == "}":
            if around and (closed := around.pop()) is not None:
                definitions[closed] = definitions[closed]._replace(end=line)
            continue
        if (name := token[2] or token[4]) and len(around) < _DEEPEST:
            start = line
            while start > 1 and lines[start - 2].lstrip().startswith("//"):
                start -= 1
            parent = ".".join(definitions[outer].name for outer in around if outer is not None)
            comment = "\n".join(above.strip("/ \t") for above in lines[start - 1 : line - 1])[:600]
            kind, signature = _KINDS.get(token[1], Kind.FIELD), lines[line - 1].strip(" \t{;")[:300]
            definitions.append(
                Definition(name, kind, parent, signature, start, line, line, True, (), comment)
            )
        if token[0].endswith("{"):
            around.append(len(definitions) - 1 if name and len(around) < _DEEPEST else None)
    places = ((match[1], text.count("\n", 0, match.start()) + 1) for match in _IMPORT.finditer(text))
    return Parsed("protobuf", tuple(definitions), tuple(Import(name, (), at, at) for name, at in places))
