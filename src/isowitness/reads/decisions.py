"""The runs selected for a sample, so that it is fetched again only if the selection changes.

The criteria cannot be a parameter of the fetching rule: any new threshold would then fetch and
align every sample again. Its parameter is a revision that is incremented only when the criteria
select other runs.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from isowitness.common.files import write_json
from isowitness.reads.runs import Run, RunCriteria, RunSelection, select_runs


def get_decision_path(directory: Path, sample_key: str) -> Path:
    return directory / "decisions" / f"{sample_key}.json"


def save_decision(path: Path, revision: int, runs: Sequence[Run], selection: RunSelection) -> None:
    chosen = [run.accession for run in selection.chosen]
    write_json(
        {"revision": revision, "chosen": chosen, "runs": [asdict(run) for run in runs]}, path
    )


def compute_revision(path: Path, criteria: RunCriteria) -> int:
    if not path.exists():
        return 0
    decision = json.loads(path.read_bytes())
    if decision["chosen"]:  # QC applies the threshold to a sample that was fetched
        criteria = replace(criteria, min_reads=0)
    selection = select_runs([Run(**run) for run in decision["runs"]], criteria)
    return decision["revision"] + (
        [run.accession for run in selection.chosen] != decision["chosen"]
    )
