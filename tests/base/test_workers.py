import sys

import pytest

from cadre.base import workers
from cadre.base.errors import CadreError

PID = "__import__('os').getpid()"


def test_a_crash_or_an_error_spoils_only_its_own_item():
    crash = f"__import__('os').kill({PID}, 9)"
    results = dict(workers.map_unordered(eval, ["1", crash, "print('noise')", "1 / 0", "2"]))
    assert (results["1"], results["print('noise')"], results["2"]) == (1, None, 2)
    assert "crashed" in results[crash].reason and "ZeroDivisionError" in results["1 / 0"].reason


def test_a_hang_is_ended(monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_PER_ITEM", 0.1)
    with pytest.raises(CadreError, match="took over"):
        workers.run_one(eval, "__import__('time').sleep(60)")


def test_many_items_are_shared_out_and_each_comes_back_once():
    assert sorted(workers.map_unordered(abs, range(-150, 0), processes=2)) == [
        (n, -n) for n in range(-150, 0)
    ]


def test_a_worker_serves_the_next_small_job_and_is_replaced_if_it_has_ended():
    first = workers.run_one(eval, PID)
    assert workers.run_one(eval, PID) == first
    workers._idle_worker.queue[0]._process.kill()
    assert workers.run_one(eval, PID) != first


def test_a_worker_that_cannot_start_is_an_error_and_no_fault_of_the_files(monkeypatch):
    workers._acquire_worker().stop()
    monkeypatch.setattr(sys, "executable", "false")
    with pytest.raises(CadreError, match="could not start"):
        list(workers.map_unordered(abs, [1, 2]))


def test_a_missing_module_is_an_error_too():
    with pytest.raises(CadreError, match="No module named 'cadre_gone'"):
        list(workers.map_unordered(__import__, ["cadre_gone"]))
