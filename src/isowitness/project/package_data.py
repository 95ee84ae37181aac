"""Where the Snakefile, rules and templates are: inside a wheel, or at the top of a clone."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parents[1]


def snakefile() -> str:
    """The path of the workflow, for `include:` or `module` in another Snakefile."""
    return str(ROOT / "Snakefile")
