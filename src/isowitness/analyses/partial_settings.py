"""Pass some keys of several config sections through a rule's params, and type them again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any, cast

from isowitness.settings import Settings

type SectionParams = Mapping[str, Mapping[str, Any]]


def select_settings(settings: Settings, keys: Iterable[str]) -> SectionParams:
    """The values of dotted `keys` such as `model.folds`, by section."""
    sections: dict[str, dict[str, Any]] = defaultdict(dict)
    for key in keys:
        section, name = key.split(".")
        sections[section] |= getattr(settings, section).to_params(name)
    return dict(sections)


def restore_settings(params: SectionParams) -> Settings:
    """The inverse of `select_settings`. Reading a key that was left out raises AttributeError."""
    defaults = Settings()
    sections = {name: getattr(defaults, name).from_params(keys) for name, keys in params.items()}
    return cast(Settings, SimpleNamespace(**sections))
