"""What a file's name says about the secrets in it."""

import re
from enum import Enum, auto

_SECRET_FILE = re.compile(
    r"""(?:^|/)(?:
      \.env(?:[._-][^/]*)? | [^/]+\.env | [._]netrc | \.(?:pgpass|pypirc|htpasswd|git-credentials|s3cfg)
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)? | [^/]+\.(?:key|p12|pfx|jks|keystore|ppk|kdbx|tfstate(?:\.backup)?)
    | \.aws/credentials | \.docker/config\.json | \.kube/config
    | \.?credentials\.json | \.?secrets\.(?:json|toml|ya?ml)
    )$""",
    re.VERBOSE,
)
_LOCAL_SETTINGS = re.compile(
    r"(?:^|/)(?:\.envrc(?:\.\w+)?|\.flaskenv|\.dev\.vars|\.npmrc|\.secrets?|local\.settings\.json|[^/]+\.tfvars)$"
)
_SAMPLE_FILE = re.compile(r"(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema)(?:$|[._-])")
_CODE_FILE = re.compile(
    r"\.(?:[cm]?[jt]sx?|py[iwx]?|rb|rake|erb|go|php|rs|java|kts?|groovy|gradle|scala|swift|dart|cs|fs|vb|c|h|cc|[ch]pp"
    r"|m|lua|exs?|pl|r|vue|svelte|astro|ipynb|tf|hcl|proto)$"
)
_TRANSLATIONS = re.compile(r"(?:^|/)(?:locales?|i18n|l10n|langs?|languages|translations?)/|\.pot?$")


class Context(Enum):
    """What kind of text is masked. It decides whether a bare word can be a value."""

    CODE = auto()
    """A bare word is an identifier."""
    SETTINGS = auto()
    """A bare word is a literal, as in YAML or a shell script."""
    MIXED = auto()
    """A command's output or a note, which may quote either."""
    WORDING = auto()
    """Translations. Ordinary words are never secrets here."""
    REPLY = auto()
    """Text that cf has laid out from parts that are masked already. What looks like `name: value` is cf's own."""


def context_of(path: str) -> Context:
    path = path.lower()
    if _TRANSLATIONS.search(path) and not path.endswith((".py", ".go", ".rb")):
        return Context.WORDING
    if _CODE_FILE.search(path):
        return Context.CODE
    return Context.MIXED if path.endswith((".md", ".mdx", ".rst", ".txt", ".html")) else Context.SETTINGS


def is_secret_path(path: str) -> bool:
    """Whether a file exists to hold secrets, so that none of it may be stored or shown."""
    path = path.lower().replace("\\", "/")
    name = path.rpartition("/")[2]
    return bool(_SECRET_FILE.search(path)) and not _SAMPLE_FILE.search(name) and not _is_program(name)


def is_local_settings(path: str) -> bool:
    """Whether a file may be read, but holds one machine's secrets where git does not track it."""
    return bool(_LOCAL_SETTINGS.search(path.lower()))


def _is_program(name: str) -> bool:
    return name.endswith(".md") or bool(_CODE_FILE.search(name))
