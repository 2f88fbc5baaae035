"""Compares one operation: its lifecycle, security, parameters, body and responses."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import Any

from ...changes import Change, CompatibilityType
from .description import mapping
from .operations import Credentials, Operation
from .schemas import SchemaComparer, Use

_STABILITY = ("draft", "alpha", "beta", "stable")
_DEFAULT_STYLES = {"query": "form", "cookie": "form", "path": "simple", "header": "simple"}


class OperationComparer:
    """`outbound`: the API makes the request, as with a webhook, so the directions are swapped."""

    def __init__(self, name: str, schemas: SchemaComparer, outbound: bool) -> None:
        self.name = name
        self.schemas = schemas
        self.outbound = outbound

    def compare(self, old: Operation | None, new: Operation | None) -> Iterator[Change]:
        if old and new:
            for part in (
                self._lifecycle,
                self._security,
                self._parameters,
                self._body,
                self._responses,
                self._callbacks,
            ):
                yield from part(old, new)
        elif old:
            yield self._removal(old.raw, "api", "the operation", "")
        else:
            yield self._harmless("endpoint-added", "the operation is new")

    def _change(self, type: CompatibilityType, rule: str, text: str, field: str = "") -> Change:
        return Change(type, rule, self.name, text, field)

    def _harmless(self, rule: str, text: str, field: str = "") -> Change:
        return self._change("compatible", rule, text, field)

    def _demand(self, rule: str, text: str, field: str = "") -> Change:
        """The request must now hold more, which hurts only whoever sends it."""
        return self._change("compatible" if self.outbound else "breaking", rule, text, field)

    def _removal(self, raw: dict[str, Any], kind: str, what: str, field: str) -> Change:
        sunset = str(raw.get("x-sunset", ""))[:10]
        if raw.get("deprecated") is not True:
            return self._change("breaking", f"{kind}-removed", f"{what} was removed", field)
        if sunset > _today():
            text = f"{what} was removed before its sunset, {sunset}"
            return self._change("breaking", f"{kind}-removed-before-sunset", text, field)
        text = f"{what} was removed after being deprecated"
        return self._change("deprecation", f"{kind}-removed-with-deprecation", text, field)

    def _deprecation(
        self, old: dict[str, Any], new: dict[str, Any], kind: str, what: str, field: str
    ) -> Iterator[Change]:
        before, after = (str(raw.get("x-sunset", ""))[:10] for raw in (old, new))
        if new.get("deprecated") is not True:
            return
        if old.get("deprecated") is not True:
            until = f", with its sunset on {after}" if after else ""
            yield self._change("deprecation", f"{kind}-deprecated", f"{what} is deprecated{until}", field)
        elif after < before:
            text = f"the sunset of {what} moved from {before} to {after or 'any time'}"
            yield self._change(
                "breaking" if after < _today() else "deprecation", f"{kind}-sunset-changed", text, field
            )

    def _lifecycle(self, old: Operation, new: Operation) -> Iterator[Change]:
        yield from self._deprecation(old.raw, new.raw, "endpoint", "the operation", "")
        before, after = old.stability, new.stability
        if before in _STABILITY and after in _STABILITY[: _STABILITY.index(before)]:
            yield self._change(
                "breaking", "api-stability-decreased", f"stability fell from {before} to {after}"
            )
        if (before := old.raw.get("operationId")) and before != (after := new.raw.get("operationId")):
            text = f"operationId changed from {before} to {after or 'none'}, which renames generated clients' methods"
            yield self._change("behavior", "api-operation-id-removed", text)

    def _security(self, old: Operation, new: Operation) -> Iterator[Change]:
        before, after = old.security(), new.security()
        if refused := [way for way in before if not any(_suffices(way, needed) for needed in after)]:
            text = f"security now needs {_ways(after)}; callers with {_ways(refused)} are refused"
            yield self._demand("api-security-tightened", text)
        elif {} in after and {} not in before:
            yield self._change("behavior", "api-security-removed", "security no longer needs any credentials")
        elif any(not any(_suffices(way, needed) for needed in before) for way in after):
            yield self._harmless("api-security-loosened", f"security now accepts {_ways(after)}")

    def _parameters(self, old: Operation, new: Operation) -> Iterator[Change]:
        if old.route == new.route and self.schemas.versions.alike(
            old.written_parameters, new.written_parameters
        ):
            return
        before, after = old.parameters(), new.parameters()
        for key, one in (before | after).items():
            use = Use(
                self.name, "request-parameter", f"{key[0]} parameter", str(one.get("name")), self.outbound
            )
            what = f"{use.label} {use.name}"
            if key not in after:
                yield self._removal(one, use.kind, what, use.name)
            elif key in before:
                yield from self._parameter(before[key], one, use)
            elif one.get("required") is True:
                yield self._demand("new-required-request-parameter", f"{what} is new and required", use.name)
            else:
                yield self._harmless("new-optional-request-parameter", f"{what} was added", use.name)

    def _parameter(self, old: dict[str, Any], new: dict[str, Any], use: Use) -> Iterator[Change]:
        if self.schemas.versions.alike(old, new):
            return
        what = f"{use.label} {use.name}"
        was_required, required = (
            one.get("required") is True or one.get("in") == "path" for one in (old, new)
        )
        if required and not was_required:
            yield self._demand("request-parameter-became-required", f"{what} is now required", use.name)
        elif was_required and not required:
            yield self._harmless("request-parameter-became-optional", f"{what} is now optional", use.name)
        if old.get("allowEmptyValue") is True and new.get("allowEmptyValue") is not True:
            yield self._demand(
                "request-parameter-became-not-empty", f"{what} may no longer be empty", use.name
            )
        yield from self._deprecation(old, new, use.kind, what, use.name)

        schema = new["schema"]
        before, after = self.schemas.old_shapes.of((old["schema"],)), self.schemas.new_shapes.of((schema,))
        had_parts = bool(before.types and before.types & {"array", "object"})
        # In a path the style is written even for a single value, as in /;id=5.
        style_shows = had_parts or (
            new.get("in") == "path" and _style(old).split()[0] != _style(new).split()[0]
        )
        if style_shows and before.types == after.types and _style(old) != _style(new):
            text = f"{what} is now written as {_style(new)}, not {_style(old)}"
            yield self._change("breaking", "request-parameter-style-changed", text, use.name)
        elif (
            before.types
            and not had_parts
            and "items" in after.inner
            and _style(new).startswith(("form", "simple"))
        ):
            schema = after.inner["items"][0]  # One value is also a list of one.
        as_text = "content" not in new and "object" not in (after.types or ())
        self.schemas.add(use, old["schema"], schema, as_text)

    def _body(self, old: Operation, new: Operation) -> Iterator[Change]:
        before, after = old.body(), new.body()
        if before and not after:
            yield self._change("breaking", "request-body-removed", "the request body was removed")
            return
        was_required, required = (body.get("required") is True for body in (before, after))
        if required and not was_required:
            yield self._demand("request-body-became-required", "the request body is now required")
        elif was_required and not required:
            yield self._harmless("request-body-became-optional", "the request body is now optional")
        elif after and not before:
            yield self._harmless("request-body-added-optional", "an optional request body was added")
        if before:
            yield from self._content(before, after, Use(self.name, "request", "request", "", self.outbound))

    def _responses(self, old: Operation, new: Operation) -> Iterator[Change]:
        before, after = old.responses(), new.responses()
        for status, response in before.items():
            use = Use(self.name, "response", f"response {status}", "", not self.outbound)
            successor = after.get(status, after.get(f"{status[:1]}XX"))
            if successor is not None:
                yield from self._content(response, successor, use)
                yield from self._headers(old.headers(response), new.headers(successor), use)
            elif status.startswith("2"):
                yield self._change(
                    "breaking", "response-success-status-removed", f"{use.label} was removed", status
                )
            else:
                yield self._change(
                    "behavior", "response-non-success-status-removed", f"{use.label} was removed", status
                )
        for status in after:
            if status not in before:
                yield self._harmless("response-status-added", f"response {status} was added", status)

    def _headers(self, before: dict[str, Any], after: dict[str, Any], response: Use) -> Iterator[Change]:
        for key, header in before.items():
            use = response._replace(
                kind="response-header", label=f"{response.label} header", name=header["name"]
            )
            if key not in after:
                yield self._change(
                    "breaking", "response-header-removed", f"{use.label} {use.name} was removed", use.name
                )
                continue
            if header.get("required") is True and after[key].get("required") is not True:
                text = f"{use.label} {use.name} is now optional"
                yield self._change("breaking", "response-header-became-optional", text, use.name)
            self.schemas.add(use, header["schema"], after[key]["schema"], as_text=True)

    def _content(self, old: dict[str, Any], new: dict[str, Any], use: Use) -> Iterator[Change]:
        before, after = (mapping(one.get("content")) for one in (old, new))
        kind = "request-body" if use.kind == "request" else "response"
        successors = {name: _successor(name, after, use.returned) for name in before}
        for name, successor in successors.items():
            if successor is None:
                yield self._change(
                    "breaking", f"{kind}-media-type-removed", f"{use.label} media type {name} was removed"
                )
            else:
                schemas = (mapping(media).get("schema") for media in (before[name], after[successor]))
                self.schemas.add(use, *schemas, as_text=not any(word in name for word in ("json", "*")))
        for name in after:
            if name not in successors.values():
                yield self._harmless(f"{kind}-media-type-added", f"{use.label} media type {name} was added")

    def _callbacks(self, old: Operation, new: Operation) -> Iterator[Change]:
        before, after = old.callbacks(), new.callbacks()
        for key in before | after:
            comparer = OperationComparer(f"{self.name} callback {key}", self.schemas, not self.outbound)
            if " callback " not in self.name:  # A callback may refer to itself.
                yield from comparer.compare(before.get(key), after.get(key))


def _today() -> str:
    return datetime.now(UTC).date().isoformat()


def _suffices(held: Credentials, needed: Credentials) -> bool:
    return all(key in held and scopes <= held[key][1] for key, (_, scopes) in needed.items())


def _ways(ways: list[Credentials]) -> str:
    return " or ".join(
        " and ".join(
            f"{name} ({', '.join([*key.split(), *sorted(scopes)])})" for key, (name, scopes) in way.items()
        )
        or "no credentials"
        for way in ways
    )


def _style(parameter: dict[str, Any]) -> str:
    """How a list or an object is spelled in the request."""
    style = str(parameter.get("style") or "").strip() or _DEFAULT_STYLES.get(str(parameter.get("in")), "form")
    explode = parameter.get("explode", style == "form")
    if "type" in parameter:  # Swagger 2
        collection = str(parameter.get("collectionFormat", "csv"))
        style = {"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}.get(
            collection, style
        )
        explode = collection == "multi"
    return f"{style} (exploded)" if explode and style != "deepObject" else style


def _successor(name: str, offered: dict[str, Any], returned: bool) -> str | None:
    """The media type that now serves those who used `name`: wider for a request, narrower for a response."""
    if name in offered:
        return name
    for other in offered:
        old, new = (media.partition(";")[0].strip().lower() for media in (name, other))
        wide, narrow = (old, new) if returned else (new, old)
        fits = fnmatchcase(narrow, wide) or (returned and narrow.endswith(f"+{wide.partition('/')[2]}"))
        before, after = _media_parameters(name), _media_parameters(other)
        if fits and all(after.get(key, value) == value for key, value in before.items()):
            return other
    return None


def _media_parameters(media_type: str) -> dict[str, str]:
    """Such as the `version` of `application/json; version=2`."""
    return dict(re.findall(r';\s*([\w-]+)="?([^;"\s]*)', media_type.lower()))
