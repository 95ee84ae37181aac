import subprocess
import sys

from isowitness.common.files import write_atomically, write_json

KILLED_WRITER_SCRIPT = """
import os, sys
from isowitness.common.files import write_atomically
with write_atomically(sys.argv[1]) as partial:
    partial.write_text("half")
    os.kill(os.getpid(), 9)
"""


def test_the_next_attempt_removes_what_a_killed_one_left(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_WRITER_SCRIPT, tmp_path / "index[1]"])
    assert len(list(tmp_path.glob(".partial-*/*"))) == 1
    with write_atomically(tmp_path / "index") as sibling:
        sibling.write_text("still being written")
        with write_atomically(tmp_path / "index[1]") as partial:
            partial.write_text("whole")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "index": "still being written",
        "index[1]": "whole",
    }


def test_two_jobs_may_save_the_same_record(tmp_path):
    with write_atomically(tmp_path / "runs.json", sole_writer=False) as partial:
        partial.write_text("[2]")
        write_json([1], tmp_path / "runs.json")
    assert (tmp_path / "runs.json").read_text() == "[2]"
