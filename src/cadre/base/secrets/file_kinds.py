"""What a file's name says about the secrets in it."""

import re
from enum import Enum, auto

from cadre.base.text.patterns import lazy_pattern

_SECRET_FILE = lazy_pattern(
    r"""(?:^|/)(?:
      \.env(?:[._-][^/]*)? | [^/]+\.env | [._]netrc | \.(?:pgpass|pypirc|htpasswd|git-credentials|s3cfg)
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)? | [^/]+\.(?:key|p12|pfx|jks|keystore|ppk|kdbx|tfstate(?:\.backup)?)
    | \.aws/credentials | \.docker/config\.json | \.kube/config
    | \.?credentials\.json | \.?secrets\.(?:json|toml|ya?ml)
    )$""",
    re.VERBOSE,
)
_LOCAL_SETTINGS = lazy_pattern(
    r"(?:^|/)(?:\.envrc(?:\.\w+)?|\.flaskenv|\.dev\.vars|\.npmrc|\.secrets?|local\.settings\.json|[^/]+\.tfvars)$"
)
_SAMPLE_FILE = lazy_pattern(
    r"(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema)(?:$|[._-])"
)
_CODE_FILE = lazy_pattern(
    r"\.(?:[cm]?[jt]sx?|py[iwx]?|rb|rake|erb|go|php|rs|java|kts?|groovy|gradle|scala|swift|dart|cs|fs|vb|c|h|cc|[ch]pp"
    r"|m|lua|exs?|pl|r|vue|svelte|astro|ipynb|tf|hcl|proto|graphqls?|gql)$"
)
_TRANSLATIONS = lazy_pattern(r"(?:^|/)(?:locales?|i18n|l10n|langs?|languages|translations?)/|\.pot?$")


class TextKind(Enum):
    """What kind of text is masked. It decides whether a bare (unquoted) word can be a secret."""

    CODE = auto()
    """Source code, in which a bare word is an identifier."""
    SETTINGS = auto()
    """Text such as YAML or a shell script, in which a bare word is a literal."""
    MIXED = auto()
    """A command's output or a note, which may quote both code and settings."""
    TRANSLATIONS = auto()
    """Translations. Ordinary words are never secrets here."""
    REPLY = auto()
    """A reply that cf has built from masked parts. Its `name: value` lines are layout, and not settings."""


def text_kind_of(path: str) -> TextKind:
    path = path.lower()
    if _TRANSLATIONS.search(path) and not path.endswith((".py", ".go", ".rb")):
        return TextKind.TRANSLATIONS
    if _CODE_FILE.search(path):
        return TextKind.CODE
    return TextKind.MIXED if path.endswith((".md", ".mdx", ".rst", ".txt", ".html")) else TextKind.SETTINGS


def is_secret_path(path: str) -> bool:
    """Whether a file exists to hold secrets, so that none of it may be stored or shown."""
    path = path.lower().replace("\\", "/")
    name = path.rpartition("/")[2]
    if not _SECRET_FILE.search(path):
        return False
    return not (_SAMPLE_FILE.search(name) or _CODE_FILE.search(name) or name.endswith(".md"))


def is_local_settings(path: str) -> bool:
    """Whether a file may be read, but holds one machine's secrets where git does not track it."""
    return bool(_LOCAL_SETTINGS.search(path.lower()))
