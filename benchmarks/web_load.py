"""Twenty clients request disease pages of the default data on loopback, with no pause between requests.

python benchmarks/web_load.py [REQUESTS]
"""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil

import mirprior

CLIENT_COUNT = 20
DEFAULT_REQUEST_COUNT = 4000
FILTERS = {
    "show": ["predicted", "all"],
    "type": ["", "circulation", "epigenetics", "genetics", "target", "tissue"],
    "order": ["score", "specific"],
    "sort": ["rank", "mirna", "probability", "specific", "indirect_papers"],
    "page": range(1, 9),
}


@contextmanager
def run_server(source: str) -> Iterator[tuple[int, psutil.Process]]:
    """Yield the port and the process of a server on `source`, once its default model is fitted."""
    command = [sys.executable, "-m", "mirprior", "serve", "--port", "0", "--data", source]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stderr.readline())[1])
            while time_request(HTTPConnection("127.0.0.1", port), "/api/disease?name=D008175&top=1")[0] == 202:
                pass
            yield port, psutil.Process(server.pid)
        finally:
            server.kill()


def time_request(connection: HTTPConnection, path: str, form: dict[str, str] | None = None) -> tuple[int, float]:
    start = time.perf_counter()
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
    response = connection.getresponse()
    response.read()
    return response.status, time.perf_counter() - start


def wait_until_idle(server: psutil.Process) -> None:
    while server.cpu_percent(0.5) > 20:
        pass


def measure_first_requests(source: str, disease: str, mirna: str, results: Path) -> dict[str, float]:
    """Return the seconds that the first request for each type of page takes."""
    with run_server(source) as (port, server):
        wait_until_idle(server)
        requests = {
            "disease page, filtered": ("/disease?" + urlencode({"name": disease, "show": "all"}), None),
            "pair page": ("/pair?" + urlencode({"mirna": mirna, "disease": disease}), None),
            "triage page, 2,656 rows": ("/triage/result", {"disease": disease, "names": results.read_text()}),
        }
        timings = {
            name: time_request(HTTPConnection("127.0.0.1", port), *request) for name, request in requests.items()
        }
    assert {status for status, _ in timings.values()} == {200}, timings
    return {name: seconds for name, (_, seconds) in timings.items()}


def run_clients(port: int, paths: list[str]) -> np.ndarray:
    def run_client(client_paths: list[str]) -> list[tuple[int, float]]:
        connection = HTTPConnection("127.0.0.1", port)
        return [time_request(connection, path) for path in client_paths]

    with ThreadPoolExecutor(CLIENT_COUNT) as pool:
        return np.concatenate(list(pool.map(run_client, [paths[index::CLIENT_COUNT] for index in range(CLIENT_COUNT)])))


def main(request_count: int) -> None:
    diseases = mirprior.load().diseases
    rng = np.random.default_rng(0)

    def sample_page_urls() -> list[str]:
        """Return random URLs out of over a million, so that almost none is requested twice."""
        choices = {"name": diseases, **FILTERS}
        columns = [rng.choice(values, request_count) for values in choices.values()]
        return ["/disease?" + urlencode(dict(zip(choices, row, strict=True))) for row in zip(*columns, strict=True)]

    rounds = {
        "filters never asked before, right after the start": sample_page_urls(),
        "filters never asked before": sample_page_urls(),
        "a stylesheet (baseline)": ["/site.css"] * request_count,
    }
    print("| Requests | Median ms | 95% ms | Server CPU ms a page | Errors | Server MB after |")
    print("|---|---|---|---|---|---|")
    with run_server("current") as (port, server):
        for name, paths in rounds.items():
            cpu_before = get_cpu_seconds(server)
            statuses, seconds = run_clients(port, paths).T
            cpu = 1000 * (get_cpu_seconds(server) - cpu_before) / request_count
            median, p95 = 1000 * np.quantile(seconds, [0.5, 0.95])
            memory = server.memory_info().rss / 1e6
            print(f"| {name} | {median:.0f} | {p95:.0f} | {cpu:.1f} | {(statuses != 200).sum()} | {memory:.0f} |")


def get_cpu_seconds(server: psutil.Process) -> float:
    times = server.cpu_times()
    return times.user + times.system


if __name__ == "__main__":
    os.environ["MIRPRIOR_OFFLINE"] = "1"  # A query must not search PubMed. Run `mirprior data fetch --all` first.
    main(int(sys.argv[1]) if sys.argv[1:] else DEFAULT_REQUEST_COUNT)
