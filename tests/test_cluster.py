"""Jobs on a Dask cluster, which others may share."""

import os
import signal
from functools import partial

import pandas as pd
import pytest

import mi3net
from mi3net import InputError
from mi3net.estimators.kernel.exact import Kernel
from reference.jobs import LONGER_JOBS, assert_same, methods, run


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
    client.amm.stop()  # it may drop a copy between two stages
    mi3net.search_pairs(
        mi3net.datasets.gates(160, n_samples=200).data, estimator="exact", permutations=0, client=client
    )
    logs = client.run(lambda dask_worker: list(dask_worker.transfer_incoming_log)).values()
    assert len(kernels) == 2  # the estimator and its screen
    assert max(sum(key in transfer["keys"] for log in logs for transfer in log) for key in kernels) == 1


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


@pytest.mark.slow
def test_the_cluster_keeps_its_settings_and_knows_the_size_of_our_data(client):
    data, seen = mi3net.datasets.gates(200, n_samples=500).data, []

    def look(*_):
        sizes = [size for key, size in client.nbytes(summary=False).items() if key.startswith("data")]
        seen.append((client.amm.running(), max(sizes, default=0)))

    mi3net.rank_edges(data, rounds=1, client=client, progress=look)
    assert all(is_running for is_running, _ in seen)
    assert max(size for _, size in seen) >= data.to_numpy().nbytes


@pytest.mark.slow
def test_an_adaptive_cluster_without_workers_grows_for_a_job_and_not_for_an_estimate():
    distributed = pytest.importorskip("distributed")
    options = {
        "processes": False,
        "protocol": "tcp",
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(n_workers=0, **options) as cluster, distributed.Client(cluster) as client:
        assert run("search_pairs", estimator="exact", client=client, dry_run=True).cores == 1
        cluster.adapt(minimum=0, maximum=1, interval="100ms", wait_count=100)
        assert_same(run("rank_edges", client=client), run("rank_edges"))
