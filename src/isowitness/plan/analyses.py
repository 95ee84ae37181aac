"""The rules of the registered analyses, and the inputs and targets of the evidence rules."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from isowitness import layout
from isowitness.analyses.partial_settings import SectionParams, select_settings
from isowitness.analyses.registry import load_analyses
from isowitness.analyses.spec import AnalysisSpec, get_input_name
from isowitness.manifest.code import hash_modules
from isowitness.plan import learn
from isowitness.plan.features import get_protein_inputs, get_protein_table_inputs
from isowitness.plan.resources import scale_resource
from isowitness.plan.rules import exit_on_input_error
from isowitness.plan.sources import get_config_file
from isowitness.settings import Settings

# A job that reads a user's table runs early, so that an error in it shows before the long jobs.
USER_TABLE_PRIORITY = 100
LOCAL_MEMORY_MB, LOCAL_MINUTES = 1000, 10


def get_analysis_stem(spec: AnalysisSpec, method: str = "{method}") -> str:
    pattern = layout.METHOD_ANALYSIS_STEM if spec.scope == "method" else layout.STUDY_ANALYSIS_STEM
    return pattern.format(method=method, analysis=spec.name)


@dataclass(frozen=True)
class AnalysisRule:
    """One rule, which runs `specs` in one job. They have the same scope."""

    name: str
    specs: tuple[AnalysisSpec, ...]
    settings: Settings

    @property
    def is_per_method(self) -> bool:
        return self.specs[0].scope == "method"

    @property
    def is_local(self) -> bool:
        return all(spec.needs == "files" for spec in self.specs)

    @property
    def fits_method(self) -> bool:
        return any(spec.needs == "learner" for spec in self.specs)

    @property
    def priority(self) -> int:
        return USER_TABLE_PRIORITY if any(spec.file_keys for spec in self.specs) else 0

    @property
    def log_path(self) -> str:
        directory = "{method}" if self.is_per_method else "analyses"
        name = self.specs[0].name if len(self.specs) == 1 else "analyses"
        return f"{layout.LOGS}/{directory}/{name}.log"

    @property
    def captions(self) -> dict[str, str]:
        return {spec.name: spec.caption for spec in self.specs}

    @property
    def config_values(self) -> SectionParams:
        keys = (key for spec in self.specs for key in spec.config_keys)
        return select_settings(self.settings, keys)

    def build_outputs(self, report: Callable[..., str]) -> dict[str, str]:
        """`report` is Snakemake's function that marks a file for its own report."""
        outputs = {}
        for spec in self.specs:
            stem = get_analysis_stem(spec)
            outputs[f"{spec.name}_json"] = f"{stem}.json"
            # A caption template is told its job but not its file, so a shared job needs one each.
            template = spec.name if len(self.specs) > 1 else "analysis"
            for extension, kind in (("png", "figure"), ("tsv", "table")):
                outputs[f"{spec.name}_{extension}"] = report(
                    f"{stem}.{extension}",
                    caption=f"../report/{template}.rst",
                    category="{method}" if self.is_per_method else "Study",
                    labels={"analysis": spec.title, "kind": kind},
                )
        return outputs

    def build_resources(self) -> dict[str, Callable[..., int]]:
        if self.is_local:
            memory, runtime = scale_resource(LOCAL_MEMORY_MB), scale_resource(LOCAL_MINUTES)
        else:
            fit_count = sum(spec.count_fits(self.settings) for spec in self.specs)
            method = self.specs[0].fixed_method or None
            memory = learn.make_memory_resource(fit_count, method=method)
            runtime = learn.make_runtime_resource(fit_count, method=method)
        return {"mem_mb": memory, "runtime": runtime}

    def get_method(self, wildcards: Any) -> str:
        return str(wildcards.method) if self.is_per_method else self.specs[0].fixed_method

    def list_methods(self, wildcards: Any) -> dict[str, list[str]]:
        """By analysis: the method under analysis, then the compared ones."""
        method = self.get_method(wildcards)
        return {
            spec.name: list(dict.fromkeys([method, *spec.list_compared_methods(self.settings)]))
            for spec in self.specs
        }

    @exit_on_input_error
    def get_inputs(self, wildcards: Any) -> dict[str, Any]:
        inputs: dict[str, Any] = {}
        if not self.is_local:
            inputs |= learn.STUDY_INPUTS
            inputs["protein_table"] = list(get_protein_table_inputs(self.settings).values())
        if self.fits_method:
            inputs |= learn.get_method_inputs(self.settings, self.get_method(wildcards))
        for spec, methods in zip(self.specs, self.list_methods(wildcards).values(), strict=True):
            inputs |= {
                get_input_name(pattern, method): pattern.format(method=method)
                for pattern in spec.inputs
                for method in methods
                if method or "{method}" not in pattern
            }
            for key in spec.file_keys:
                inputs[get_input_name(key)] = get_config_file(self.settings, key)
        return inputs

    def get_method_params(self, wildcards: Any) -> dict[str, Any]:
        if not self.fits_method:
            return {}
        return learn.get_method_params(self.settings, self.get_method(wildcards))

    def hash_code(self, wildcards: Any) -> list[str]:
        """The registries import their members by no statement, so these are named here."""
        hashes = [hash_modules(spec.run.__module__) for spec in self.specs]
        if self.fits_method:
            hashes.append(learn.hash_method_code(self.get_method(wildcards)))
        return hashes


def list_analysis_rules(settings: Settings) -> Iterator[AnalysisRule]:
    """Also for the analyses that are switched off, whose files can still be requested by name."""
    specs_by_rule = defaultdict(list)
    for spec in load_analyses().values():
        specs_by_rule[spec.rule_name].append(spec)
    return (AnalysisRule(name, tuple(specs), settings) for name, specs in specs_by_rule.items())


def list_protein_files(settings: Settings) -> list[str]:
    """The first two arguments of `load_protein_evidence`, or none. The baselines need no others."""
    inputs = get_protein_inputs(settings)
    return [inputs["isoform_proteins"], inputs["isoform_sequences"]] if inputs else []


def list_evidence_targets(settings: Settings) -> list[str]:
    patterns = (layout.WITNESS_RECOVERY, layout.CURATED_SCORES, layout.CURATED_SUMMARY)
    by_method = (p.format(method=method) for method in settings.model.methods for p in patterns)
    return [*learn.BASELINE_OUTPUTS.values(), *by_method]
