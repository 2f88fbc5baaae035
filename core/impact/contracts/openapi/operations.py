"""An operation in one form, whichever version of OpenAPI describes it."""

import re
from dataclasses import dataclass
from typing import Any

from .description import Description, mapping, sequence

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_VARIABLE = re.compile(r"\{([^}]*)\}")

# One way to be let in: for each scheme, its name and the scopes needed, keyed by how it is presented.
Credentials = dict[str, tuple[str, frozenset[str]]]


def routes(description: Description, section: str) -> dict[str, tuple[str, Any]]:
    """Path items by route, whatever its variables are called."""
    found: dict[str, tuple[str, Any]] = {}
    for route, item in description.entries(description.root.get(section)).items():
        if not route.startswith(("x-", "$")):
            key = _VARIABLE.sub("{}", route) if "{" in route else route
            found[route if key in found else key] = route, item
    return found


@dataclass
class Operation:
    description: Description
    route: str
    item: dict[str, Any]
    raw: dict[str, Any]

    @property
    def stability(self) -> Any:
        return self.raw.get("x-stability-level", "stable")

    @property
    def written_parameters(self) -> list[Any]:
        return sequence(self.item.get("parameters")) + sequence(self.raw.get("parameters"))

    def parameters(self) -> dict[tuple[str, str], dict[str, Any]]:
        found = self._declared()
        return {
            key: self._with_schema(one) for key, one in found.items() if key[0] not in ("body", "formData")
        }

    def body(self) -> dict[str, Any]:
        if "requestBody" in self.raw:
            return self.description.follow(self.raw["requestBody"])
        declared = self._declared().items()
        for (place, _), one in declared:
            if place == "body":
                return one | {"content": self._content("consumes", one.get("schema"), "application/json")}
        if form := {name: one for (place, name), one in declared if place == "formData"}:
            required = [name for name, one in form.items() if one.get("required") is True]
            schema = {"type": "object", "properties": form, "required": required}
            content = self._content("consumes", schema, "application/x-www-form-urlencoded")
            return {"required": bool(required), "content": content}
        return {}

    def responses(self) -> dict[str, dict[str, Any]]:
        found = {}
        for status, written in self.description.follow(self.raw.get("responses")).items():
            if not status.startswith("x-"):
                response = self.description.follow(written)
                if "schema" in response:
                    response = response | {
                        "content": self._content("produces", response["schema"], "application/json")
                    }
                found[status.replace("x", "X")] = response
        return found

    def headers(self, response: dict[str, Any]) -> dict[str, dict[str, Any]]:
        return {
            name.lower(): self._with_schema(self.description.follow(header)) | {"name": name}
            for name, header in mapping(response.get("headers")).items()
        }

    def callbacks(self) -> dict[str, Operation]:
        follow = self.description.follow
        return {
            f"{name} {method.upper()}": Operation(self.description, "", follow(item), follow(operation))
            for name, callback in mapping(self.raw.get("callbacks")).items()
            for item in follow(callback).values()
            for method, operation in follow(item).items()
            if method in METHODS
        }

    def security(self) -> list[Credentials]:
        schemes = self.description.security_schemes
        ways = sequence(self.raw.get("security", self.description.root.get("security")))
        return [
            {
                _presentation(schemes.get(name) or {"type": name}): (
                    name,
                    frozenset(map(str, sequence(scopes))),
                )
                for name, scopes in mapping(way).items()
            }
            for way in ways
        ] or [{}]

    def _declared(self) -> dict[tuple[str, str], dict[str, Any]]:
        variables = _VARIABLE.findall(self.route)
        found = {}
        for written in self.written_parameters:
            if one := self.description.follow(written):
                place, name = str(one.get("in")), str(one.get("name"))
                if place == "path" and name in variables:
                    name = str(variables.index(name))
                found[place, name.lower() if place == "header" else name] = one
        return found

    def _with_schema(self, parameter: dict[str, Any]) -> dict[str, Any]:
        if "schema" in parameter:
            return parameter
        for media in mapping(parameter.get("content")).values():
            return parameter | {"schema": mapping(media).get("schema")}
        # Swagger 2 writes the schema's keywords on the parameter itself.
        return parameter | {"schema": {key: value for key, value in parameter.items() if key != "deprecated"}}

    def _content(self, key: str, schema: Any, default: str) -> dict[str, Any]:
        media_types = sequence(self.raw.get(key, self.description.root.get(key))) or [default]
        return {str(media_type): {"schema": schema} for media_type in media_types}


def _presentation(scheme: dict[str, Any]) -> str:
    """What a caller sends. Renaming a scheme changes nothing for it; renaming its header does."""
    kind = scheme.get("scheme") if scheme.get("type") == "http" else scheme.get("type")
    return f"{kind} {scheme.get('in', '')} {scheme.get('name', '')}".lower()
