import os
import sys

from cadre.base import programs
from cadre.setup.clients.parts import is_cf_entry


def test_on_windows_a_program_is_found_by_its_ending_and_never_in_the_current_folder(tmp_path, monkeypatch):
    for name in ("npm.cmd", "bin/npm", "bin/npm.cmd"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATHEXT", os.pathsep.join([".EXE", ".CMD"]))
    monkeypatch.setattr(sys, "platform", "win32")
    assert programs.find_program("npm", [str(tmp_path / "bin")]) == str(tmp_path / "bin/npm.cmd")


def test_under_uvx_the_command_does_not_name_the_cache(tmp_path, monkeypatch):
    (tmp_path / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "archive/abc"))
    monkeypatch.setenv("UV", "/bin/uv")
    program, *arguments = programs.our_command()
    assert (program, arguments[:2]) == ("/bin/uv", ["tool", "run"])
    assert is_cf_entry({"command": program, "args": [*arguments, "serve"]})
