"""The CPU time and peak memory of one step."""

import re
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path


def measure_step(step, *arguments):
    """CPU seconds, and this process's peak so far in MB."""
    start = time.process_time()
    step(*arguments)
    seconds = time.process_time() - start
    # ru_maxrss would include the parent's peak.
    return seconds, int(
        re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    ) / 1024


def measure_step_in_subprocess(step, *arguments):
    """In a fresh process, as in the workflow, so that the peak is the step's own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure_step, step, *arguments).result()
