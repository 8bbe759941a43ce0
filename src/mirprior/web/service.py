"""The served data set, and the background tasks that fit and evaluate models on it and search PubMed."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Semaphore, Thread
from typing import Any

import pandas as pd

from mirprior.base.environment import is_offline
from mirprior.base.errors import ParameterError
from mirprior.data.catalog import DEFAULT_DATA
from mirprior.data.dataset import Dataset
from mirprior.data.entity_index import EntityIndex
from mirprior.data.untrained import add_untrained_findings
from mirprior.evaluation.runner import evaluate
from mirprior.literature.search import NETWORK_RETRY_DELAY, needs_search, search_disease
from mirprior.models.registry import MODELS, build_model
from mirprior.queries.parameters import Query
from mirprior.queries.prediction import Prediction, find_disease_to_search
from mirprior.queries.search import list_relatives

COMPARED_MODELS = ("default", "nlpmmda", "drmda")
_MAX_CONCURRENT_TASKS = 2


class NotReadyError(Exception):
    """A background task is still running after the request's timeout."""

    def __init__(self, task_name: str, elapsed_seconds: float, is_search: bool) -> None:
        super().__init__(task_name)
        self.task_name = task_name
        self.elapsed_seconds = elapsed_seconds
        self.is_search = is_search


class Service:
    def __init__(
        self,
        data: Dataset,
        sources: Sequence[str] = (DEFAULT_DATA,),
        model: str = "default",
        seed: int = 0,
        no_update: bool = False,
    ) -> None:
        build_model(model, seed)
        self.data = data
        self._index = EntityIndex(data)
        self.can_search = data.is_updatable and not no_update and not is_offline()
        self.default_model = model
        self.seed = seed
        self.models = list(dict.fromkeys([model, *MODELS]))
        self.protocol = "time" if data.is_dated else "pairs"
        self.sources = list(sources)
        self._tasks: dict[str, tuple[Future, float]] = {}
        self._semaphore = Semaphore(_MAX_CONCURRENT_TASKS)
        self._search_semaphore = Semaphore(1)

    @property
    def index(self) -> EntityIndex:
        return add_untrained_findings(self._index)

    def _start_task(self, task_name: str, function: Callable[[], Any], semaphore: Semaphore) -> Future:
        """Return the future of `task_name`. `function` runs once, on a daemon thread that does not block shutdown."""
        if task_name not in self._tasks:
            future: Future = Future()
            future.set_running_or_notify_cancel()
            self._tasks[task_name] = future, time.monotonic()

            def run_task() -> None:
                with semaphore:
                    try:
                        future.set_result(function())
                    except Exception as error:
                        future.set_exception(error)

            Thread(target=run_task, daemon=True).start()
        return self._tasks[task_name][0]

    async def _wait_for_task(
        self, task_name: str, function: Callable[[], Any], timeout: float | None, is_search: bool = False
    ) -> Any:
        future = self._start_task(task_name, function, self._search_semaphore if is_search else self._semaphore)
        if not future.done():
            awaitable = asyncio.wrap_future(future)
            awaitable.add_done_callback(asyncio.Future.exception)  # A failure is raised below, so do not log it.
            await asyncio.wait([awaitable], timeout=timeout)
        if not future.done():
            raise NotReadyError(task_name, time.monotonic() - self._tasks[task_name][1], is_search)
        return future.result()

    async def get_prediction(self, model: str | None, timeout: float | None) -> Prediction:
        model = model or self.default_model
        if model not in self.models:
            raise ParameterError(t"There is no model named {model!r}. Choose from: {', '.join(self.models)}.")

        def fit_model() -> Prediction:
            prediction = Prediction(self.data, model, self.seed)
            _ = prediction.calibration, prediction.fit
            # Preload what every page needs, so that the first requests are fast.
            prediction.context.scoring.get_reasons(
                self.data.mirna_records[0], prediction.index.resolve_disease(self.data.diseases[0])
            )
            list_relatives(self.index, self.data.disease_records[0])
            return prediction

        return await self._wait_for_task(f"Fitting {model} on {self.data.name}", fit_model, timeout)

    async def wait_for_search(self, query: Query, timeout: float | None) -> None:
        """Search PubMed for the disease of `query` in the background, if that is due."""
        if not self.can_search or not (disease := find_disease_to_search(self._index, query)):
            return

        def run_search() -> None:
            if needs_search(disease):  # An ancestor's search may have finished while this one was queued.
                search_disease(disease)
                add_untrained_findings(self._index)

        task_name = f"Searching PubMed for {disease.name}"
        future, start_time = self._tasks.get(task_name, (None, 0.0))
        if future and future.done() and time.monotonic() - start_time > NETWORK_RETRY_DELAY.total_seconds():
            del self._tasks[task_name]
        await self._wait_for_task(task_name, run_search, timeout, is_search=True)

    async def get_evaluation(self, timeout: float | None) -> pd.DataFrame:
        def evaluate_models() -> pd.DataFrame:
            return evaluate(self.data, COMPARED_MODELS, self.protocol, seed=self.seed, jobs=1).table

        return await self._wait_for_task(f"Evaluating the models on {self.data.name}", evaluate_models, timeout)
