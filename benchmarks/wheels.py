"""Whether the dependencies resolve from wheels alone, for each supported Python and system. Needs `uv` on PATH.

python benchmarks/wheels.py
"""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SYSTEMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
)
PROJECT = Path(__file__).parent.parent / "pyproject.toml"


def main() -> int:
    failures = 0
    for system, python in product(SYSTEMS, PYTHONS):
        command = [
            "uv",
            "pip",
            "compile",
            "-q",
            PROJECT,
            "--only-binary",
            ":all:",
            "--python-version",
            python,
            "--python-platform",
            system,
        ]
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            check=False,
            env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"},
        )
        failures += bool(done.returncode)
        print(system, python, " ".join(done.stderr.split())[:300] if done.returncode else "ok")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
