"""Concurrent calls on threads that an interrupt cancels. `ThreadPoolExecutor` would wait for them."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any
lazy import ctypes

_THREAD_NAME = "mirprior-worker"
_POLL_SECONDS = 0.05
"""A wait with no timeout is not interrupted on every platform."""
_CANCEL_TIMEOUT_SECONDS = 0.4


def run_concurrently(functions: Sequence[Callable[[], Any]]) -> list[Any]:
    """Call each of `functions` on its own thread. Return their results in order, or raise the first one's error.

    An exception in the calling thread, such as `KeyboardInterrupt`, cancels the workers and propagates promptly.
    """
    tasks = [(Future[Any](), function) for function in functions]
    threads = [threading.Thread(target=_resolve_future, args=task, name=_THREAD_NAME, daemon=True) for task in tasks]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(_POLL_SECONDS)
    except BaseException:
        _cancel_threads(threads)
        raise
    return [future.result() for future, _ in tasks]


def has_running_workers() -> bool:
    """Return whether a worker is alive. A cancelled one is, until its current native call returns."""
    return any(thread.name == _THREAD_NAME for thread in threading.enumerate())


def _resolve_future(future: Future, function: Callable[[], Any]) -> None:
    with suppress(SystemExit):
        try:
            future.set_result(function())
        except BaseException as error:
            if not future.done():
                future.set_exception(error)


def _cancel_threads(threads: Sequence[threading.Thread]) -> None:
    """Raise `SystemExit` in each thread, and wait briefly for its `finally` blocks, which remove partial files."""
    running = [thread for thread in threads if thread.is_alive()]
    for thread in running:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))
    deadline = time.monotonic() + _CANCEL_TIMEOUT_SECONDS
    for thread in running:
        thread.join(max(0, deadline - time.monotonic()))
