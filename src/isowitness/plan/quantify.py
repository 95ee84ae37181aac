"""The inputs and params of the rules that quantify a sample."""

import shlex
import sys
from collections import UserString
from typing import Any

from isowitness.manifest.code import hash_modules
from isowitness.plan.reads import get_sample
from isowitness.plan.routes import get_sample_route
from isowitness.plan.rules import mark_untracked
from isowitness.quantify.quantifiers import get_quantifier
from isowitness.settings import Settings


def format_job_command(settings: Settings, step: str) -> UserString:
    """Untracked, since Python's path changes no result. The rules track their tool's commands."""
    command = [sys.executable, "-m", "isowitness", "job-quantify", step]
    return mark_untracked(shlex.join([*command, "--quantifier", settings.quantifier]))


def get_requested_strandedness(settings: Settings, wildcards: Any) -> str:
    """Return `auto` or a stated value. The sheet's column takes precedence over the config."""
    return get_sample(settings, wildcards).strandedness or settings.library.strandedness


def get_fragment_lengths(settings: Settings, wildcards: Any) -> list[int]:
    """Return [mean, standard deviation]; zeros if only pairs, which need neither, are listed."""
    runs = get_sample(settings, wildcards).fastqs
    if runs and all(len(mates) == 2 for mates in runs):
        return [0, 0]
    return [settings.library.fragment_mean, settings.library.fragment_sd]


def get_collection_inputs(settings: Settings, wildcards: Any) -> dict[str, str | list[str]]:
    """Return `source`, a table or directory, and the side files with its read counts."""
    sample = get_sample(settings, wildcards)
    source, *side_files = get_sample_route(settings, sample).list_quantifier_outputs(sample)
    return {"source": source, "side_files": side_files}


def get_sample_quantifier(settings: Settings, wildcards: Any) -> str:
    """Return the name of the quantifier, or "" for an imported result, which depends on none."""
    return "" if get_sample(settings, wildcards).quant else settings.quantifier


def hash_abundance_reader(settings: Settings, wildcards: Any) -> str:
    """Return the code hash of a quantifier's own reader, which no import of the script reaches."""
    name = get_sample_quantifier(settings, wildcards)
    reader = get_quantifier(name).read_abundances if name else None
    return hash_modules(reader.__module__) if reader else ""
