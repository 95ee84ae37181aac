import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from projects import require_programs

from isowitness.common.errors import InputError

LOOPBACK_ONLY = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && "$@"',
    "-",
]


@require_programs("prefetch", "fasterq-dump", "latf-load", "kar", "unshare", "ip")
def test_the_real_programs_in_a_network_namespace(tmp_path):
    if subprocess.run([*LOOPBACK_ONLY, "true"], capture_output=True).returncode:
        pytest.skip("needs a network namespace, to keep sra-tools off the internet")
    cases = Path(__file__).with_name("sra_tools_cases.py")
    command = [sys.executable, "-m", "pytest", "-q", cases, "--basetemp", tmp_path / "cases"]
    process = subprocess.run([*LOOPBACK_ONLY, *command], capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr


def test_missing_programs_are_named_and_exclude_nothing(
    archives, fetch_accessions, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not shutil.which("prefetch")
    archives.add_run(1, files={})
    with pytest.raises(InputError, match="prefetch and fasterq-dump from sra-tools"):
        fetch_accessions("SRR000001", sources=["ena", "sra"])
