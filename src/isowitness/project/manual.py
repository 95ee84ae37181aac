"""`python -m isowitness.project.manual > docs/configuration.md` describes the schema's keys."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from isowitness.project.config import schema_keys

INTRODUCTION = """\
<!-- Made from workflow/schemas by `python -m isowitness.project.manual`. Edit those instead. -->

# Configuration

Settings live in `config/config.yaml`. An omitted or empty key takes its default, and a target needs
only the keys that it uses. A file is a URL, or a path that is absolute or relative to the project
folder, and may be compressed (`.gz` or `.zst`). A list of one item needs no brackets.

An unknown or repeated key, a wrong value and settings that contradict each other stop the run
before any job. [reruns.md](reruns.md) covers `isowitness check` and what a change reruns.

`--configfile other.yaml` and `--config 'model={folds: 10}'` override `config/config.yaml` key by
key, and `--configfile` also works without that file. If they name their own `go.annotations`, and
`reference.annotation` or `expression.isoform_genes`, they do not inherit its `organism`.
"""
_TYPES = {"integer": "whole number", "string": "text", "boolean": "`true`, `false`"}
_BOUNDS = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "up to"}
_BOUNDS |= {"exclusiveMaximum": "below"}


def manual() -> str:
    def section(item: tuple[str, Any]) -> str:
        return item[0].partition(".")[0] if "." in item[0] else ""

    lines = [INTRODUCTION]
    for name, keys in groupby(sorted(schema_keys(), key=section), section):
        lines += [f"## `{name}`" if name else "## Top level", ""]
        lines += ["| Key | Value | Default | Meaning |", "|---|---|---|---|"]
        lines += [_row(key.removeprefix(f"{name}."), node) for key, node in keys]
        lines.append("")
    return "\n".join(lines)


def _row(key: str, node: Mapping[str, Any]) -> str:
    default = f"`{_yaml(node['default'])}`" if "default" in node else ""
    cells = [f"`{key}`", " ".join(_kind(node)), default, " ".join(node["description"].split())]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _kind(node: Mapping[str, Any]) -> Iterator[str]:
    if "enum" in node:
        yield ", ".join(f"`{choice}`" for choice in node["enum"])
    elif node["type"] == "array":
        yield from ("list:", *_kind(node["items"]))
    else:
        yield node.get("format") or _TYPES.get(node["type"], node["type"])
        yield from (f"{words} {node[bound]}" for bound, words in _BOUNDS.items() if bound in node)


def _yaml(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


if __name__ == "__main__":
    print(manual(), end="")
