"""The current snapshot of the results, for a server that keeps running during reruns."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from isowitness.query.results import Results, ResultsChangedError

# A finishing job replaces several files within a second. The delays are 0.1, 0.2 and 0.4 seconds.
_MAX_ATTEMPTS, _FIRST_DELAY_SECONDS = 4, 0.1


class ResultsCache:
    def __init__(self, path: str | Path) -> None:
        self._path = path
        self._results = Results(path)
        self._lock = Lock()

    @retry(
        retry=retry_if_exception_type(ResultsChangedError),
        stop=stop_after_attempt(_MAX_ATTEMPTS),
        wait=wait_exponential(_FIRST_DELAY_SECONDS),
        reraise=True,
    )
    def run_query[Result](self, query: Callable[[Results], Result]) -> Result:
        """Run `query` on one snapshot. It is retried if a file changes while it runs."""
        with self._lock:
            if self._results.directory.has_changed():
                self._results = Results(self._path)
            results = self._results
        with results.open_snapshot():
            return query(results)
