"""The JSON Schema of the settings, and the keys that it lists."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import Any

from isowitness.settings.sections import Settings

type Registries = Mapping[str, Collection[str]]
type SchemaNode = dict[str, Any]

# Pydantic emits its own names for constraints on a value that passes through a validator.
_KEYWORDS = frozendict(ge="minimum", le="maximum", gt="exclusiveMinimum", lt="exclusiveMaximum")


def build_schema(registries: Registries) -> SchemaNode:
    """The schema without references, and with each registry's names as an enum."""
    schema = _generate_schema()

    def simplify_node(node: SchemaNode) -> SchemaNode:
        node = {_KEYWORDS.get(keyword, keyword): value for keyword, value in node.items()}
        if "$ref" in node:
            return simplify_node(schema["$defs"][node.pop("$ref").rpartition("/")[2]] | node)
        if "anyOf" in node:  # X | None
            return simplify_node(node.pop("anyOf")[0] | node)
        if "registry" in node:
            node["enum"] = list(registries.get(node.pop("registry"), ()))
        if "items" in node:
            node["items"] = simplify_node(node["items"])
        if "properties" in node:
            node.pop("description", None)
            node["properties"] = {k: simplify_node(v) for k, v in node["properties"].items()}
        return {k: v for k, v in node.items() if k != "title" and v is not None}

    return simplify_node(schema)


def iter_keys(node: SchemaNode) -> Iterator[tuple[str, SchemaNode]]:
    """Every dotted key that holds a value, with its part of the schema."""
    for name, child in node["properties"].items():
        if "properties" in child:
            yield from ((f"{name}.{key}", leaf) for key, leaf in iter_keys(child))
        else:
            yield name, child


@cache
def list_keys() -> tuple[str, ...]:
    return tuple(key for key, _ in iter_keys(build_schema({})))


def list_files(settings: Settings) -> list[tuple[str, str]]:
    """Each (dotted key, path or URL) that is set, for the keys of type File."""
    values = {key: settings.get_value(key) or () for key in _list_file_keys()}
    return [
        (key, location)
        for key, value in values.items()
        for location in ([value] if isinstance(value, str) else value)
    ]


@cache
def _list_file_keys() -> tuple[str, ...]:
    keys = iter_keys(build_schema({}))
    return tuple(key for key, node in keys if node.get("items", node).get("format") == "file")


@cache
def _generate_schema() -> SchemaNode:
    return Settings.model_json_schema()
