import sqlite3
from contextlib import closing

from cadre.store.memo import Memo, Removal

REMOVAL = Removal("alpha", "function", "a.py", "c1", 5)


def test_answers_last_until_the_version_changes(tmp_path):
    for version, computed, expected in ((1, "first", "first"), (1, "second", "first"), (2, "third", "third")):
        with closing(Memo(tmp_path / "memo.db", version)) as memo:
            assert memo.recall(["key"], lambda answer=computed: answer) == expected


def test_a_locked_memo_still_answers_and_remembers_for_the_call(tmp_path, monkeypatch):
    monkeypatch.setattr("cadre.store.memo._WAIT_SECONDS", 0.01)
    path = tmp_path / "memo.db"
    with closing(Memo(path, 1)) as memo, closing(sqlite3.connect(path, isolation_level=None)) as holder:
        memo.put([(["old"], 1)])
        holder.execute("BEGIN IMMEDIATE")
        memo.put([(["new"], 2)])
        memo.add_scan("code", ["c1"], [REMOVAL])
        assert (memo.get(["old"]), memo.get(["new"])) == (1, 2)
        assert memo.unscanned("code", ["c2", "c1"]) == ["c2"] and memo.removals(["alpha"]) == [REMOVAL]
        with closing(Memo(path, 2)) as other_version:
            assert other_version.recall(["old"], lambda: 3) == 3


def test_a_damaged_memo_is_dropped(tmp_path):
    path = tmp_path / "memo.db"
    with closing(Memo(path, 1)) as memo:
        memo.put([(["key"], 1)])
    whole = path.read_bytes()
    for intact in (0, 4096):
        path.write_bytes(whole[:intact].ljust(len(whole), b"\xff"))
        with closing(Memo(path, 1)) as memo:
            assert memo.recall(["key"], lambda: 2) == 2
        assert not path.exists()
