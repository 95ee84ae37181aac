"""Usage: install_conda_python.py VERSION PREFIX. Installs conda-forge's Python without conda.

This runs on the system's older Python, so it must avoid newer syntax.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install_python(version: str, prefix: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"], [f"python={version}"], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, show_progress=False)


asyncio.run(install_python(sys.argv[1], Path(sys.argv[2]).absolute()))
# Skips interpreter finalization, during which rattler's worker threads can abort the process.
os._exit(0)
