from contextlib import closing

import pytest

from cadre.base.errors import CadreError
from cadre.store import usage
from cadre.store.state import open_state


def test_spooled_calls_survive_a_transaction_that_fails(tmp_path):
    call = usage.Call(1.0, "cf_query", "", "", "", 2.0, 30, 0, False)
    usage.spool_call(tmp_path, call, "main", [])
    with closing(open_state(tmp_path / "state.db")) as state:
        state.run("CREATE TEMP TRIGGER refuse BEFORE INSERT ON usage BEGIN SELECT raise(ABORT, 'full'); END")
        with pytest.raises(CadreError):
            usage.fold(state, tmp_path)
        state.run("DROP TRIGGER refuse")
        usage.fold(state, tmp_path)
        usage.fold(state, tmp_path)
        assert usage.calls(state, since=0) == [call]
