import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steward.core.errors import StewardError
from steward.core.impact.contracts.openapi.compare import compare
from steward.core.impact.contracts.openapi.schemas import OPERATIONS_PER_CHANGE

TEXT, WHOLE, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}
KEY = {
    "components": {
        "securitySchemes": {
            "key": {"type": "apiKey", "in": "header", "name": "X-Key"},
            "oauth": {"type": "oauth2"},
        }
    }
}


def changes(old, new, old_parts=None, new_parts=None):
    def reader(root, parts):
        return {
            name: json.dumps(body).encode() for name, body in ({"api/a.json": root} | (parts or {})).items()
        }.get

    return compare(reader(old, old_parts), "api/a.json", reader(new, new_parts), "api/a.json")


def breaking(*versions):
    return [f"{one.subject}: {one.text}" for one in changes(*versions) if one.type == "breaking"]


def api(root=None, route="/a", **operation):
    return {"openapi": "3.1.0", "paths": {route: {"post": {"responses": {"200": {}}} | operation}}} | (
        root or {}
    )


def content(schema):
    return {"content": {"application/json": {"schema": schema}}}


def takes(schema, root=None):
    return api(root, requestBody=content(schema))


def gives(schema, root=None):
    return api(root, responses={"200": content(schema)})


def record(*required, **properties):
    return {"type": "object", "required": list(required), "properties": properties}


def query(schema=TEXT, **more):
    return api(parameters=[{"in": "query", "name": "q", "schema": schema} | more])


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def schemas(**named):
    return {"components": {"schemas": named}}


def test_agreement_with_oasdiff(shared_data):
    folder = shared_data / "openapi"
    cases = [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]

    def is_breaking(case):
        def read(path):
            return (folder / path).read_bytes()

        return any(one.type == "breaking" for one in compare(read, case["base"], read, case["revision"]))

    wrong = [case["pair"] for case in cases if is_breaking(case) != case["breaking"]]
    assert len(wrong) <= 0.03 * len(cases), wrong


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ({"type": "number"}, WHOLE),
        ({}, TEXT),
        ({"type": ["string", "null"]}, TEXT),
        ({"anyOf": [TEXT, NULL]}, TEXT),
        ({"oneOf": [TEXT, WHOLE]}, WHOLE),
        ({"oneOf": [record("a", a=TEXT), record("b", b=TEXT)]}, record("a", a=TEXT)),
        (WHOLE | {"format": "int64"}, WHOLE | {"format": "int32"}),
        (TEXT | {"enum": ["a", "b"]}, TEXT | {"const": "a"}),
        (WHOLE | {"maximum": 5}, WHOLE | {"exclusiveMaximum": 5}),
        (WHOLE | {"multipleOf": 2}, WHOLE | {"multipleOf": 4}),
        ({"type": "array"}, {"type": "array", "prefixItems": [TEXT]}),
        ({"items": TEXT}, {"items": TEXT, "uniqueItems": True}),
        ({"additionalProperties": TEXT}, {"additionalProperties": TEXT | {"minLength": 1}}),
        (record(a=TEXT, b=TEXT), record(a=TEXT, b=TEXT) | {"dependentRequired": {"a": ["b"]}}),
        (record(a=TEXT), {"allOf": [record(a=TEXT), {"required": ["a"]}]}),
        (
            record(a=TEXT, b=TEXT),
            record(a=TEXT, b=TEXT) | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        ),
        ({"oneOf": [{"const": "a"}, {"const": "b"}]}, {"enum": ["a"]}),
        (record(a=TEXT), record(a=False)),
        ({"type": ["string", "null"]}, NULL),
        ({"oneOf": [TEXT | {"nullable": True}, record(a=TEXT)]}, TEXT),
        ({"type": "array", "prefixItems": [TEXT]}, {"type": "array", "prefixItems": [TEXT], "items": False}),
        (TEXT, TEXT | {"not": {"const": ""}}),
    ],
)
def test_requests_may_only_widen_and_responses_only_narrow(wide, narrow):
    assert breaking(takes(wide), takes(narrow))
    assert breaking(gives(narrow), gives(wide))
    assert not breaking(takes(narrow), takes(wide))
    assert not breaking(gives(wide), gives(narrow))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (TEXT | {"nullable": True}, {"type": ["null", "string"]}),
        (TEXT | {"nullable": True}, {"anyOf": [NULL, TEXT]}),
        (WHOLE | {"maximum": 5, "exclusiveMaximum": True}, WHOLE | {"exclusiveMaximum": 5}),
        (record("a", a=TEXT, b=WHOLE), {"allOf": [record("a", a=TEXT), record(b=WHOLE)]}),
        ({"oneOf": [record(a=TEXT), record(b=TEXT)]}, {"oneOf": [record(b=TEXT), record(a=TEXT)]}),
        (record(id=TEXT), ref("Named")),
        (TEXT | {"enum": ["a", "b"]}, {"oneOf": [{"const": "b", "title": "B"}, {"const": "a"}]}),
        (
            {"oneOf": [{"oneOf": [record(a=TEXT), record(b=TEXT)]}, record(c=TEXT)]},
            {"oneOf": [record(a=TEXT), record(b=TEXT), record(c=TEXT)]},
        ),
        (WHOLE | {"enum": [1]}, {"const": 1}),
        (TEXT | {"minLength": 0, "description": "Words"}, TEXT),
    ],
)
def test_another_spelling_is_no_change(one, other):
    root = schemas(Named=record(id=TEXT))
    for use in (takes, gives):
        assert changes(use(one, root), use(other, root)) == changes(use(other, root), use(one, root)) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (api(), api(route="/b"), "POST /a: the operation was removed"),
        (api(deprecated=True, **{"x-sunset": "2999-01-01"}), api(route="/b"), "before its sunset"),
        (api(), api(responses={"201": {}}), "response 200 was removed"),
        (api(), query(required=True), "query parameter q is new and required"),
        (query(), query(required=True), "query parameter q is now required"),
        (query(), api(), "query parameter q was removed"),
        (query(), query(WHOLE), "changed type from string to integer"),
        (query({"items": TEXT}), query({"items": TEXT}, explode=False), "is now written as form"),
        (query(allowEmptyValue=True), query(), "may no longer be empty"),
        (api(), api(**{"x-stability-level": "beta"}), "stability fell from stable to beta"),
        (
            api(responses={"200": {"content": {"application/json; version=1": {}}}}),
            api(responses={"200": {"content": {"application/json; version=2": {}}}}),
            "version=1 was removed",
        ),
        (api(), api(requestBody={"required": True}), "request body is now required"),
        (api(responses={"200": {"headers": {"ETag": {}}}}), api(), "header ETag was removed"),
        (api(KEY), api(KEY, security=[{"key": []}]), "callers with no credentials are refused"),
        (api(KEY), api(KEY | {"security": [{"key": []}]}), "security now needs key"),
        (api(KEY, security=[{"oauth": ["r"]}]), api(KEY, security=[{"oauth": ["r", "w"]}]), "security"),
        (
            api(KEY, security=[{"key": []}, {"oauth": []}]),
            api(KEY, security=[{"oauth": []}]),
            "callers with key",
        ),
        (
            {"webhooks": takes(record("a", a=TEXT))["paths"]},
            {"webhooks": takes(record(a=TEXT))["paths"]},
            "a is now optional",
        ),
    ],
)
def test_breaking_changes_to_an_operation(old, new, expected):
    (found,) = breaking(old, new)
    assert expected in found


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (api(), query(), "compatible"),
        (query(WHOLE), query(TEXT), "compatible"),
        (api(), api(deprecated=True), "deprecation"),
        (api(deprecated=True), {"openapi": "3.1.0"}, "deprecation"),
        (api(responses={"404": {}}), api(responses={}), "behavior"),
        (api(KEY, security=[{"key": []}]), api(KEY), "behavior"),
        (api(KEY, security=[{"key": []}]), api(KEY, security=[{"key": []}, {"oauth": []}]), "compatible"),
    ],
)
def test_changes_that_break_nobody_for_sure(old, new, kind):
    assert [one.type for one in changes(old, new)] == [kind]


def test_a_subtype_that_only_a_discriminator_names_is_not_passed_over():
    def version(cat):
        pet = record(kind=TEXT) | {"discriminator": {"propertyName": "kind"}}
        return takes(ref("Pet"), schemas(Pet=pet, Cat={"allOf": [ref("Pet"), cat]}))

    (found,) = changes(version(record(lives=WHOLE)), version(record("lives", lives=WHOLE)))
    assert (found.type, found.subject, found.field) == ("behavior", "Schema Cat", "lives")


def test_a_moved_token_address_is_told():
    def version(address):
        scheme = {"type": "oauth2", "flows": {"password": {"tokenUrl": address}}}
        return api({"components": {"securitySchemes": {"oauth": scheme}}})

    (found,) = changes(version("/token"), version("/v2/token"))
    assert found.text == "security scheme oauth no longer uses /token"


def test_json_that_is_only_laid_out_anew_is_no_change():
    root = gives(ref("A"), schemas(A=record(a=ref("A"))))
    old, new = ({"a.json": json.dumps(root, indent=indent).encode()}.get for indent in (None, 2))
    assert compare(old, "a.json", new, "a.json") == []


def swagger(*parameters, schema=TEXT, **root):
    operation = {"parameters": list(parameters), "responses": {"200": {"schema": schema}}}
    return {"swagger": "2.0", "paths": {"/a": {"post": operation}}} | root


def test_swagger_2():
    body = {"in": "body", "name": "pet", "schema": {"$ref": "#/definitions/Pet"}}
    old, new = (swagger(body, definitions={"Pet": pet}) for pet in (record(a=TEXT), record("a", a=TEXT)))
    assert breaking(old, new) == ["POST /a: request property a is now required"]
    field = {"in": "formData", "name": "f"} | TEXT
    assert "POST /a: request property f is now required" in breaking(
        swagger(field), swagger(field | {"required": True})
    )
    limit = {"in": "query", "name": "n"} | WHOLE
    assert breaking(swagger(limit), swagger(limit | {"maximum": 9}))
    assert breaking(swagger(), swagger(schema=WHOLE))
    assert breaking(swagger(), swagger(produces=["text/xml"]))
    assert breaking(swagger(basePath="/v1"), swagger(basePath="/v2"))
    converted = api(
        parameters=[{"in": "query", "name": "n", "schema": WHOLE}], responses={"200": content(TEXT)}
    )
    assert changes(swagger(limit), converted) == []


def test_references_across_files_and_in_cycles():
    root = gives({"$ref": "parts/node.json#/Node"})

    def parts(leaf):
        node = record(next={"$ref": "#/Node"}, owner={"$ref": "../../shared/my%20user.json"})
        user = record(nodes={"items": {"$ref": "../api/parts/node.json#/Node"}}, name=leaf)
        return {"api/parts/node.json": {"Node": node}, "shared/my user.json": user}

    assert changes(root, root, parts(TEXT), parts(TEXT)) == []
    assert breaking(root, root, parts(TEXT), parts(WHOLE)) == [
        "POST /a: response 200 property owner.name changed type from string to integer"
    ]
    assert "api/parts/node.json is missing" in changes(root, root, parts(TEXT), {})[-1].text


def test_whole_sections_may_be_in_other_files():
    root = {"paths": {"$ref": "paths.json"}, "components": {"schemas": {"$ref": "index.json"}}}

    def parts(leaf):
        paths = gives({"$ref": "a.json#/components/schemas/Pet"})["paths"]
        return {"api/paths.json": paths, "api/index.json": {"Pet": record(name=leaf)}}

    (found,) = breaking(root, root, parts(TEXT), parts(WHOLE))
    assert found.startswith("POST /a: response 200 property name changed type")


def test_a_reference_that_cannot_be_followed_hides_nothing():
    far = {"$ref": "https://example.com/a.json"}
    assert {one.rule for one in changes(takes(TEXT), takes(far))} == {"not-analysed"}
    assert breaking(takes({"allOf": [far, record(a=TEXT)]}), takes({"allOf": [far, record("a", a=TEXT)]}))
    read = {"a.json": json.dumps(takes({"$ref": "b.yaml"})).encode(), "b.yaml": b"type: a\ntype: b\n"}.get
    assert "given twice" in compare(read, "a.json", read, "a.json")[0].text


def test_a_long_chain_that_doubles_at_each_step():
    def version(leaf):
        chain = {f"S{n}": record(a=ref(f"S{n + 1}"), b=ref(f"S{n + 1}")) for n in range(1500)}
        return gives(ref("S0"), schemas(**chain, S1500=record(end=leaf)))

    (found,) = breaking(version(TEXT), version(WHOLE))
    assert "a.end changed type" in found


def test_a_shared_schema_is_listed_for_a_bounded_number_of_operations():
    def version(leaf):
        paths = {f"/r{n}": gives(ref("Error"))["paths"]["/a"] for n in range(50)}
        return {"paths": paths} | schemas(Error=record(code=leaf))

    found = breaking(version(TEXT), version(WHOLE))
    assert len(found) == OPERATIONS_PER_CHANGE
    assert found[-1].endswith("and in further operations")


KEYWORDS = (
    "type enum const properties required items allOf oneOf anyOf $ref nullable maximum exclusiveMinimum format not "
    "multipleOf additionalProperties prefixItems dependentRequired readOnly a parameters responses requestBody content "
    "schema headers security callbacks in name 200 deprecated x-sunset x-stability-level style"
)
NOISE = st.recursive(
    st.sampled_from([None, True, 0, 2.5, "", "string", "null", "body", "#", "#/components/schemas/A", "#/x"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYWORDS.split()), inner, max_size=4)
    ),
    max_leaves=10,
)


@settings(max_examples=150)
@given(NOISE, NOISE)
def test_malformed_descriptions_never_crash_and_equal_ones_never_differ(one, other):
    def version(noise):
        paths = takes(noise)["paths"] | {"/b": {"get": noise}, "/c": gives(ref("A"))["paths"]["/a"]}
        return {"paths": paths} | schemas(A=noise)

    assert {change.rule for change in changes(version(one), version(one))} <= {"not-analysed"}
    assert all(change.subject for change in changes(version(one), version(other)))


def test_a_file_that_does_not_parse_names_its_line():
    with pytest.raises(StewardError, match=r"a\.yaml:2"):
        compare({}.get, "a.yaml", {"a.yaml": b"openapi: 3.0.0\npaths: [\n"}.get, "a.yaml")
