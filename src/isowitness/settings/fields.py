"""The base class of the config's sections, and the value types that they share."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    Strict,
    ValidationInfo,
)
from pydantic_core import PydanticCustomError


class Section(BaseModel):
    """A frozen section of the config."""

    # defer_build: a job compiles only the validators that it uses.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def to_params(self, *keys: str) -> dict[str, Any]:
        """The given keys, or all, in built-in types: Snakemake detects changes in no others."""
        values = self.model_dump(mode="json")
        return {key: values[key] for key in keys} if keys else values

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        """The inverse of `to_params`. Reading a key that was left out raises AttributeError.

        A default in its place would silently override the user's value.
        """
        section = cls.model_validate(params)
        for key in cls.model_fields.keys() - params.keys():
            del section.__dict__[key]
        return section


def parse_number(value: Any) -> Any:
    """YAML reads `1e-4` as a string, and `--config` every value."""
    if type(value) not in (str, int, float):
        return value
    try:
        number = float(value)  # also an int, or writing 1 for 1.0 would rerun jobs
    except ValueError, OverflowError:
        return value
    return number if math.isfinite(number) else str(value)  # NaN would pass every bound


def parse_integer(value: Any) -> Any:
    if type(value) in (str, int):
        with suppress(ValueError):
            return int(value)
    number = parse_number(value)
    return int(number) if type(number) is float and number.is_integer() else number


def parse_boolean(value: Any) -> Any:
    if isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), value)
    return value


def parse_list(value: Any) -> Any:
    """A list of one item needs no brackets."""
    return [value] if isinstance(value, str) else value


def require_unique[T](items: tuple[T, ...]) -> tuple[T, ...]:
    if len(set(items)) < len(items):
        raise PydanticCustomError("unique_items", "has duplicate items")
    return items


@dataclass(frozen=True)
class RegisteredName:
    """Validates a name against `context[registry]`, since the registries are in higher layers."""

    registry: str

    def __call__(self, name: str, info: ValidationInfo) -> str:
        choices: Collection[str] | None = (info.context or {}).get(self.registry)
        if choices is not None and name not in choices:
            raise PydanticCustomError("unregistered_name", "is not registered")
        return name


Integer = Annotated[int, Strict(), BeforeValidator(parse_integer)]
Number = Annotated[float, Strict(), BeforeValidator(parse_number)]
Boolean = Annotated[bool, Strict(), BeforeValidator(parse_boolean)]
Text = Annotated[str, Strict()]
Fraction = Annotated[Number, Field(ge=0, le=1)]
File = Annotated[Text, Field(json_schema_extra={"format": "file"})]
Scale = Literal["linear", "log2p1", "log2"]
MethodName = Annotated[
    Text,
    AfterValidator(RegisteredName("methods")),
    Field(json_schema_extra={"registry": "methods"}),
]
QuantifierName = Annotated[
    Text,
    AfterValidator(RegisteredName("quantifiers")),
    Field(json_schema_extra={"registry": "quantifiers"}),
]

type Items[T] = Annotated[tuple[T, ...], BeforeValidator(parse_list)]
type UniqueItems[T] = Annotated[
    tuple[T, ...], BeforeValidator(parse_list), AfterValidator(require_unique)
]
