"""Execution of tasks in this process, on all cores, or on a Dask cluster. Results are cached, so a run can resume."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from copy import copy
from importlib.util import find_spec
from pathlib import Path

from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm
lazy from distributed import Client, KilledWorker, as_completed

from mirprior.base import cache
from mirprior.base.environment import is_offline
from mirprior.base.errors import UnavailableError
from mirprior.base.files import Bundle
from mirprior.base.threads import limit_blas_threads
from mirprior.evaluation.metrics import ItemMetrics
from mirprior.evaluation.protocols import Splitter
from mirprior.evaluation.tasks import Task, run_task
from mirprior.models.registry import BASELINE

_CONNECT_TIMEOUT_SECONDS = 10
_MIN_PAIRS_FOR_PROCESSES = 20_000
"""A smaller data set is fitted in less time than a worker takes to start."""

type TaskResult = tuple[int, ItemMetrics]
"""The index of a task, and its result."""


def run_tasks(tasks: Sequence[Task], splitter: Splitter, jobs: int | None, scheduler: str | None) -> list[ItemMetrics]:
    key = cache.compute_digest(
        splitter.data.fingerprint, splitter.protocol, splitter.folds, splitter.cuts, splitter.test_hash
    )
    results: dict[int, ItemMetrics] = {}
    for index, task in enumerate(tasks):
        if task.is_cacheable and (bundle := cache.read_entry("fold", (key, task))):
            results[index] = dict(bundle.arrays)

    if pending := {index: task for index, task in enumerate(tasks) if index not in results}:
        stream = _run_on_cluster(pending, splitter, scheduler) if scheduler else _run_locally(pending, splitter, jobs)
        progress = tqdm(stream, splitter.protocol, len(tasks), initial=len(results), disable=None, leave=False)
        for index, metrics in progress:
            results[index] = metrics
            if tasks[index].is_cacheable:
                cache.write_entry("fold", (key, tasks[index]), Bundle(None, metrics))
    return [results[index] for index in range(len(tasks))]


def _run_in_worker(index: int, task: Task, splitter: Splitter, version: str) -> TaskResult:
    if version != cache.compute_code_version():
        raise UnavailableError("A worker has another version of mirprior. Install the same one everywhere.")
    with limit_blas_threads():
        return index, run_task(task, splitter)


def _run_locally(tasks: Mapping[int, Task], splitter: Splitter, jobs: int | None) -> Iterator[TaskResult]:
    version, calls = cache.compute_code_version(), []
    for index, task in tasks.items():
        if task.model == BASELINE and not task.is_leave_one_out:  # It runs in less time than it takes to serialise.
            yield _run_in_worker(index, task, splitter, version)
        else:
            calls.append(delayed(_run_in_worker)(index, task, splitter, version))
    if calls:
        worker_count = min(jobs or _choose_worker_count(len(calls), splitter), len(calls))
        yield from Parallel(worker_count, return_as="generator_unordered")(calls)


def _choose_worker_count(task_count: int, splitter: Splitter) -> int:
    """Return the default for `jobs`. With 1, joblib runs the tasks in this process."""
    if splitter.data.matrix.size < _MIN_PAIRS_FOR_PROCESSES:
        return 1
    core_count = cpu_count()
    # An extra worker, as for 5 folds on 2 cores, keeps a core from idling in the last round.
    return core_count + 1 if task_count % core_count else core_count


def _run_on_cluster(tasks: Mapping[int, Task], splitter: Splitter, address: str) -> Iterator[TaskResult]:
    if find_spec("distributed") is None:
        raise UnavailableError('A scheduler needs Dask. In your copy of mirprior, run: pip install ".[cluster]"')
    if is_offline():
        raise UnavailableError("MIRPRIOR_OFFLINE forbids a connection to the scheduler. Unset it.")
    endpoint = {"scheduler_file" if Path(address).is_file() else "address": address}
    try:
        client = Client(**endpoint, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UnavailableError(t"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error
    with client:
        # Submitted rather than scattered, so that the scheduler can recompute it when a worker dies.
        shared, version = client.submit(copy, splitter, pure=False), cache.compute_code_version()
        futures = [client.submit(_run_in_worker, index, tasks[index], shared, version, pure=False) for index in tasks]
        try:
            yield from (future.result() for future in as_completed(futures, loop=client.loop))
        except (KilledWorker, OSError, CancelledError) as error:
            message = "The cluster stopped. Run the same command again: finished folds are cached."
            raise UnavailableError(message) from error
