"""Checking a config against the schemas, and filling in their defaults."""

import copy
import os
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from trimrank._core.errors import InputError
from trimrank.study._layout import SCHEMAS

# The sections of a config: each has a schema, and an entry in `plan.PARTS`.
PARTS = sorted({file.name.partition(".")[0] for file in SCHEMAS.glob("*.schema.yaml")} - {"config"})


def check_config(given: Mapping[str, Any], source: str = "config") -> dict[str, Any]:
    """The config with its defaults, or an InputError that names `source` and the key."""
    schema = copy.deepcopy(_schema("config"))
    schema["properties"] |= {part: {} for part in PARTS}
    config = _checked(given, schema, source, [])
    parts = [part for part in PARTS if part in config]
    if not parts:
        raise InputError(
            f"{source} asks for nothing. Add one of these sections: {', '.join(PARTS)}."
        )
    for part in parts:
        config[part] = _checked(config[part] or {}, _schema(part), source, [part])
    return config


def experiment_of(config: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of a checked config that decide its scores."""
    return {
        key: config[key] for key in ("version", "study", "seed", "repeats", *PARTS) if key in config
    }


def raw_folder(config: Mapping[str, Any]) -> tuple[Path, bool]:
    """The folder of raw data, and whether missing files may be downloaded into it."""
    named = config.get("raw_data") or os.environ.get("TRIMRANK_DATA")
    return (Path(named).expanduser(), False) if named else (Path("resources/raw"), True)


@cache
def _schema(name: str) -> dict[str, Any]:
    return yaml.safe_load((SCHEMAS / f"{name}.schema.yaml").read_text(encoding="utf-8"))


def _checked(given: Any, schema: dict[str, Any], source: str, place: list[str]) -> Any:
    errors = list(Draft202012Validator(schema).iter_errors(given))
    # A misspelt key also causes "is required", which would hide the real cause.
    error = best_match([e for e in errors if e.validator == "additionalProperties"] or errors)
    if error is not None:
        where = ".".join(map(str, [*place, *error.absolute_path]))
        raise InputError(f"{source}{f', {where}' if where else ''}: {_explain(error)}")
    return _with_defaults(copy.deepcopy(given), schema, schema)


def _explain(error: ValidationError) -> str:
    if error.validator != "additionalProperties":
        return f"{error.message}. See config/README.md."
    known = list(error.schema.get("properties", {}))
    key = next(key for key in error.instance if key not in known)
    close = get_close_matches(str(key), known, n=1)
    advice = f'Did you mean "{close[0]}"?' if close else f"The keys are: {', '.join(known)}."
    return f'"{key}" is not a known key. {advice}'


def _with_defaults(value: Any, schema: Any, root: dict[str, Any]) -> Any:
    if not isinstance(schema, dict):
        return value
    if "$ref" in schema:
        value = _with_defaults(value, root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if isinstance(value, list):
        return [_with_defaults(entry, schema.get("items"), root) for entry in value]
    if not isinstance(value, dict):
        return value
    properties, others = schema.get("properties", {}), schema.get("additionalProperties")
    defaults = {
        key: copy.deepcopy(rule["default"])
        for key, rule in properties.items()
        if isinstance(rule, dict) and "default" in rule and key not in value
    }
    return {
        key: _with_defaults(entry, properties.get(key, others), root)
        for key, entry in (value | defaults).items()
    }
