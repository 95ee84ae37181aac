import os
import re
import subprocess
import sys

import pytest

from isowitness.cli import main

# Prints the help, then the name of every imported module.
LIST_IMPORTS = """
import atexit, sys
atexit.register(lambda: print(*sys.modules))
from isowitness.cli import main
main()
"""


def test_the_help_lists_the_user_commands_and_no_job_command(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    commands = re.findall(r"^    (\S+)", capsys.readouterr().out, re.M)
    assert commands == ["check", "demo", "export", "find", "init", "serve", "show"]


@pytest.mark.parametrize("arguments", [[], ["job-reads"], ["job-quantify"]], ids=str)
def test_parsing_arguments_imports_neither_pandas_nor_snakemake(arguments):
    command = [sys.executable, "-c", LIST_IMPORTS, *arguments, "--help"]
    modules = set(subprocess.check_output(command, text=True).splitlines()[-1].split())
    assert "isowitness.cli" in modules
    assert not modules & {"pandas", "snakemake"}


def test_a_closed_output_pipe_prints_no_traceback(tmp_path):
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [sys.executable, "-m", "isowitness", "init", tmp_path]
    process = subprocess.run(command, stdout=write_end, stderr=subprocess.PIPE, text=True)
    os.close(write_end)
    assert (process.returncode, process.stderr) == (141, "")


def test_comparing_an_unfinished_demo_is_an_input_error(tmp_path, capsys):
    assert main(["demo", "--compare", str(tmp_path)]) == 1
    assert "is not a finished demo" in capsys.readouterr().err
