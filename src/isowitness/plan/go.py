"""The inputs and parameters of the rules that build the gold standard."""

from typing import Any

from isowitness import layout
from isowitness.plan.expression import get_gene_inputs
from isowitness.plan.reads import get_samples
from isowitness.plan.sources import get_config_file, list_config_files
from isowitness.settings import Settings

# The order of these lists has no effect, so it must not rerun anything.
UNORDERED_KEYS = ("namespaces", "terms", "exclude_evidence", "exclude_relations")
SCALAR_KEYS = ("taxon", "min_genes", "max_genes", "min_match_rate", "negatives")


def get_go_inputs(settings: Settings, wildcards: Any = None) -> dict[str, str | list[str]]:
    """The user's GO files. `id_map` is a list of zero or one paths."""
    return {
        "ontology": get_config_file(settings, "go.ontology"),
        "annotations": get_config_file(settings, "go.annotations"),
        "id_map": list_config_files(settings, "go.id_map"),
    }


def list_early_check(settings: Settings, wildcards: Any = None) -> list[str]:
    """Where reads must be quantified, invalid GO files should fail before that, not days later."""
    has_reads = any(not sample.quant for sample in get_samples(settings).values())
    return [layout.GO_SOURCES_CHECKED] if has_reads and get_gene_inputs(settings) else []


def get_go_params(settings: Settings) -> dict[str, Any]:
    """The keys of `go` that are not files, for `GoSettings.from_params`."""
    lists = settings.go.to_params(*UNORDERED_KEYS)
    return settings.go.to_params(*SCALAR_KEYS) | {key: sorted(lists[key]) for key in lists}
