"""The types and descriptions of arguments that several tools take."""

from typing import Annotated, Literal

Terms = Annotated[list[str] | None, "5-10 identifiers and synonyms you would grep for. Wrong ones do no harm"]
Detail = Annotated[Literal["minimal", "balanced", "deep"], "minimal shows no code"]
BudgetShare = Annotated[float | None, "Share of the model's window to use at most: 0.01 to 0.20"]
Model = Annotated[str, "The model whose window that is"]
IncludeDrift = Annotated[bool, "Warn when many files differ from HEAD"]
Explain = Annotated[bool, "Name each part of each score"]
SessionId = Annotated[str, "By default, the current task of this branch"]
Verbosity = Annotated[Literal["minimal", "standard", "full"], "minimal takes 200 tokens"]
WHOLE_CHECKPOINT = "The checkpoint's fields as one object; an empty list clears"
