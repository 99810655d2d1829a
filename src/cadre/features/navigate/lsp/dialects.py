"""What differs between language servers: a row for each language."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Dialect(NamedTuple):
    family: str
    language_ids: Mapping[str, str]
    """The LSP language id for each file suffix."""
    project_files: tuple[str, ...]
    """Prefixes of the names of the files that define a project."""
    tool: str
    """The other program that the server needs, such as `node`."""
    settings_files: str
    """A pattern for the names of settings files. The next two patterns find the paths in settings and in code."""
    paths_in_settings: str
    paths_in_code: str
    environment: Mapping[str, str]
    """Variables that keep the server and its tool off the network."""
    options: Mapping[str, Any]
    preferences: Mapping[str, Any]
    server: str = ""
    """The server's program. Empty for TypeScript, among whose several servers `locate.py` chooses."""
    homes: tuple[tuple[str, str], ...] = ()
    """Where toolchains and dependencies are kept, as pairs of an environment variable and its default."""
    steering_files: str = ""
    """A pattern for the files by which a repository can make the tool run another program."""
    status_notice: str = ""
    """The notification that says the project is loaded, for a server that gives partial answers until then."""


# Servers would download the types of a JavaScript project's dependencies. Each has its own setting against that.
_NO_DOWNLOADS = {
    "disableAutomaticTypeAcquisition": True,
    "tsserver": {"automaticTypeAcquisition": {"enabled": False}},
}
_GOPLS = {"pullDiagnostics": True, "diagnosticsTrigger": "Save"}
# Build scripts and procedural macros are off, because they would run the project's code.
_RUST_ANALYZER = {
    "cargo": {"buildScripts": {"enable": False}, "features": "all", "extraArgs": ["--locked"]},
    "procMacro": {"enable": False},
    "checkOnSave": False,
    "cachePriming": {"enable": False},
}
_QUOTED_PATH = r'"((?:\.\.|\./|/|[A-Za-z]:[/\\])[^"\n]*)"'

_ROWS = (
    Dialect(
        family="typescript",
        language_ids={
            **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
            **dict.fromkeys((".js", ".mjs", ".cjs"), "javascript"),
            ".tsx": "typescriptreact",
            ".jsx": "javascriptreact",
        },
        project_files=("tsconfig", "jsconfig", "package", "pnpm-lock", "yarn.lock"),
        tool="node",
        settings_files=r"(?:^|/)(?:[^/]*[tj]sconfig[^/]*|package)\.json$",
        paths_in_settings=_QUOTED_PATH,
        paths_in_code=r"""(?:\b(?:from|import|require)\s*\(?|<reference\s+(?:path|types)\s*=)"""
        r"""\s*["'`]((?:\.|/|[A-Za-z]:)[^"'`\n]*)""",
        environment={"npm_config_offline": "true"},
        options={
            "disableAutomaticTypingAcquisition": True,
            "disablePushDiagnostics": True,
            "userPreferences": _NO_DOWNLOADS,
            # A syntax server would answer from one file alone while the project loads.
            "tsserver": {"useSyntaxServer": "never"},
        },
        preferences=_NO_DOWNLOADS,
    ),
    Dialect(
        family="go",
        language_ids={".go": "go"},
        project_files=("go.mod", "go.sum", "go.work"),
        tool="go",
        settings_files=r"(?:^|/)go\.(?:mod|work)$",
        paths_in_settings=r'(?<![^\s"])((?:\.\.|\./|/(?!/)|[A-Za-z]:\\)[^\s"]*)',
        paths_in_code=r'"(\.\./[^"\n]*)"\s*$',
        environment={
            "GOPROXY": "off",
            "GOSUMDB": "off",
            "GOTOOLCHAIN": "local",
            "CGO_ENABLED": "0",
            "GOCACHE": "{scratch}",
            "GOPLSCACHE": "{scratch}",
            "XDG_CONFIG_HOME": "{scratch}",
        },
        options=_GOPLS,
        preferences=_GOPLS,
        server="gopls",
        homes=(("GOMODCACHE", "~/go/pkg/mod"), ("GOPATH", "~/go"), ("GOROOT", "/usr/local/go")),
    ),
    Dialect(
        family="rust",
        language_ids={".rs": "rust"},
        project_files=("Cargo.",),
        tool="cargo",
        settings_files=r"(?:^|/)Cargo\.toml$",
        paths_in_settings=_QUOTED_PATH,
        paths_in_code=rf"(?:\bpath\s*=|\binclude\w*!\s*\()\s*{_QUOTED_PATH}",
        environment={
            "CARGO_NET_OFFLINE": "true",
            "RUSTUP_AUTO_INSTALL": "0",
            "CARGO_TARGET_DIR": "{scratch}",
        },
        options=_RUST_ANALYZER,
        preferences=_RUST_ANALYZER,
        server="rust-analyzer",
        homes=(("CARGO_HOME", "~/.cargo"), ("RUSTUP_HOME", "~/.rustup")),
        steering_files=r"(?:^|/)(?:\.cargo(?:/config[^/]*)?|rust-toolchain[^/]*|\.?rust-(?:analyzer|project)\.\w+)$",
        status_notice="experimental/serverStatus",
    ),
)
DIALECTS = {row.family: row for row in _ROWS}
