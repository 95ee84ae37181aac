import fcntl
import os
from pathlib import Path

import pytest
from hypothesis import settings
from projects import DEMO_PROGRAMS, Project, require_programs

from isowitness.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The directory of real third-party data, which is not part of the repository."""
    directory = os.environ.get("ISOWITNESS_DATA")
    if not directory:
        pytest.skip("needs real data: set ISOWITNESS_DATA")
    return Path(directory).resolve()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The finished demo, run once for all workers. Do not modify it; modify a `demo.copy`."""
    programs = require_programs(*DEMO_PROGRAMS)
    if programs.args[0]:
        pytest.skip(programs.kwargs["reason"])
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    directory, finished = shared / "demo", shared / "demo.finished"
    with (shared / "demo.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not directory.exists():
            assert main(["demo", str(directory)]) == 0
            Project(directory).run_snakemake()
            finished.touch()
    assert finished.exists(), "the demo failed in another worker"
    return Project(directory)
