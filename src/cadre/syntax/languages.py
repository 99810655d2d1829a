"""The table of languages, and which one a file is written in. Cheap: no grammar is loaded here."""

import re
from functools import partial
from typing import NamedTuple

from cadre.base.text.patterns import lazy_pattern


class Language(NamedTuple):
    name: str
    files: str
    """Suffixes and whole file names, in lower case."""
    grammar: str = ""
    """`module` or `module:function` after `tree_sitter_`; empty for a language with its own scanner."""
    queries: str = ""
    """The query files to join, in order of precedence; by default the one named after the language."""
    interpreters: str = ""
    public: str = ""
    """If given, only a declaration that matches this before the end of its name is exported."""
    private: str = ""
    """A declaration that matches this before the end of its name is not exported."""
    code: bool = True
    misread: str = ""
    """Valid text that the grammar trips over. It is overwritten with `filler` unless that parses worse."""
    filler: str = " "
    fatal: str = ""
    """Text that would crash the grammar. A file that has it is taken as plain text."""
    preprocessed: bool = False
    """Whether the language has `#if`."""
    family: str = ""
    """Languages of one family can call each other. By default it is the language's own name."""
    script: str = ""
    """For a file that embeds code: the language in which its scripts are parsed."""
    expressions: str = ""
    """Finds the expressions of a template. The last group that matched is the code."""
    inline: str = ""
    """The language of those expressions if it is not that of the scripts, and after a space another grammar for it."""
    is_component: bool = False


_ecmascript = partial(
    Language, family="typescript", public=r"\b(export|exports|declare)\b", private=r"\bprivate\s|#\w+$"
)
_component = partial(Language, family="typescript", script="typescript", is_component=True)
# Macros in a declaration: `class FOO_EXPORT Bar`, `void f() LOCKS_EXCLUDED(mutex);`, a lone `Q_OBJECT`.
_C_MACROS = (
    r"\b(?<!#define )[A-Z][A-Z0-9_]{0,40}(?:EXPORT|_API|EXTERN|INLINE|NODISCARD|CDECL)(?= +[A-Za-z_])"
    r"|(?<=class )[A-Z][A-Z0-9_]{2,40}(?= (?!final)\w+ ?[:{])"
    r"|(?<= )(?:[A-Z]{2,20}_){1,5}(?:BY|REQUIRED|EXCLUDED|LOCK_FUNCTION)\([^()\n]{0,80}\)(?= ?[;{=])"
    r"|(?<=\()(?:WINAPI|NTAPI|PASCAL|CALLBACK|APIENTRY)(?= ?\*)"
    r"|(?:\A|(?<![,\\])\n)[ \t]{0,8}[A-Z_][A-Z0-9_]{4,60}(?=\n)"
)
# Since Go 1.26, `new` also takes a value. The grammar knows it only with a type.
_GO_NEW_OF_A_VALUE = r"""\bnew(?=\((?:["`\d&!-]|[\w.\[\]]+[({ ]))"""
# A primary constructor on a line of its own (an indented one shows by its `val` that it is no secondary one),
# the keyword of an annotation class, and an annotation on an accessor.
# Macros that only wrap ordinary items, to put them behind a feature or to pin them. Without its name, such a macro
# reads as a block, and the items in it as definitions.
_RUST_WRAPPERS = r"(?m)^(cfg_(?!if!)\w+|feature|pin_project)!(?= \{$)"
_KOTLIN_WRAPPED = (
    r"(?<=\n)(?: {1,40}(?=[@\w ]{0,60}constructor\([^()]{0,200}\bva[lr] ))?"
    r"(?:@?\w+ ){0,5}constructor\((?:[^()]|\([^()]{0,200}\)){0,2000}\)"
    r"|\bannotation(?= class )|(?:@\w+(?:\([^()\n]{0,200}\))? ){2,6}(?=(?:\w+ )?annotation class )"
    r"|@\w+(?:\([^()\n]{0,200}\))?(?=\s{1,40}[gs]et\()"
    # Newer than the grammar: context parameters, `$$"…"`, and the guard of a `when` branch.
    r'|\bcontext\([^()\n]{0,200}\)(?=\s{1,40}(?:\w+ )*(?:fun|va[lr]) )|\${2,9}(?=")|(?<=\w) if [^\n{}]{1,200}?(?= ->)'
)
# Preact and Solid write `<label class="wide" for="name">`.
_KEYWORD_AS_AN_ATTRIBUTE = r"""(?<=\s)(?:class|default|for|if|in)(?==["'{])"""
# The space before a generic call signature, where the member before it has no semicolon.
_TYPESCRIPT_OVERLOAD = r"(?<=\n ) (?=<[\sA-Z])"

_VUE = r"""\{\{(.{0,2000}?)\}\}|\s(?:v-|[:@#])[\w:.\[\]-]*=(?:"([^"]*)"|'([^']*)')"""
_BRACES = r"\{(?:[#:@]\w+)?((?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+)\}|\s(?:use|transition|in|out|animate):(\w+)"
STYLESHEETS = (".css", ".less", ".sass", ".scss")
_JINJA = r"""\{\{(.{0,2000}?)\}\}|\{%-?\s*\w+(.{0,2000}?)%\}|\son[a-z]+="([^"]*)\""""
_BLADE = (
    r"\{\{(.{0,2000}?)\}\}|\{!!(.{0,2000}?)!!\}|@php\b(?!\()(.{0,9000}?)@endphp|<\?php(.{0,9000}?)\?>"
    r"|@\w+ ?\(((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+)\)"
)

LANGUAGES = {
    language.name: language
    for language in (
        Language(
            "python",
            ".py .pyi .pyw",
            "python",
            interpreters="python pypy",
            private=r"\b_(?!_\w+__$)\w*$",
            fatal=r"\n[ \t]{400}",
        ),
        _ecmascript(
            "javascript",
            ".js .jsx .mjs .cjs",
            "javascript",
            "ecmascript javascript jsx",
            interpreters="node nodejs",
            misread=_KEYWORD_AS_AN_ATTRIBUTE,
            filler="x",
        ),
        _ecmascript(
            "typescript",
            ".ts .mts .cts",
            "typescript:language_typescript",
            "ecmascript typescript",
            interpreters="ts-node tsx deno bun",
            misread=_TYPESCRIPT_OVERLOAD,
            filler=";",
        ),
        _ecmascript("tsx", ".tsx", "typescript:language_tsx", "ecmascript typescript jsx"),
        Language("go", ".go", "go", private=r"\b[a-z_]\w*$", misread=_GO_NEW_OF_A_VALUE, filler="n"),
        Language("rust", ".rs", "rust", public=r"\b(pub|impl|macro_export)\b", misread=_RUST_WRAPPERS),
        Language("java", ".java", "java", public=r"\b(public|protected)\s", private=r"\bprivate\s"),
        Language(
            "csharp",
            ".cs .csx",
            "c_sharp",
            public=r"\b(public|protected|namespace)\s",
            preprocessed=True,
            private=r"\bprivate\s",
        ),
        Language(
            "kotlin",
            ".kt .kts",
            "kotlin",
            family="java",
            misread=_KOTLIN_WRAPPED,
            private=r"\b(private|internal)\s",
        ),
        Language("php", ".php .phtml", "php:language_php", interpreters="php", private=r"\bprivate\s"),
        Language("swift", ".swift", "swift", private=r"\b(file)?private\s"),
        Language("c", ".c .h", "c", private=r"\bstatic\s", misread=_C_MACROS, preprocessed=True),
        Language(
            "cpp",
            ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .tpp .inl",
            "cpp",
            "cpp c",
            family="c",
            private=r"\bstatic\s",
            misread=_C_MACROS,
            preprocessed=True,
        ),
        Language(
            "ruby",
            ".rb .rake .gemspec .jbuilder .ru rakefile gemfile",
            "ruby",
            interpreters="ruby",
            private=r"\bprivate\s",
        ),
        Language(
            "shell",
            ".sh .bash .zsh .ksh",
            "bash",
            interpreters="sh bash zsh ksh dash ash",
            private=r"\b_\w*$",
        ),
        Language("dart", ".dart", "dart", private=r"\b_\w*$"),
        Language("scala", ".scala .sc", "scala", private=r"\bprivate\b", family="java"),
        Language("elixir", ".ex .exs", "elixir", private=r"\bdef(macro)?p\s"),
        Language("lua", ".lua", "lua", interpreters="lua luajit", private=r"\blocal\s"),
        Language("protobuf", ".proto"),
        _component("vue", ".vue", expressions=_VUE),
        _component("svelte", ".svelte", expressions=_BRACES),
        _component("astro", ".astro", expressions=_BRACES),
        Language(
            "html",
            ".html .htm .jinja .jinja2 .j2 .njk .twig .tmpl .gohtml .hbs",
            script="javascript",
            expressions=_JINJA,
        ),
        Language(
            "erb",
            ".erb",
            family="ruby",
            script="javascript",
            inline="ruby",
            expressions=r"<%[-=]{0,2}(.{0,5000}?)-?%>",
        ),
        Language(
            "blade",
            "",
            family="php",
            script="javascript",
            expressions=_BLADE,
            inline="php php:language_php_only",
        ),
        Language("notebook", ".ipynb", family="python", script="python"),
        Language("sql", ".sql", code=False),
        Language("hcl", ".tf .tfvars .hcl", "hcl", code=False),
        Language("dockerfile", ".dockerfile dockerfile containerfile", "containerfile", code=False),
        Language("json", ".json .jsonc", "json", code=False),
        Language("yaml", ".yaml .yml", "yaml", code=False, fatal=r"(?m)^(?:[ \t]|[-?:][ \t]){120}"),
        Language("toml", ".toml pipfile", "toml", code=False),
        Language("markdown", ".md .markdown .mdx .mdc", code=False),
        Language("rst", ".rst .rest", code=False),
    )
}

_BY_FILE = {file: row.name for row in LANGUAGES.values() for file in row.files.split()}
_BY_INTERPRETER = {program: row.name for row in LANGUAGES.values() for program in row.interpreters.split()}
_SNIFFED = 20_000
_SHEBANG = lazy_pattern(r"#! *\S*/(?:env +(?:-\S+ +|\w+=\S* +)*)?([a-z-]+)[\d.]*(?:\s|$)")
_CPP = lazy_pattern(
    r"^[ \t]*(?:namespace\b[\w: ]*(?:\{|$)|template ?<|class \w[\w ]*(?:[:{;]|$)|(?:public|private):"
    r"|using namespace |#include <\w+>)",
    re.MULTILINE,
)
_FLOW = lazy_pattern(r"(?m)^[/* ]+@flow\b")
_RST = lazy_pattern(r"^\.\. (?:[\w:-]+::|_[^\n]+:)|^\S[^\n]*\n(?:={3,}|-{3,}|~{3,})\n\n", re.MULTILINE)


def language_of(path: str, text: str = "") -> str:
    """The language's name, or an empty string for plain text. `text` settles what the name leaves open."""
    name = path.rpartition("/")[2].lower()
    suffix = name[name.rfind(".") :] if "." in name else ""
    if name.endswith(".blade.php"):
        return "blade"
    if suffix == ".h" and _CPP.search(text, 0, _SNIFFED):
        return "cpp"
    if suffix in (".js", ".jsx") and _FLOW.search(text, 0, _SNIFFED):
        return "tsx"  # JavaScript's grammar cannot read Flow's types, and TypeScript's reads most of them.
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
    return language in ("markdown", "rst")


def family(language: str) -> str:
    return (LANGUAGES[language].family or language) if language in LANGUAGES else language


def is_embedding(language: str) -> bool:
    """Whether files of this language embed code in other text, as components, templates and notebooks do."""
    return language in LANGUAGES and bool(LANGUAGES[language].script)
