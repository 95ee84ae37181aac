"""The registry of analyses: every module of `isowitness.analyses.catalog`."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module

from isowitness.analyses import catalog
from isowitness.analyses.spec import AnalysisSpec
from isowitness.settings import Settings


@cache
def load_analyses() -> Mapping[str, AnalysisSpec]:
    """Every registered analysis by name, in the report's order."""
    specs: dict[str, AnalysisSpec] = {}
    for module in pkgutil.iter_modules(catalog.__path__, f"{catalog.__name__}."):
        spec = import_module(module.name).ANALYSIS
        if specs.setdefault(spec.name, spec) is not spec:
            raise ValueError(f"{module.name} registers the analysis {spec.name!r} again.")
    return frozendict(sorted(specs.items(), key=lambda item: (item[1].position, item[0])))


def list_optional_analyses() -> list[str]:
    """The names that a key under `analyses` switches on."""
    return [name for name, spec in load_analyses().items() if not spec.is_default]


def list_enabled_analyses(settings: Settings) -> list[AnalysisSpec]:
    specs = load_analyses().values()
    return [spec for spec in specs if spec.is_default or settings.analyses.is_enabled(spec.name)]
