"""The names of the read modes. They stand apart so that listing the tools loads no reading code."""

from typing import Literal

Mode = Literal[
    "outline", "signatures", "symbol", "range", "full", "explain", "map", "anchored", "diff", "raw"
]
