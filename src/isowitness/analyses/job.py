"""Run the analyses of one rule."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from isowitness.analyses.context import AnalysisContext
from isowitness.analyses.partial_settings import SectionParams, restore_settings
from isowitness.analyses.registry import load_analyses
from isowitness.evaluate.study import Study, StudyFiles
lazy from isowitness.evaluate.shards import Shard

log = logging.getLogger(__name__)


def run_analyses(
    *,
    methods_by_analysis: Mapping[str, Sequence[str]],
    method_params: Mapping[str, Any],
    settings: SectionParams,
    inputs: Any,
    outputs: Any,
) -> None:
    """The arguments are those of `plan.analyses.AnalysisRule`, and the job's named files."""
    specs = [load_analyses()[name] for name in methods_by_analysis]
    method, needs = methods_by_analysis[specs[0].name][0], {spec.needs for spec in specs}
    study, shard = None, None
    if "learner" in needs:
        shard = Shard.from_inputs(inputs, method, method_params)
        study = shard.study
    elif "study" in needs:
        study = Study.load(StudyFiles.from_inputs(inputs))
    for spec in specs:
        methods = tuple(methods_by_analysis[spec.name])
        context = AnalysisContext(method, methods, restore_settings(settings), inputs, study, shard)
        result = spec.run(context)
        result.write_files(Path(getattr(outputs, f"{spec.name}_json")).with_suffix(""))
        log.info("%s: %s", spec.name, result.finding)
