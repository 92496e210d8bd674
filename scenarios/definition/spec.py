"""Base classes and shared types for the scenario file model."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetJsonSchemaHandler,
    field_validator,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema


class Spec(BaseModel):
    """An immutable part of a scenario file. An unknown field is a validation error."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @field_validator("*")
    @classmethod
    def _sort_mapping(cls, value: Any) -> Any:
        """Sort a dict `value` by key, as storage does, so that a reload keeps the order."""
        return dict(sorted(value.items())) if isinstance(value, dict) else value


class ShorthandSpec(Spec):
    """A table that can also be written as a name, or as a list of alternative tables."""

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, data: Any) -> Any:
        if isinstance(data, str):
            is_number = data.strip().isdecimal() and "plus" in cls.model_fields
            return {"plus" if is_number else "name": data}
        if isinstance(data, list) and "any" in cls.model_fields:
            return {"any": data}
        return {"plus": data} if type(data) is int and "plus" in cls.model_fields else data

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        json_schema = handler(schema)
        if handler.mode == "validation":
            shorthand_type = "array" if "any" in cls.model_fields else "integer"
            handler.resolve_ref_schema(json_schema)["type"] = ["object", "string", shorthand_type]
        return json_schema


def _wrap_in_list(data: Any) -> Any:
    return data if isinstance(data, list | tuple) else [data]


# A `type` statement would add a definition to the editor schema for each use.
T = TypeVar("T")
OneOrMore = Annotated[tuple[T, ...], BeforeValidator(_wrap_in_list)]


class ClauseSource(StrEnum):
    """The source of a line of the briefing."""

    TEXT = "text"
    RULING = "ruling"
    DEFAULT = "default"


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    source: ClauseSource = ClauseSource.TEXT
