"""Checks exchanges against GitHub's OpenAPI description, if WICK_GITHUB_SAMPLES holds one."""

import functools
import json
import os
import re
from pathlib import Path

SAMPLES = os.environ.get("WICK_GITHUB_SAMPLES")
# Documented by GitHub, but not among the samples.
BEYOND = r"/user|/repos/[^/]+/[^/]+(/contents/.*)?"
TYPES = {
    "string": str,
    "integer": int,
    "number": int | float,
    "boolean": bool,
    "array": list,
    "object": dict,
}


@functools.cache
def description():
    return json.loads((Path(SAMPLES) / "openapi/subset.json").read_text())


def resolved(node):
    while "$ref" in node:
        node = functools.reduce(dict.get, node["$ref"].split("/")[1:], description())
    return node


def misfits(value, schema, place):
    """Fields that the schema lacks or gives another type. Missing ones are allowed."""
    schema = resolved(schema)
    if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return min((misfits(value, choice, place) for choice in choices), key=len)
    kinds = schema.get("type", [])
    kinds = [kinds] if isinstance(kinds, str) else kinds
    if value is None or not kinds:
        return []
    if not any(isinstance(value, TYPES.get(kind, type(None))) for kind in kinds):
        return [f"{place} is no {kinds}"]
    if isinstance(value, list):
        return [each for item in value[:3] for each in misfits(item, schema["items"], place)]
    found = []
    for key, item in value.items() if isinstance(value, dict) else []:
        known = schema.get("properties", {}).get(key)
        inner = f"{place}.{key}"
        found += [f"{inner} is unknown"] if known is None else misfits(item, known, inner)
    return found


def problems(request, path):
    if not SAMPLES or re.fullmatch(BEYOND, path):
        return []
    for template, methods in description()["paths"].items():
        operation = methods.get(request.method.lower())
        if operation and re.fullmatch(re.sub(r"{\w+}", "[^/]+", template), path):
            names = {resolved(each)["name"] for each in operation.get("parameters", [])}
            found = [f"{path} takes no {name}" for name in request.query.keys() - names]
            if request.answer.status == 200 and not isinstance(request.answer.body, str | bytes):
                content = resolved(operation["responses"]["200"])["content"]
                found += misfits(request.answer.body, content["application/json"]["schema"], path)
            return found
    return [f"there is no {request.method} {path}"]
