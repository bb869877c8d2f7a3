"""Estimates, checkpoints, interrupts and Dask, for all three methods."""

import errno
import logging
import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse

import mi3net
from mi3net import InputError, Mi3netWarning
from mi3net.estimators.kernel import Kernel
from mi3net.execution import budget, runner

DATA = mi3net.datasets.gates(40, n_samples=80).data
JOBS = {
    "search_pairs": {"subsamples": 2, "permutations": 30},
    "cmi2ni": {"subsamples": 2},
    "rank_edges": {},
}
# The data's shape, the options, and a stage with several blocks.
LONGER_JOBS = {
    "search_pairs": ({"n_genes": 300, "n_samples": 200}, {}, "Search"),
    "cmi2ni": ({"n_genes": 1200, "n_samples": 60}, {"subsamples": 6}, "Half-samples"),
    "rank_edges": ({"n_genes": 1200, "n_samples": 60}, {"rounds": 12}, "Ranking edges"),
}
methods = pytest.mark.parametrize("method", JOBS)


def run(method, data=DATA, **options):
    return getattr(mi3net, method)(data, **JOBS[method] | options)


def assert_same(found, expected):
    assert len(expected.to_frame())
    assert_frame_equal(found.to_frame(), expected.to_frame(), check_exact=True)


def blocks(folder):
    return sorted(Path(folder).glob("*/[!.]*.npz"))


@pytest.fixture
def computed(monkeypatch):
    """The blocks that go to a worker."""
    submitted, submit = [], runner.Threads.submit
    monkeypatch.setattr(runner.Threads, "submit", lambda *args: submitted.append(args[-1]) or submit(*args))
    return submitted


@methods
def test_a_rerun_computes_only_damaged_blocks(method, tmp_path, computed):
    expected = run(method)
    assert_same(run(method, checkpoint=tmp_path), expected)
    computed.clear()
    assert_same(run(method, checkpoint=tmp_path), expected)
    never_kept = len(computed)  # cmi2ni's correlations
    victim = max(blocks(tmp_path), key=lambda path: path.stat().st_size)
    content = bytearray(victim.read_bytes())
    content[len(content) // 3] ^= 0xFF
    victim.write_bytes(content)
    computed.clear()
    with pytest.warns(Mi3netWarning, match="damaged"):
        assert_same(run(method, DATA.iloc[:, ::-1], checkpoint=tmp_path, n_jobs=1), expected)
    assert len(computed) == never_kept + 1
    assert bool(never_kept) == (method == "cmi2ni")


@methods
def test_another_jobs_checkpoint_is_refused(method, tmp_path):
    run(method, checkpoint=tmp_path)
    changed = DATA.copy()
    changed.iloc[3, 3] += 1
    for data, options, cause in ((changed, {}, "data"), (DATA, {"rng": 1}, "rng")):
        with pytest.raises(InputError, match=f"another job: it differs in {cause}"):
            run(method, data, checkpoint=tmp_path, **options)


@methods
def test_a_released_checkpoint_finishes_with_the_right_result(method, tmp_path):
    stored = Path(__file__).parent / "data"
    data = pd.read_csv(stored / "scores" / "expression.csv", index_col=0, float_precision="round_trip")
    folder = shutil.copytree(stored / "stored" / "v1_checkpoints" / method, tmp_path / "copy")
    before = blocks(folder)
    resumed = run(method, data, checkpoint=folder)
    assert set(blocks(folder)) >= set(before)
    assert_frame_equal(resumed.to_frame(), run(method, data).to_frame(), atol=1e-4, rtol=1e-3)


def test_a_folder_with_other_files_is_no_checkpoint(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        run("search_pairs", checkpoint=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_full_disk_loses_no_finished_block(tmp_path, monkeypatch, computed):
    expected, savez = run("search_pairs"), np.savez
    total = len(computed)

    def filling(stream, *arrays, **named):
        if len(blocks(tmp_path)) == 4:
            stream.write(b"PK half a block")
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        savez(stream, *arrays, **named)

    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", filling)
        with pytest.raises(InputError, match=r"No space left .* intact"):
            run("search_pairs", checkpoint=tmp_path)
    assert len(list(tmp_path.glob("*/*"))) == 4
    computed.clear()
    assert_same(run("search_pairs", checkpoint=tmp_path), expected)
    assert len(computed) == total - 4


@pytest.mark.slow
@methods
def test_a_killed_run_resumes_to_the_same_result(method, tmp_path):
    shape, options, stage = LONGER_JOBS[method]
    program = f"""
import os, sys, mi3net
def kill(stage, share):
    if stage == {stage!r} and 0 < share < 1:
        os.kill(os.getpid(), {int(signal.SIGKILL)})
mi3net.{method}(mi3net.datasets.gates(**{shape}).data, checkpoint=sys.argv[1], progress=kill, **{options})
"""
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == -signal.SIGKILL
    before = {block: block.stat().st_mtime_ns for block in blocks(tmp_path)}
    job = partial(getattr(mi3net, method), mi3net.datasets.gates(**shape).data, **options)
    assert_same(job(checkpoint=tmp_path), job())
    assert 0 < len(before) < len(blocks(tmp_path))
    assert before == {block: block.stat().st_mtime_ns for block in before}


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


@pytest.fixture
def client():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.mark.slow
@methods
def test_a_cluster_gives_the_result_of_threads(method, client, computed):
    expected = run(method)
    computed.clear()
    assert_same(run(method, client=client.scheduler.address), expected)
    assert bool(computed) == (method == "cmi2ni")  # which keeps its correlations at home


@pytest.mark.slow
def test_the_data_go_to_the_workers_once(client, monkeypatch):
    kernels, submit = [], client.submit

    def recording(function, *arguments, key):
        kernels.extend(key for sent in arguments if isinstance(getattr(sent, "content", None), Kernel))
        return submit(function, *arguments, key=key)

    monkeypatch.setattr(client, "submit", recording)
    mi3net.search_pairs(mi3net.datasets.gates(160, n_samples=200).data, permutations=0, client=client)
    logs = client.run(lambda dask_worker: list(dask_worker.transfer_incoming_log)).values()
    (key,) = kernels
    assert sum(key in transfer["keys"] for log in logs for transfer in log) == 1
    assert client.amm.running()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "count", "fatal_stage"),
    [
        *((method, count, stage) for method, (*_, stage) in LONGER_JOBS.items() for count in (1, 2)),
        ("cmi2ni", 2, "Order 0"),  # just before data are sent
    ],
)
def test_killed_workers_change_nothing(client, method, count, fatal_stage):
    shape, options, _ = LONGER_JOBS[method]
    job = partial(getattr(mi3net, method), mi3net.datasets.gates(**shape).data, **options)
    victims = list(client.run(os.getpid).values())[:count]

    def kill(stage, share):
        while stage == fatal_stage and 0 < share < 1 and victims:
            os.kill(victims.pop(), signal.SIGKILL)
            if count == 2 and not victims:
                client.cluster.scale(3)  # Dask now and then fails to restart a worker

    found = job(client=client, progress=kill)
    assert not victims
    assert_same(found, job())


def test_a_client_must_be_one():
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="must be a Dask client"):
        run("search_pairs", client=pd.Series([1]))
