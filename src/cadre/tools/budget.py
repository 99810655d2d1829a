"""The budget arguments that every tool takes."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, closing
from typing import Any, NamedTuple, TypedDict

from cadre.base.errors import CadreError, UsageError
from cadre.base.reply import LARGEST_BUDGET, LEAST_BUDGET
from cadre.base.text.quoting import one_line
from cadre.store import budgets
from cadre.store.locations import STATE_FILE, can_write, fallback_folder
from cadre.store.state import open_durable
from cadre.tools.arguments import coerce, snake_case
from cadre.workspace.workspace import Workspace

_BUDGET_ARGUMENTS = ("max_tokens", "token_budget", "budget_id")
_MAX_ID_LENGTH = 200


class _TokenBudgetObject(TypedDict, total=False):
    id: str
    maxTokens: int
    shared: bool


class Budget(NamedTuple):
    tokens: int | None = None
    shared_id: str = ""


def split_budget(arguments: Mapping[str, Any]) -> tuple[Budget, dict[str, Any]]:
    """Separate the budget arguments from the tool's other arguments. Of several token limits, the lowest holds."""
    others = {name: value for name, value in arguments.items() if snake_case(name) not in _BUDGET_ARGUMENTS}
    given = {
        snake_case(name): value
        for name, value in arguments.items()
        if name not in others and value is not None
    }
    limits = [coerce(int, given["max_tokens"], "max_tokens")] if "max_tokens" in given else []
    shared_id = coerce(str, given.get("budget_id", ""), "budgetId")
    token_budget = coerce(int | _TokenBudgetObject, given.get("token_budget", {}), "tokenBudget")
    if isinstance(token_budget, int):
        limits.append(token_budget)
    else:
        if "maxTokens" in token_budget:
            limits.append(token_budget["maxTokens"])
        if not shared_id and token_budget.get("shared", True):
            shared_id = token_budget.get("id", "")
    for limit in limits:
        if not LEAST_BUDGET <= limit <= LARGEST_BUDGET:
            raise UsageError(
                f"The token budget must be from {LEAST_BUDGET} to {LARGEST_BUDGET:,}, not {limit}."
            )
    if len(shared_id) > _MAX_ID_LENGTH:
        raise UsageError(f"budgetId must be at most {_MAX_ID_LENGTH} characters.")
    return Budget(min(limits, default=None), shared_id), others


class SharedBudget:
    """A budget that several calls share. The first call with an id sets its total."""

    def __init__(self, workspace: Workspace, shared_id: str) -> None:
        self._id, self._total = shared_id, workspace.budget
        folder = workspace.locations.shared
        if can_write(folder):
            self._db = workspace.state
        else:
            self._db = workspace.enter_context(closing(open_durable(fallback_folder(folder) / STATE_FILE)))

    def left(self) -> int:
        return budgets.remaining(self._db, self._id, self._total)

    def require_room(self) -> int:
        if (left := self.left()) < LEAST_BUDGET:
            raise CadreError(
                f"The shared budget {one_line(self._id, 40)!r} is spent. Use a new budgetId, or none."
            )
        return left

    def locked(self) -> AbstractContextManager[None]:
        return self._db.writing()

    def spend(self, tokens: int) -> None:
        budgets.spend(self._db, self._id, tokens)
