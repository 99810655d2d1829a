"""The package as a user gets it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import Project, needs

CHECKOUT = Project(Path(__file__).parent.parent)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """pip builds a wheel from the last commit and installs that. The dependencies are the ones we run on."""
    if not (CHECKOUT.root / ".git").exists():
        pytest.skip("this is not a git checkout")
    target = tmp_path_factory.mktemp("installed")
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--no-cache-dir"]
    source = f"git+{CHECKOUT.root.as_uri()}"
    subprocess.run([sys.executable, "-m", "pip", "install", *options, "--target", target, source], check=True)
    return target


def test_every_file_of_the_package_is_installed(installed):
    names = subprocess.check_output(
        ["git", "ls-tree", "-r", "--name-only", "HEAD:src"], cwd=CHECKOUT.root, text=True
    )
    assert [name for name in names.splitlines() if not (installed / name).is_file()] == []
    assert (installed / "bin" / "cadre").is_file()


def test_a_first_run_works_outside_the_checkout_and_opens_no_connection(installed, project, tmp_path):
    project.commit({"pay.py": "def settle_invoice():\n    return 1\n"})
    project.write({"pay.ts": "export function settleInvoice() {}\n"})
    trace = tmp_path / "trace"
    # strace also sees C libraries, workers and git. The home folder is empty, so no cache can hide a download.
    tracer = [needs("strace"), "-f", "--seccomp-bpf", "-e", "trace=socket,connect,openat", "-o", trace]
    done = subprocess.run(
        [*tracer, installed / "bin" / "cf", "query", "settle invoice"],
        cwd=project.root,
        env=os.environ | {"PYTHONPATH": str(installed), "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert "def settle_invoice" in done.stdout and "function settleInvoice" in done.stdout, done.stderr
    calls = trace.read_text()
    assert f"{installed}/cadre/syntax/queries" in calls and f"{CHECKOUT.root}/src/cadre/" not in calls
    assert not re.findall(r".*AF_INET.*", calls)


def test_no_module_imports_a_network_library():
    network = (
        r"^\s*(?:import|from) (?:socket|ssl|http|urllib3|requests|httpx|aiohttp)\b|urlopen|get_encoding\("
    )
    sources = (CHECKOUT.root / "src").rglob("*.py")
    assert [file for file in sources if re.search(network, file.read_text(encoding="utf-8"), re.M)] == []
