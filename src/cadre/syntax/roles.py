"""What a file is for, and whether a program wrote it."""

import re

from cadre.base.config import Settings
from cadre.base.hidden import hidden_by
from cadre.base.model import Kind, Parsed, Role, Skip
from cadre.base.secrets.file_kinds import is_secret_path
from cadre.base.text.patterns import lazy_pattern
from cadre.syntax.languages import is_code, is_prose

_VENDORED = lazy_pattern(
    r"(^|/)(_?vendor(ed)?|third[_-]?party|node_modules|extern(als?)?|cextern|site-packages)/", re.I
)
_TEST_FOLDER = lazy_pattern(
    r"(^|/)(tests|__tests__|specs?|testdata|test[_-]data|e2e|[\w.]+[.-]tests?|__mocks__)/", re.I
)
# A package may ship a `test` or `testing` module of helpers, so these count only near the root of a project.
_ROOT_TEST_FOLDER = lazy_pattern(
    r"^(test|testing)/|(^|/)src/(test([A-Z]\w*)?|[a-z]\w*Test)/|^(packages|crates|libs?|apps)/[^/]+/test/"
)
_TEST_NAME = lazy_pattern(
    r"^(test_.*|tests\.\w+|conftest\.py|.*[_.-](test|spec|unittest)\.\w+|.*[a-z]Tests?\.\w+)$"
)
_EXAMPLE = lazy_pattern(
    r"(^|/)(examples?|samples?|demos?|tutorials?|galleries|docs?/gallery|\w*bench(es|marks?)?)/", re.I
)
_TEMPLATES = lazy_pattern(
    r"(?i)(^|/)(\w*templates?|views?|layouts?|partials?|components?|pages|src)/.*\.(?!ipynb)\w+$"
)
_PACKAGE_PATH = lazy_pattern(r"/(java|kotlin)/.*")
_DOC_FOLDER = lazy_pattern(r"(^|/)(docs?|documentation|man)/", re.I)
_DOC_NAME = lazy_pattern(r"^(readme|contributing|install|faq|security)\b|\.(adoc|mdc|mdx|org|pod|tex)$", re.I)
_CHANGELOG = lazy_pattern(
    r"(^|/)(change_?logs?|changes|history|news|releases?|release[_-]?notes|whats_?-?new|\w+_(changes|whats_new))"
    r"(\.[\w.]+$|$|/|[_.-]\d)",
    re.I,
)
_CONFIG = lazy_pattern(
    r"\.(json[c5]?|ya?ml|toml|ini|cfg|conf|properties|gradle|tf|tfvars|hcl|mod|cmake|mk|csproj|in|lock)$"
    r"|^(\.[^/]+|\w*(make|docker|container|just|gem|rake)file.*|requirements.*\.txt|cmakelists\.txt|pom\.xml|\w+rc)$",
    re.I,
)
# Code in languages that have no grammar here.
_OTHER_CODE = lazy_pattern(
    r"\.(pyx|pxd|sql|erl|hs|ml|clj|pl|pm|r|jl|mm?|zig|nim|graphql|f90|ps1"
    r"|fs|vb|groovy|sol|cu)$",
    re.I,
)
_GENERATED_NAME = lazy_pattern(
    r"([.-]min\.(js|css|mjs)|\.(js|css)\.map|[.-]lock(\.json|\.yaml|b)?|(^|/)(go\.sum|npm-shrinkwrap\.json))$"
    r"|(^|/)(dist|build)/(assets|static|chunks)/.*[-.][\w-]{8,}\.(js|css)$"
    r"|/skills/cadre-\w+/SKILL\.md$"
)
_GENERATED_MARK = lazy_pattern(
    r"^\s*(//|#|/?\*|<!--|--|;).*(@generated\b|(?i:generated)\b.*DO NOT EDIT)|\Aversion https://git-lfs"
    r'|^\.\\" .*(?i:generated) (by|from)\b',  # A man page that a tool wrote.
    re.M,
)
_BINARY_NAME = lazy_pattern(
    r"\.(png|jpe?g|gif|ico|webp|bmp|tiff?|pdf|woff2?|[ot]tf|eot|zip|gz|bz2|xz|jar|whl|mo|pyc|class|so|dll|dylib|exe"
    r"|wasm|mp[34]|wav|ogg|np[yz])$",
    re.I,
)
_LOCALE = lazy_pattern(
    r"(?:^|/)(?:locales?|langs?|i18n|l10n|translations?|messages)/(?:[\w-]+/)*?(?:\w+\.)?"
    r"([a-z]{2})(?:[_-][\w-]+|[A-Z][A-Za-z])?(?:/|\.\w+$)"
)
_MIGRATION = lazy_pattern(
    r"(?:^|/)(?:(?:\w+[_-])?(?:migrations?|migrate)|versions)/(?:.*/)?(?:[^/]*\d{2}|[Vv]?\d+_)[^/]*$"
    r"|(?:^|/)(?:migrations|alembic)/versions/"
)
_MINIFIED_LINE = 1_000
_MINIFIED_SIZE = 10_000
_MANY_RETURNS = 20


def role_of(path: str, parsed: Parsed) -> Role:
    name = path.rpartition("/")[2]
    code = is_code(parsed.language) or bool(_OTHER_CODE.search(name))
    # `com/example/` is a package's name, not a folder of examples.
    folders = _PACKAGE_PATH.sub("/", path)
    if _VENDORED.search(folders):
        return Role.VENDORED
    if parsed.language in ("html", "notebook") and not _TEMPLATES.search(path):
        # A page outside the templates is most often built, a doc or a fixture.
        return Role.DATA if parsed.language == "html" else Role.EXAMPLE
    if code and (_TEST_NAME.match(name) or _in_test_folder(folders)):
        return Role.TEST
    if code:
        return Role.EXAMPLE if _EXAMPLE.search(folders) or _DOC_FOLDER.match(folders) else Role.SOURCE
    if _in_test_folder(folders):
        return Role.DATA
    if is_prose(parsed.language) or _DOC_NAME.search(name):
        return _prose_role(path, parsed)
    if _CONFIG.search(name):
        return Role.CONFIG
    is_plain_text = name.endswith(".txt") or "." not in name
    is_doc = is_plain_text and (_DOC_FOLDER.search(path) or _CHANGELOG.search(path))
    return _prose_role(path, parsed) if is_doc else Role.DATA


def _in_test_folder(path: str) -> bool:
    return bool(_TEST_FOLDER.search(path) or _ROOT_TEST_FOLDER.search(path))


def _prose_role(path: str, parsed: Parsed) -> Role:
    if any(definition.kind == Kind.ADR for definition in parsed.definitions):
        return Role.ADR
    return Role.CHANGELOG if _CHANGELOG.search(path) else Role.DOC


def looks_generated(text: str, language: str) -> bool:
    """Whether a text is marked as generated, or is minified. Only prose may have very long lines."""
    if _GENERATED_MARK.search("\n".join(text[:1_000].split("\n")[:10])):
        return True
    is_large = len(text) > _MINIFIED_SIZE or language == "javascript"  # A bundler writes small files too.
    is_minified = is_large and len(text) > _MINIFIED_LINE * (text.count("\n") + 1)
    # Many short lines of licences can hide that a bundle has all of its code on a few lines.
    long_lines = (line for line in text.split("\n") if len(line) > _MINIFIED_SIZE)
    is_a_bundle = language == "javascript" and any(
        line.count("return") > _MANY_RETURNS for line in long_lines
    )
    return is_a_bundle or (is_minified and not is_prose(language))


def skip_unread(path: str, size: int, settings: Settings) -> Skip | None:
    """Why a file is skipped, as far as its path and size tell. None if it is to be read."""
    if is_secret_path(path):
        return Skip.SECRET
    if hidden_by(settings.hiding, path):
        return Skip.EXCLUDED
    if size > settings.max_file_bytes:
        return Skip.TOO_LARGE
    if _BINARY_NAME.search(path):
        return Skip.BINARY
    return Skip.GENERATED if _GENERATED_NAME.search(path) else None


def can_wait(path: str) -> bool:
    """Whether a first answer about the source can do without this file: a test, its data, or a translation."""
    return _in_test_folder(_PACKAGE_PATH.sub("/", path)) or locale_of(path) not in ("", "en")


def is_a_module_of_tests(name: str) -> bool:
    """Whether a module within a source file holds its tests, as `mod tests` and `mod login_tests` do in Rust."""
    return name in ("test", "tests") or name.endswith("_tests")


def is_in_examples(path: str) -> bool:
    return bool(_EXAMPLE.search(path))


def locale_of(path: str) -> str:
    """The language of a translation file, such as `de`; empty for any other file."""
    return match[1] if (match := _LOCALE.search(path)) else ""


def family_of_copies(path: str) -> str:
    """A pattern that a file shares with its other translations, or with the other migrations. Empty if neither."""
    if match := _LOCALE.search(path):
        return path[: match.start(1)] + re.sub(r"^[\w-]+", "*", path[match.start(1) :])
    return re.sub(r"(migrations?|migrate|versions)/.*", r"\1/*", path) if is_migration(path) else ""


def is_migration(path: str) -> bool:
    return bool(_MIGRATION.search(path))
