"""What every workflow job does around its work: keep a log, and fail with a clear message."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isowitness.common.errors import InputError


@contextmanager
def run_job(log_path: str | Path) -> Iterator[None]:
    """Send the package's log to the job's log file and to the terminal."""
    logger = logging.getLogger("isowitness")
    logger.setLevel(logging.INFO)
    logger.propagate = False
    for handler in (logging.FileHandler(log_path), logging.StreamHandler()):
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
        logger.addHandler(handler)
    try:
        yield
    except InputError as error:
        logger.error("Error: %s", error)
        sys.exit(1)
    except Exception:
        logger.exception("Unexpected failure")
        sys.exit(1)


@contextmanager
def run_script(snakemake: Any) -> Iterator[None]:
    """Run the body of a `script:` rule. `snakemake` is the object that Snakemake injects."""
    with run_job(snakemake.log[0]):
        yield
