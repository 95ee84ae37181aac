"""Create a project directory from the shipped templates."""

import shutil
from pathlib import Path

from isowitness.common.errors import InputError
from isowitness.plan.guard import require_unused_directory
from isowitness.project.package_data import ROOT

SNAKEFILE = """\
# Runs the installed isowitness workflow with the settings in config/config.yaml.
import isowitness


include: isowitness.snakefile()


rule default:
    default_target: True
    input:
        rules.all.input,
"""


def create_project(directory: Path) -> None:
    templates = [
        Path(part, path.name) for part in ("config", "slurm") for path in (ROOT / part).iterdir()
    ]
    names = (Path("Snakefile"), *templates)
    # A dangling link counts, since writing would create its target.
    if existing := [str(n) for n in names if (directory / n).exists(follow_symlinks=False)]:
        raise InputError(
            f"{directory} already has {', '.join(existing)}. Nothing was changed; choose another "
            "directory."
        )
    require_unused_directory(directory)
    try:
        for name in templates:
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / name, directory / name)
        (directory / "Snakefile").write_text(SNAKEFILE)
    except OSError as error:
        raise InputError(f"Cannot write to {directory}: {error.strerror}.") from error
