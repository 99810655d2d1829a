"""The kinds of thing that a project declares on one line and names by a string elsewhere, such as flags."""

import re
from typing import NamedTuple

from cadre.base.text.terms import words_of


class NamedByString(NamedTuple):
    """A kind of thing that code declares or reads by a string."""

    noun: str
    files: str
    """A pattern for the paths of the files that declare such things. If it is empty, any source file does."""
    declared: str
    """A pattern for a line that declares or reads such a thing. The last group that matches is the name."""
    mentioned: str = r"(?<![\w$-])NAME(?![\w$-])"
    """A pattern for a mention. `NAME` stands for the name, and `KEBAB` and `UPPER` for its words, as in `dry-run` and
    `DRY_RUN`. `STEM` stands for the name of the declaring file."""
    marker: str = ""
    """A pattern that the declaring file must contain."""
    is_local: bool = False
    """Whether each folder can have its own thing of that name."""
    only_if_renamed: bool = False
    """Whether the name can live on once its declaration is removed, as the key of another service's data does."""

    def as_written(self, name: str) -> str:
        """A name as users write it, which for a derived flag or command is not as the code declares it."""
        return "--" * (self.noun == FLAG) + "-".join(words_of(name)) if "KEBAB" in self.mentioned else name

    def mention_pattern(self, name: str, path: str) -> re.Pattern[str]:
        words = words_of(name)
        spellings = {
            "NAME": name,
            "KEBAB": "-".join(words),
            "UPPER": "_".join(words).upper(),
            "STEM": path.rpartition("/")[2].partition(".")[0],
        }
        return re.compile(
            re.sub("|".join(spellings), lambda found: re.escape(spellings[found[0]]), self.mentioned)
        )


QUOTE = "[\"'`]"
GO_FILES, _RUST_FILES, _PYTHON_FILES, _RUBY_FILES = r"\.go$", r"\.rs$", r"\.py$", r"\.rb$"
FLAG, VARIABLE = "The flag", "The environment variable"
_AS_A_COMMAND = r"(?<=\w )KEBAB(?![\w./-])"
_AS_A_KEY = r"(?<![\w.$-])NAME(?=[\"']?(:| =)( |$))"
KINDS = (
    NamedByString(
        VARIABLE,
        "",
        rf"(?i:env)\w*(?:\.\w+|::\w+)?(?:[(\[]\s*{QUOTE}|\.|:\"| = \")([A-Z][A-Z\d_]{{2,}})\b"
        r"|\$\{([A-Z][A-Z\d]*_\w+):[-?]|^\s+([A-Z][A-Z\d]*_\w+): (?:z|Joi)\b",
        r"(?<![\w-])NAME(?![\w-])",
    ),
    NamedByString(
        FLAG,
        "",
        rf"(?i:option|argument|flag|opts\.on|\barg\b|case\b|===?|long:|name:)"
        rf".{{0,40}}?{QUOTE}(?:-\w, *)?(--[a-z][\w-]+)"
        rf"|^\s*{QUOTE}(--[a-z]\w*-[\w-]+){QUOTE},$",
    ),
    NamedByString(
        FLAG,
        GO_FILES,
        r"(?i:flags?)(?:\(\))?\.(?!Get|Lookup|Changed|Mark|Set\()[A-Z]\w*\((?:&[\w.]+, )?\"([a-z][\w-]+)\"",
        r"(?<![\w-])--?NAME(?![\w-])|(?<=Flags\(\)\.)(Get\w+|Lookup|Changed)\(\"NAME\"",
    ),
    NamedByString(
        FLAG,
        _RUST_FILES,
        r"^    (?:pub(?:\(\w+\))? )?([a-z]\w*_\w+): ",
        r"--KEBAB(?![\w-])",
        r"#\[(arg|clap)\(.*\blong\b",
    ),
    NamedByString(
        "The command",
        r"\.(go|py|[jt]s)$",
        r"(?:\bUse: +|\.command\(|\badd_parser\()[\"']([a-z]+(?:-[a-z]+)+)[\"' ]",
        _AS_A_COMMAND,
    ),
    NamedByString(
        "The command",
        _RUST_FILES,
        r"^    ((?:[A-Z][a-z]+){2,})(?:,|\(| \{)",
        _AS_A_COMMAND,
        r"derive\(.*Subcommand",
    ),
    NamedByString(
        "The setting", GO_FILES, r"\b(?:yaml|toml|mapstructure|koanf):\"([a-z]+[A-Z_-][\w-]+)", _AS_A_KEY
    ),
    NamedByString("The key", GO_FILES, r"\bjson:\"([a-z]+[A-Z_]\w+)", _AS_A_KEY, only_if_renamed=True),
    NamedByString(
        "The setting",
        _PYTHON_FILES,
        r"^    ([a-z]\w*_\w+): ",
        r"(?<![\w.$-])([A-Z]+_)?UPPER(?=[=:`])",
        r"\(BaseSettings\)",
    ),
    NamedByString(
        "The feature flag",
        r"(?i)(^|/)(feature.?)?(flags|features|toggles)\.(json|ya?ml|[jt]s|py)$",
        r"^\s*[\"']?([a-z]+[_-][\w-]+)[\"']?: (?i:true|false)\b",
        r"(?<=\([\"':])NAME(?![\w-])",
    ),
    NamedByString("The setting", r"(^|/)config/.*\.rb$", r"\bconfig\.x\.([\w.]+) = ", r"(?<=\.x\.)NAME\b"),
    NamedByString(
        "The setting",
        "",
        rf"\b(?i:\w*(?:config|settings?|cfg|conf|viper))(?:\.\w*(?i:get|fetch|dig)\w*)?(?:\[\"\w+\"\])*"
        rf"[(\[]{QUOTE}([\w.-]+){QUOTE}",
    ),
    NamedByString("The column", r"(^|/)db/schema\.rb$", r"^\s+t\.(?!index|check)\w+ \"(\w+_\w+)\""),
    NamedByString(
        "The column", r"(?i)(^|/)(schema|structure|latest)\.sql$", r"^\s+[`\"]?([a-z]+_\w+)[`\"]? [A-Za-z]"
    ),
    NamedByString(
        "The column",
        r"\.prisma$",
        # A list, or a field that is named after its type, is a relation, and code has that name for the other model.
        r"^  ([a-z]+[A-Z_]\w+) +(?!\w+\[|(?i:\1)\b)[A-Z]",
        r"(?<![\w$-])NAME(?=:)|(?<=\.)NAME\b",
    ),
    NamedByString(
        "The relation",
        _PYTHON_FILES,
        r"\brelated_name=[\"'](\w+)",
        r"(?<=\.)NAME(?=\.(all|count|create|exists|filter)\b)|(?<=_related\([\"'])NAME(?=__|\b)",
    ),
    NamedByString(
        "The enum value",
        _RUBY_FILES,
        r"(?<=[{\[,] )([a-z]+_\w+): (?=\d|\"\w+\")(?=.*\})",
        r"(?<=\.)NAME[?!]",
        r"\n  enum ",
    ),
    NamedByString(
        "The factory or trait",
        r"factories(/.*)?\.rb$",
        r"^\s*(?:factory|trait)[ (]:(\w+)",
        r"\b(create|build)(_list|_stubbed)?[ (](:\w+, |\d+, )*:NAME\b",
    ),
    NamedByString(
        "The template",
        r"\.(html|gohtml|tmpl|tpl)$",
        r"\{\{-? *(?:define|block) \"([\w./-]+)\"",
        r"(?:(?<=template \")|(?<=include \"))NAME(?=\")",
    ),
    NamedByString(
        "The template function",
        GO_FILES,
        r"^\s+\"(\w+)\": ",
        r"(?:(?<=\{\{)|(?<=\{\{ )|(?<=\| ))NAME(?=( .*)?\}\})",
        r"template\.FuncMap\{",
    ),
    NamedByString(
        "The feature",
        r"(^|/)Cargo\.toml$",
        r"^([a-z][\w-]*) = [\[{]",
        r"(?:(?<=feature = \")|--features[ =]\"?(?:[\w/-]+,)*)NAME(?![\w/-])",
        is_local=True,
    ),
    NamedByString(
        "The service",
        r"(^|/)(docker-)?compose[\w.-]*\.ya?ml$",
        r"^  ([a-z][\w-]*):$",
        r"compose (?:-f \S+ )*(?:exec|logs|restart|run)(?: -[\w-]+)* NAME(?![\w-])",
    ),
    NamedByString(
        "The command", r"\.php$", r"\$signature = [\"'](\w[\w-]*:[\w:-]+)", r"(?<![\w:-])NAME(?![\w:-])"
    ),
    NamedByString(
        "The string", r"/values/strings\.xml$", r"<string name=\"(\w+)", r"(?:R\.string\.|@string/)NAME\b"
    ),
    NamedByString("The rake task", r"\.rake$", r"^\s+task[ (]:?(\w+)", r"(?<![\w:])STEM:NAME(?![\w:])"),
    NamedByString(
        "The make target",
        r"(?i)(^|/)makefile$|\.mk$",
        r"^([a-z][\w-]*):(?!=)",
        r"\bmake +NAME(?![\w-])",
        is_local=True,
    ),
    NamedByString(
        "The script",
        r"(^|/)package\.json$",
        r"^\s+\"([a-z][\w:-]*)\": \"(?![\^~\d<>*]|workspace:|npm:|catalog:)",
        r"\b(?:npm run|(?:yarn|pnpm|bun)(?: run)?) +NAME(?![\w:-])",
        is_local=True,
    ),
)
