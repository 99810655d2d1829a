"""What the user has approved. Approvals are kept in `state.db`, so a cloned repository cannot bring its own."""

from cadre.store.database import Database


def approve(state: Database, kind: str, subject: str, fingerprint: str = "") -> None:
    with state.tables() as tables:
        tables.table("approvals").insert(
            {"kind": kind, "subject": subject, "fingerprint": fingerprint}, replace=True
        )


def revoke(state: Database, kind: str, subject: str) -> None:
    state.run("DELETE FROM approvals WHERE kind = ? AND subject = ?", kind, subject)


def is_approved(state: Database, kind: str, subject: str, fingerprint: str = "") -> bool:
    """An approval lapses when the fingerprint changes."""
    stored = state.value("SELECT fingerprint FROM approvals WHERE kind = ? AND subject = ?", kind, subject)
    return bool(stored == fingerprint)
