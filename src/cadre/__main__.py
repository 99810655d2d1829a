"""Starts `cf`. An agent's hook runs many times in a turn, so it enters before the command line's imports."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["claude-hook"] and "--help" not in sys.argv:
        from cadre.agent_hooks.entry import run

        run(sys.argv[2:])
    else:
        from cadre.cli import main as command_line

        command_line.main()


if __name__ == "__main__":
    main()
