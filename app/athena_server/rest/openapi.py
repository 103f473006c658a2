"""The OpenAPI document."""

from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic.json_schema import models_json_schema

from athena_server.responses import STATUSES
from athena_server.rest.operations import OPERATIONS, PREFIX, SESSION, Operation

Json = dict[str, Any]

_SCHEMAS = "#/components/schemas/"
_TEXT = {"type": "string"}
_SESSION_ID = {"name": "session_id", "in": "path", "required": True, "schema": _TEXT}
_TOKENS = {
    "bearer": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"},
    "header": {"type": "apiKey", "in": "header", "name": "X-JWT-Token"},
}


@cache
def document() -> Json:
    """Made when it is first asked for, so that starting doesn't wait for it."""
    bodies = [operation.takes for operation in OPERATIONS if _takes_json(operation)]
    models = dict.fromkeys([*bodies, *(operation.gives for operation in OPERATIONS)])
    _, schemas = models_json_schema(
        [(model, "validation") for model in models], ref_template=_SCHEMAS + "{model}"
    )
    paths: dict[str, Json] = {}
    for operation in OPERATIONS:
        methods = paths.setdefault(PREFIX + operation.path, {})
        methods[operation.method.lower()] = _described(operation)
    error = _object(message=_TEXT, extensions=_object(code=_TEXT | {"enum": list(STATUSES)}))
    errors = _object(errors={"type": "array", "items": error})
    return {
        "openapi": "3.1.0",
        "info": {"title": "Athena", "version": version("athena-memory")},
        "paths": paths,
        "security": [{name: []} for name in _TOKENS],
        "components": {
            "schemas": schemas["$defs"] | {"Errors": errors},
            "securitySchemes": _TOKENS,
        },
    }


def _described(operation: Operation) -> Json:
    parameters = [_SESSION_ID] if operation.path.startswith(SESSION) else []
    refusals = {status: code for code, status in STATUSES.items()} | {429: "RESOURCE_EXHAUSTED"}
    responses = {"200": {"description": "Done", **_content(operation.gives.__name__)}} | {
        str(status): {"description": code, **_content("Errors")}
        for status, code in sorted(refusals.items())
    }
    described: Json = {"operationId": operation.name, "summary": operation.summary}
    if _takes_json(operation):
        required = any(field.is_required() for field in operation.takes.model_fields.values())
        described["requestBody"] = {"required": required, **_content(operation.takes.__name__)}
    else:
        fields = operation.takes.model_json_schema()["properties"]
        parameters += [_query_parameter(name, schema) for name, schema in fields.items()]
    return described | {"parameters": parameters, "responses": responses}


def _takes_json(operation: Operation) -> bool:
    return operation.has_body and bool(operation.takes.model_fields)


def _query_parameter(name: str, schema: Json) -> Json:
    """A query string has no null, which pydantic lists after the type itself."""
    kind = schema.get("anyOf", [schema])[0]["type"]
    about = schema["description"]
    return {"name": name, "in": "query", "description": about, "schema": {"type": kind}}


def _content(model: str) -> Json:
    return {"content": {"application/json": {"schema": {"$ref": _SCHEMAS + model}}}}


def _object(**properties: object) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}
