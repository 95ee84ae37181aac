"""Build the settings from a config: validation against the registries, presets and conflicts."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from isowitness.analyses.registry import list_optional_analyses
from isowitness.common.errors import InputError
from isowitness.learn.method_spec import INPUT_KEYS
from isowitness.learn.methods import load_methods
from isowitness.quantify.quantifiers import list_quantifier_names
from isowitness.settings import Settings
from isowitness.settings.presets import PRESETS, apply_preset
from isowitness.settings.schema import Registries
from isowitness.settings.validation import validate_config


def get_registries() -> Registries:
    return {
        "methods": load_methods(),
        "quantifiers": list_quantifier_names(),
        "analyses": list_optional_analyses(),
    }


def load_settings(config: Mapping[str, Any], earlier_problems: Iterable[str] = ()) -> Settings:
    """The settings, with presets applied. Raises one InputError that lists every problem."""
    settings, problems = inspect_config(config)
    if problems := [*earlier_problems, *problems]:
        raise InputError("\n  ".join(["The config needs fixing:", *problems]))
    return settings


def inspect_config(config: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """Usable settings, with the likeliest value in place of each invalid one, and every problem."""
    settings, problems = validate_config(config, get_registries())
    return apply_preset(settings), [*problems, *_find_conflicts(settings)]


def _find_conflicts(settings: Settings) -> Iterator[str]:
    go, archive = settings.go, settings.archive
    if go.max_genes is not None and go.min_genes > go.max_genes:
        yield (
            f"go.min_genes is {go.min_genes} and go.max_genes is {go.max_genes}, so no term "
            "can be chosen. Lower the first or raise the second."
        )
    preset = PRESETS.get(settings.organism or "")
    if preset and not go.annotations and go.taxon not in (None, preset.taxon):
        yield (
            f"go.taxon is {go.taxon}, but organism {settings.organism} supplies annotations "
            f"of taxon {preset.taxon}. Remove go.taxon, or set go.annotations."
        )
    if both := sorted({*archive.keep_anyway} & {*archive.leave_out}):
        yield f"archive.keep_anyway and archive.leave_out both list {', '.join(both)}. Keep one."
    yield from _find_unused_inputs(settings)


def _find_unused_inputs(settings: Settings) -> Iterator[str]:
    """Report each input that is set although no method in `model.methods` reads it."""
    for input_name, keys in INPUT_KEYS.items():
        readers = [name for name, spec in load_methods().items() if input_name in spec.inputs]
        set_keys = [key for key in keys if settings.get_value(key)]
        if set_keys and not {*readers} & {*settings.model.methods}:
            names = " or ".join(readers)
            yield (
                f"{', '.join(set_keys)}: only the method {names} learns from {input_name}. Add "
                f"{names} to model.methods, or unset {' and '.join(set_keys)}."
            )
