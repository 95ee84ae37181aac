"""Config files as Snakemake reads and combines them, and the errors that it ignores."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from isowitness.common.errors import InputError
from isowitness.common.text import open_text

CONFIG_PATH = "config/config.yaml"


def is_blank(path: str | Path) -> bool:
    """Whether the file holds only comments, which Snakemake rejects although no key is required."""
    if not Path(path).is_file():
        return False
    lines = Path(path).read_bytes().splitlines()
    return all(not line.partition(b"#")[0].strip() for line in lines)


def read_config(path: str | Path) -> dict[str, Any]:
    try:
        with open_text(path) as text:
            config = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path} is not valid YAML: {cause}. Indent with spaces.") from error
    if not isinstance(config, dict):
        raise InputError(f"{path} holds no keys. Write each setting as `key: value`.")
    return config


def find_repeated_keys(paths: Iterable[str | Path]) -> Iterator[str]:
    """YAML keeps the last of two equal keys, and so would silently drop a whole section."""
    for path in dict.fromkeys(paths):
        try:
            yield from _find_repeats_in_node(
                yaml.compose(Path(path).read_bytes(), yaml.SafeLoader), path
            )
        except yaml.YAMLError:  # JSON indented by tabs
            continue


def _find_repeats_in_node(
    node: yaml.Node | None, path: str | Path, prefix: str = ""
) -> Iterator[str]:
    lines: dict[str, int] = {}
    for key, child in node.value if isinstance(node, yaml.MappingNode) else ():
        name, line = f"{prefix}{key.value}", key.start_mark.line + 1
        if name in lines:
            yield f"{name}: given twice in {path}, on lines {lines[name]} and {line}. Merge them."
        lines[name] = line
        if not prefix:
            yield from _find_repeats_in_node(child, path, f"{name}.")


def combine_config_files(base: Path, overrides: Iterable[Path]) -> dict[str, Any]:
    """The config of `snakemake --configfile OVERRIDES`, in a project whose own is `base`."""
    override_config = _merge_configs(*map(read_config, overrides))
    return drop_inherited_organism(
        _merge_configs(read_config(base) if base.is_file() else {}, override_config),
        override_config,
    )


def _merge_configs(*configs: Mapping[str, Any]) -> dict[str, Any]:
    """Later configs override earlier ones, key by key."""
    result: dict[str, Any] = {}
    for key, value in (item for config in configs for item in config.items()):
        are_both_sections = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = _merge_configs(result[key], value) if are_both_sections else value
    return result


def drop_inherited_organism(
    config: Mapping[str, Any], overrides: Mapping[str, Any]
) -> dict[str, Any]:
    """A config on the command line with its own genes and GO annotations inherits no `organism`.

    It would otherwise have its annotations and runs refused for not being mouse.
    """

    def is_overridden(section: str, key: str) -> bool:
        return isinstance(overrides.get(section), Mapping) and bool(overrides[section].get(key))

    has_own_genes = is_overridden("reference", "annotation") or is_overridden(
        "expression", "isoform_genes"
    )
    if has_own_genes and is_overridden("go", "annotations"):
        return {**config, "organism": overrides.get("organism")}
    return dict(config)
