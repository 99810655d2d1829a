"""Budgets that several calls share."""

import time

from cadre.store.database import Database

_FORGET_AFTER_SECONDS = 24 * 3600


def remaining(state: Database, budget_id: str, total: int) -> int:
    """Returns the tokens left in a shared budget. The first call with an id sets that budget's total."""
    with state.writing():
        state.run("DELETE FROM budgets WHERE used_at < ?", time.time() - _FORGET_AFTER_SECONDS)
        insert = "INSERT OR IGNORE INTO budgets (id, total, used_at) VALUES (?, ?, ?)"
        state.run(insert, budget_id, total, time.time())
        return int(state.value("SELECT total - spent FROM budgets WHERE id = ?", budget_id))


def spend(state: Database, budget_id: str, tokens: int) -> None:
    state.run(
        "UPDATE budgets SET spent = spent + ?, used_at = ? WHERE id = ?", tokens, time.time(), budget_id
    )
