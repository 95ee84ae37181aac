"""Validate a config, and describe each error with its key and a remedy."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from isowitness.settings.schema import Registries, SchemaNode, build_schema, iter_keys
from isowitness.settings.sections import Settings

# `--config` passes a null within a section as a string.
_UNSET_VALUES = (None, "", "null")
_CHOICE_ERRORS = ("literal_error", "unregistered_name")
# By pydantic's error type; formatted with the error's context.
_MESSAGES = frozendict(
    tuple_type="is not a list, such as [a, b]",
    bool_type="is not true or false",
    int_type="is not a whole number, such as 20 or 10000000",
    float_type="is not a number, such as 0.5 or 1e-4",
    model_type="is not a section of indented `key: value` lines",
    string_type="is not one piece of text; quote it if YAML takes it for something else",
    greater_than_equal="is less than the minimum of {ge}",
    greater_than="is less than or equal to the minimum of {gt}",
    less_than_equal="is greater than the maximum of {le}",
    less_than="is greater than or equal to the maximum of {lt}",
    too_short="should be non-empty, with a length of at least {min_length}",
    too_long="is too long; the maximum length is {max_length}",
    string_too_short="should be non-empty",
    unique_items="has duplicate items",
)


def validate_config(
    config: Mapping[str, Any], registries: Registries
) -> tuple[Settings, list[str]]:
    """The settings and every error. An invalid value gives way to the closest choice or default.

    `registries` has the valid names under `methods`, `quantifiers` and `analyses`.
    """
    schema = build_schema(registries)
    for name in registries.get("analyses", ()):
        schema["properties"]["analyses"]["properties"].setdefault(name, {"type": "boolean"})
    nodes = dict(iter_keys(schema))
    problems: list[str] = []
    values = _select_known_keys(config, schema, "", nodes, problems)
    try:
        return Settings.model_validate(values, context=registries), problems
    except ValidationError as validation_error:
        errors = validation_error.errors()
    for error in errors:
        path = [part for part in error["loc"] if isinstance(part, str)]
        key = ".".join(path)
        node = nodes.get(key, {})
        # Pydantic counts only the valid items of a list, so an invalid one also makes it short.
        if error["type"] != "too_short" or len(error["input"]) < error["ctx"]["min_length"]:
            problems.append(f"{key}: {_format_error(error, node.get('items', node))}")
        section = values[path[0]] if len(path) > 1 else values
        section.pop(path[-1], None)
        if "enum" in node:
            section[path[-1]] = find_closest(error["input"], node["enum"])
    return Settings.model_validate(values), problems


def find_closest(value: object, choices: Iterable[str]) -> str:
    by_lowercase = {choice.lower(): choice for choice in choices}
    matches = difflib.get_close_matches(str(value).lower(), by_lowercase, n=1, cutoff=0)
    return by_lowercase[matches[0]]


def _select_known_keys(
    config: Mapping[Any, Any],
    node: SchemaNode,
    prefix: str,
    all_keys: Iterable[str],
    problems: list[str],
) -> dict[str, Any]:
    """A copy without unset values and unknown keys. Each unknown key is added to `problems`."""
    known = node["properties"]
    selected = {}
    for key, value in config.items():
        if key not in known:
            problems.append(_format_unknown_key(str(key), prefix, known, all_keys))
        elif "properties" in known[key] and isinstance(value, Mapping):
            selected[key] = _select_known_keys(value, known[key], f"{key}.", all_keys, problems)
        elif value not in _UNSET_VALUES:
            selected[key] = value
    return selected


def _format_unknown_key(
    key: str, prefix: str, section_keys: Iterable[str], all_keys: Iterable[str]
) -> str:
    start = f"{prefix}{key}: unknown key."
    if "." in key and key in all_keys:
        section, name = key.split(".", 1)
        return f"{start} Write `{name}` on an indented line below `{section}:`."
    # A key of the right name in the wrong section is the likeliest mistake after a typo.
    same_name = " or ".join(dotted for dotted in all_keys if dotted.split(".")[-1] == key)
    return f"{start} Did you mean {same_name or prefix + find_closest(key, section_keys)}?"


def _format_error(error: ErrorDetails, node: SchemaNode) -> str:
    value = error["input"]
    if error["type"] in _CHOICE_ERRORS:
        closest = find_closest(value, node["enum"])
        return f"{value!r} is not one of {node['enum']}. Did you mean {closest}?"
    if error["type"] == "string_pattern_mismatch":
        return f"{value!r} does not look like {node['examples'][0]}."
    if template := _MESSAGES.get(error["type"]):
        return f"{value!r} {template.format_map(error.get('ctx', {}))}."
    return f"{value!r} is not valid: {error['msg']}."
