"""A real scheduler and two workers, all on loopback."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from distributed import Client

import mirprior


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setenv("MIRPRIOR_OFFLINE", "0")
    scheduler_file = tmp_path / "scheduler.json"
    shared_options = [
        "--host",
        "127.0.0.1",
        "--scheduler-file",
        scheduler_file,
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    roles = [["dask_scheduler", "--port", "0"], *[["dask_worker", "--nthreads", "1", "--no-nanny"]] * 2]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", f"distributed.cli.{role}", *role_options, *shared_options],
            cwd=tmp_path,
            stderr=subprocess.DEVNULL,
        )
        for role, *role_options in roles
    ]
    try:
        with Client(scheduler_file=str(scheduler_file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_cluster_result_equals_local_result_after_a_worker_is_killed(cluster, dated, tmp_path, monkeypatch):
    client, worker = cluster
    monkeypatch.setenv("MIRPRIOR_CACHE", str(tmp_path / "cluster"))
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(mirprior.evaluate, dated, "drmda:steps=300", repeats=3, scheduler=client.scheduler.address)
        while not future.done() and not list((tmp_path / "cluster").rglob("fold-*.npz")):
            time.sleep(0.01)
        assert not future.done()
        worker.kill()
        remote = future.result(timeout=120).table
    assert len(client.nthreads()) == 1
    monkeypatch.setenv("MIRPRIOR_CACHE", str(tmp_path / "local"))
    pd.testing.assert_frame_equal(remote, mirprior.evaluate(dated, "drmda:steps=300", repeats=3).table)
