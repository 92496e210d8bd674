"""Load a stored scenario by its types alone, without running validators.

It was valid when it was stored. Tightening a limit later must not make its matches unloadable.
"""

from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from scenarios.serialization.codec import parse_data


def load_unvalidated(annotation: Any, data: Any) -> Any:
    origin, type_arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return load_unvalidated(type_arguments[0], data)
    if data is None:
        return None
    if origin in (Union, UnionType) and isinstance(data, dict | list):
        return load_unvalidated(
            next(member_type for member_type in type_arguments if _matches_type(member_type, data)),
            data,
        )
    if origin is tuple:
        item_types = (
            type_arguments[:1] * len(data) if type_arguments[-1] is Ellipsis else type_arguments
        )
        return tuple(load_unvalidated(*pair) for pair in zip(item_types, data, strict=True))
    if origin is dict:
        return {key: load_unvalidated(type_arguments[1], value) for key, value in data.items()}
    if _is_model(annotation):
        fields = annotation.model_fields
        return annotation.model_construct(
            **{name: load_unvalidated(fields[name].annotation, data[name]) for name in data}
        )
    return parse_data(annotation, data)


def _is_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _matches_type(member_type: Any, data: dict[str, Any] | list[Any]) -> bool:
    """Return whether `data` was serialized from the union member `member_type`."""
    if get_origin(member_type) is Annotated:
        return _matches_type(get_args(member_type)[0], data)
    if get_origin(member_type) in (Union, UnionType):
        return any(_matches_type(member, data) for member in get_args(member_type))
    if isinstance(data, list) or not _is_model(member_type):
        return get_origin(member_type) is (tuple if isinstance(data, list) else dict)
    kind_field = member_type.model_fields.get("kind")
    if kind_field and get_origin(kind_field.annotation) is Literal:
        return data.get("kind") in get_args(kind_field.annotation)
    return all(name in member_type.model_fields for name in data)
