"""The table of languages, and which one a file is written in. Cheap: no grammar is loaded here."""

import re
from typing import NamedTuple


class Language(NamedTuple):
    name: str
    files: str
    """Suffixes and whole file names, in lower case."""
    grammar: str = ""
    """`module` or `module:function` after `tree_sitter_`; empty for prose, which is scanned by lines."""
    queries: str = ""
    """The query files to join, in order of precedence; by default the one named after the language."""
    interpreters: str = ""
    public: str = ""
    """If given, only a declaration that matches this before the end of its name is exported."""
    private: str = ""
    """A declaration that matches this before the end of its name is not exported."""
    code: bool = True


_EXPORT = r"\b(export|exports|declare)\b"
_HIDDEN_MEMBER = r"\bprivate\s|#\w+$"

LANGUAGES = {
    language.name: language
    for language in (
        Language(
            "python", ".py .pyi .pyw", "python", interpreters="python pypy", private=r"\b_(?!_\w+__$)\w*$"
        ),
        Language(
            "javascript",
            ".js .jsx .mjs .cjs",
            "javascript",
            "ecmascript javascript",
            interpreters="node nodejs",
            public=_EXPORT,
            private=_HIDDEN_MEMBER,
        ),
        Language(
            "typescript",
            ".ts .mts .cts",
            "typescript:language_typescript",
            "ecmascript typescript",
            interpreters="ts-node tsx deno bun",
            public=_EXPORT,
            private=_HIDDEN_MEMBER,
        ),
        Language(
            "tsx",
            ".tsx",
            "typescript:language_tsx",
            "ecmascript typescript",
            public=_EXPORT,
            private=_HIDDEN_MEMBER,
        ),
        Language("go", ".go", "go", private=r"\b[a-z_]\w*$"),
        Language("rust", ".rs", "rust", public=r"\b(pub|impl|macro_export)\b"),
        Language("java", ".java", "java", public=r"\b(public|protected)\s", private=r"\bprivate\s"),
        Language("markdown", ".md .markdown .mdx .mdc", code=False),
        Language("rst", ".rst .rest", code=False),
    )
}

_BY_FILE = {file: row.name for row in LANGUAGES.values() for file in row.files.split()}
_BY_INTERPRETER = {program: row.name for row in LANGUAGES.values() for program in row.interpreters.split()}
_SNIFFED = 20_000
_SHEBANG = re.compile(r"#! *\S*/(?:env +(?:-\S+ +|\w+=\S* +)*)?([a-z-]+)[\d.]*(?:\s|$)")
_CPP = re.compile(
    r"^[ \t]*(?:namespace\b[\w: ]*(?:\{|$)|template ?<|class \w[\w ]*(?:[:{;]|$)|(?:public|private):"
    r"|using namespace |#include <\w+>)",
    re.MULTILINE,
)
_RST = re.compile(r"^\.\. (?:[\w:-]+::|_[^\n]+:)|^\S[^\n]*\n(?:={3,}|-{3,}|~{3,})\n\n", re.MULTILINE)


def language_of(path: str, text: str = "") -> str:
    """The language's name, or an empty string for plain text. `text` settles what the name leaves open."""
    name = path.rpartition("/")[2].lower()
    suffix = name[name.rfind(".") :] if "." in name else ""
    if suffix == ".h" and _CPP.search(text, 0, _SNIFFED):
        return "cpp"
    if suffix == ".txt" and _RST.search(text, 0, _SNIFFED):
        return "rst"
    if known := _BY_FILE.get(name) or _BY_FILE.get(suffix):
        return known
    if name.startswith(("dockerfile.", "containerfile.")) and suffix != ".dockerignore":
        return "dockerfile"
    shebang = _SHEBANG.match(text, 0, 200)
    return _BY_INTERPRETER.get(shebang[1], "") if shebang else ""


def is_code(language: str) -> bool:
    """Whether this is a programming language, as opposed to prose, data or configuration."""
    return language in LANGUAGES and LANGUAGES[language].code


def is_prose(language: str) -> bool:
    return language in LANGUAGES and not LANGUAGES[language].grammar
