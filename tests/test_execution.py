"""Estimates, progress, interrupts, and the limits of a process."""

import logging
import subprocess
import sys
import threading
import tracemalloc
from types import SimpleNamespace

import numpy as np
import proclimits
import psutil
import pytest
from scipy import sparse
from threadpoolctl import ThreadpoolController

import mi3net
from mi3net import InputError, Mi3netWarning
from mi3net.estimators.kernel.exact import Kernel
from mi3net.execution import budget
from reference.jobs import DATA, methods, run


def test_ctrl_c_stops_blocks_that_are_running(monkeypatch):
    finished, crossed = [], Kernel.crossed

    def recording(self, tuples, others):
        result = crossed(self, tuples, others)
        finished.append(tuples.shape[1])
        return result

    def interrupt(stage, share):
        if stage == "Search":
            raise KeyboardInterrupt

    monkeypatch.setattr(Kernel, "crossed", recording)
    data = mi3net.datasets.gates(440, n_regulators=40, n_samples=1500).data
    roles = {"regulators": data.columns[:40], "targets": data.columns[40:]}
    with pytest.raises(KeyboardInterrupt):
        mi3net.search_pairs(data, estimator="exact", permutations=0, progress=interrupt, **roles)
    assert set(finished) == {1}  # no tile of pairs ran to its end


def test_a_failing_block_fails_the_run(monkeypatch):
    monkeypatch.setattr(Kernel, "crossed", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run("search_pairs", estimator="exact")


@methods
def test_progress_reaches_the_end_of_every_stage(method):
    latest = {}
    run(method, progress=latest.__setitem__)
    assert latest
    assert latest == pytest.approx(dict.fromkeys(latest, 1.0))


@methods
def test_a_dry_run_only_estimates_and_a_job_past_the_limit_is_refused(method, tmp_path):
    estimate = run(method, dry_run=True, checkpoint=tmp_path / "kept")
    assert isinstance(estimate, mi3net.Estimate)
    assert estimate.seconds > 0 < estimate.memory_bytes
    assert not (tmp_path / "kept").exists()
    with pytest.raises(InputError, match=r"past the limit .* max_hours"):
        run(method, max_hours=0)


def test_a_whole_genome_of_pairs_is_refused_before_any_block(computed):
    rng = np.random.default_rng(0)
    cells = rng.integers(2000, size=(20_000, 20))
    matrix = sparse.csc_matrix(
        (rng.random(cells.size), cells.ravel(), np.arange(20_001) * 20), shape=(2000, 20_000)
    )
    with pytest.raises(InputError, match=r"199,990,000 pairs for 20,000 targets.* days.*fewer regulators"):
        mi3net.search_pairs(matrix)
    assert not computed


def test_a_long_job_gives_its_estimate_first(monkeypatch, caplog):
    monkeypatch.setattr(budget, "LONG_SECONDS", 0)
    with caplog.at_level(logging.WARNING, "mi3net"):
        run("search_pairs", estimator="kernel")
    assert "780 pairs for 40 targets and 30 shuffled ones" in caplog.text


@pytest.mark.parametrize("variable", ["SLURM_CPUS_PER_TASK", "NSLOTS", None])
def test_a_job_keeps_to_the_cores_of_its_scheduler_or_container(variable, monkeypatch):
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: list(range(64)), raising=False)
    monkeypatch.setattr(proclimits, "get_cpu_limit", lambda: 2.5)
    if variable:
        monkeypatch.setenv(variable, "2")
    assert run("search_pairs", dry_run=True).cores == (2 if variable else 3)


def test_a_job_keeps_to_the_memory_of_its_container(monkeypatch):
    limit = psutil.Process().memory_info().rss + 200_000_000
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: SimpleNamespace(limit=limit))
    assert len(run("rank_edges").edges)
    with pytest.raises(InputError, match="this process may take only"):
        mi3net.rank_edges(np.random.default_rng(0).random((20, 4000)), rounds=1)


_UNDER_ULIMIT = """
import resource, numpy as np, psutil, mi3net
from mi3net.methods.ranking import job
limit = psutil.Process().memory_info().vms + 500_000_000
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
data = np.random.default_rng(0).random((20, 6000))
for genes in (6000, 10):
    try:
        mi3net.rank_edges(data[:, :genes], progress=lambda *_: np.ones(10**8))
    except (mi3net.InputError, MemoryError) as error:
        print(error)
"""


@pytest.mark.slow
def test_ulimit_is_seen_and_running_out_is_one_plain_message():
    output = subprocess.check_output([sys.executable, "-c", _UNDER_ULIMIT], text=True, timeout=300)
    refused, ran_out = output.splitlines()
    assert "this process may take only" in refused
    assert ran_out.startswith("The memory ran out.")


def test_every_thread_that_computes_limits_its_own_blas(monkeypatch):
    """MKL and OpenMP builds keep the limit for each thread, so the caller's own is not enough."""
    limited, limit, before = set(), ThreadpoolController.limit, ThreadpoolController().info()

    def recording(self, **options):
        limited.add(threading.current_thread())
        return limit(self, **options)

    monkeypatch.setattr(ThreadpoolController, "limit", recording)
    run("rank_edges", n_jobs=1)
    assert len(limited - {threading.current_thread()}) == 1
    assert all(library in ThreadpoolController().info() for library in before)


_AFTER_A_KILLED_CHILD = """
import os, signal, mi3net, tqdm
lock = tqdm.tqdm.get_lock()
if not os.fork():
    lock.acquire()
    os.kill(os.getpid(), signal.SIGKILL)
os.wait()
for progress in (False, True):
    mi3net.cmi2ni(mi3net.datasets.nine_genes().data, progress=progress)
"""


@pytest.mark.slow
def test_a_child_that_died_holding_the_progress_bars_lock_hangs_no_job():
    assert subprocess.run([sys.executable, "-c", _AFTER_A_KILLED_CHILD], timeout=120).returncode == 0


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(Mi3netWarning, match="same value") as caught:
        mi3net.rank_edges(DATA.assign(flat=1.0))
    assert caught[0].filename == __file__


def test_two_thousand_batches_take_no_memory_of_their_own():
    data = np.random.default_rng(0).normal(size=(8000, 30))
    options = {
        "sample_table": {"batch": (np.arange(8000) // 4).astype(str)},
        "covariates": "batch",
        "n_jobs": 1,
    }
    mi3net.cmi2ni(DATA)  # so that imports and compiling are not counted
    tracemalloc.start()
    try:
        mi3net.cmi2ni(data + data[:, :1], **options)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * 8000 * 2000 / 4  # far less than one column for each batch
