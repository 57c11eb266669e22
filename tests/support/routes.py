"""Every operation in the OpenAPI schema, so that a new route is tested without being listed."""

import re
from dataclasses import dataclass

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class Route:
    """`path` is relative to /api/v1/, `parameters` are the schema's by name, and `inputs` name
    what its JSON body may hold.
    """

    method: str
    path: str
    parameters: dict
    inputs: tuple

    @property
    def takes_id(self):
        return any(self._is_id(name) for name in re.findall(r"\{(\w+)\}", self.path))

    def address(self, id):
        """With `id` for each id, and the first choice or 0 for every other part of the path."""
        return re.sub(r"\{(\w+)\}", lambda part: self._value(part[1], id), self.path)

    def query(self, known):
        """The required parameters, with their values from `known` where it has them."""
        return {
            name: known.get(name) or self._value(name, known["slide"])
            for name, parameter in self.parameters.items()
            if parameter["in"] == "query" and parameter.get("required")
        }

    def _is_id(self, name):
        return name == "id" or self.parameters[name]["schema"].get("format") == "uuid"

    def _value(self, name, id):
        return id if self._is_id(name) else str(self.parameters[name]["schema"].get("enum", [0])[0])


def routes_of(schema):
    def inputs_of(operation):
        body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
        name = body.get("schema", {}).get("$ref", "").rpartition("/")[2]
        return tuple(schema["components"]["schemas"].get(name, {}).get("properties", ()))

    return [
        Route(
            method.upper(),
            path.removeprefix("/api/v1/"),
            {parameter["name"]: parameter for parameter in operation.get("parameters", ())},
            inputs_of(operation),
        )
        for path, operations in schema["paths"].items()
        for method, operation in operations.items()
    ]
