"""Progress in the log, for work that may take long."""

import logging
from collections.abc import Iterator, Sequence
from time import monotonic

log = logging.getLogger(__name__)
LOG_INTERVAL_SECONDS = 15  # shows that a job is alive without filling its log


class Progress:
    """A rate-limited logger: `report` may be called at every step."""

    def __init__(self) -> None:
        self._last_log_time = monotonic()

    def report(self, message: str, *values: object) -> None:
        if monotonic() - self._last_log_time > LOG_INTERVAL_SECONDS:
            log.info(message, *values)
            self._last_log_time = monotonic()


def iter_with_progress[Item](items: Sequence[Item], description: str) -> Iterator[Item]:
    """Yield `items`, and log a line such as "12 of 30 splits fitted" at intervals."""
    progress = Progress()
    for count, item in enumerate(items, 1):
        yield item
        progress.report("%d of %d %s", count, len(items), description)
