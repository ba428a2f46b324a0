"""Reading the JSON Schemas of results as Python's types."""

import json
from dataclasses import dataclass
from typing import Any

Json = Any

SIMPLE = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
PATHS = {"path", "files", "root"}
"""The fields and properties that are a `Path`."""
RENAMED = {"DrawnGraph": "Graph"}


@dataclass
class Field:
    annotation: str
    required: bool
    docs: str


def literal(choices: list[str]) -> str:
    return f"Literal[{', '.join(map(json.dumps, dict.fromkeys(choices)))}]"


def variants(schema: Json) -> list[Json]:
    return schema.get("oneOf") or schema.get("anyOf") or []


def is_class(schema: Json) -> bool:
    return "properties" in schema or any("properties" in one for one in variants(schema))


class Types:
    """The named schemas, and which of them have been used as classes."""

    def __init__(self, schemas: dict[str, Json]) -> None:
        self.schemas = schemas
        self.used: dict[str, Json] = {}

    def annotation(self, schemas: list[Json], name: str, *, optional: bool = False) -> str:
        """The type of the field `name`, which fits any of `schemas`."""
        leaves = [leaf for schema in schemas for leaf in self._leaves(schema)]
        choices = [leaf["const"] for leaf in leaves if "const" in leaf]
        parts = [literal(choices)] if choices else []
        parts += [self._plain(leaf, name) for leaf in leaves if "const" not in leaf]
        parts += ["None"] * optional
        return " | ".join(sorted(dict.fromkeys(parts), key=lambda part: part == "None"))

    def fields(self, schema: Json) -> dict[str, Field]:
        """Those of all its variants together. One that some variant lacks is not required."""
        groups = [[schema], *(variants(part) for part in [schema, *schema.get("allOf", [])])]
        found: dict[str, list[Json]] = {}
        required: set[str] = set()
        for group in filter(None, groups):
            required |= set.intersection(*(set(one.get("required", [])) for one in group))
            for one in group:
                for name, field in one.get("properties", {}).items():
                    found.setdefault(name, []).append(field)
        fields = {}
        for name, each in found.items():
            annotation = self.annotation(each, name)
            fields[name] = Field(annotation, name in required, each[0].get("description", ""))
        return fields

    def _leaves(self, schema: Json) -> list[Json]:
        if schema is True:
            return [{}]
        if "$ref" in schema:
            name = schema["$ref"].rpartition("/")[2]
            if not is_class(self.schemas[name]):
                return self._leaves(self.schemas[name])
            self.used[RENAMED.get(name, name)] = self.schemas[name]
            return [{"class": RENAMED.get(name, name)}]
        if "enum" in schema:
            return [{"type": "null"} if one is None else {"const": one} for one in schema["enum"]]
        if isinstance(schema.get("type"), list):
            return [{**schema, "type": kind} for kind in schema["type"]]
        return [leaf for one in variants(schema) for leaf in self._leaves(one)] or [schema]

    def _plain(self, schema: Json, name: str) -> str:
        match schema:
            case {"class": kind}:
                return str(kind)
            case {"type": "array", "items": items}:
                return f"list[{self.annotation([items], name)}]"
            case {"type": "object", "additionalProperties": values}:
                return f"dict[str, {self.annotation([values], name)}]"
            case {"type": "string", "format": "date-time"}:
                return "datetime"
            case {"type": "string", "contentEncoding": "base64"}:
                return "bytes"
            case {"type": "string"} if name in PATHS:
                return "Path"
            case {"type": kind}:
                return SIMPLE[kind]
        return "dict[str, Any]"
