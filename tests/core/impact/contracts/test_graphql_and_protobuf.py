import shutil

import pytest

from steward.core.errors import StewardError
from steward.core.impact.contracts import graphql_schema, protobuf

ORDER = 'syntax = "proto3";\npackage shop;\nimport "shop/money.proto";\nmessage Order { string id = 1; Money total = 2; }\n'
PROTOS = {
    "proto/shop/order.proto": ORDER,
    "proto/shop/money.proto": 'syntax = "proto3";\npackage shop;\nmessage Money { int64 cents = 1; }\n',
}


def compare(comparer, old, edits):
    new = old | edits
    readers = ({name: text.encode() for name, text in tree.items() if text}.get for tree in (old, new))
    return [(one.type, one.field) for one in comparer.compare(*readers, list(edits), list(new))]


@pytest.fixture
def buf():
    if not shutil.which("buf"):
        pytest.skip("buf is not installed")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("type Query { me(id: ID): User }", [("breaking", "count")]),
        ("type Query { me(id: ID!): User, count: Int }", [("breaking", "id")]),
        (
            "type Query { me(id: ID): User!, count: Int, more: Int }",
            [("compatible", "more"), ("compatible", "me")],
        ),
        ("type Query { me(id: ID): User, count: Int @deprecated }", [("deprecation", "count")]),
    ],
)
def test_a_graphql_schema_split_over_files(query, expected):
    old = {
        "q.graphql": "type Query { me(id: ID): User, count: Int }",
        "types/user.graphql": "type User { id: ID }",
    }
    assert compare(graphql_schema, old, {"q.graphql": query}) == expected


def test_a_federated_extension_is_not_dropped():
    old = {"a.graphql": 'extend type User @key(fields: "id") { id: ID! @external, name: String }'}
    assert compare(graphql_schema, old, {"a.graphql": "extend type User { id: ID! }"}) == [
        ("breaking", "name")
    ]


def test_a_scalar_that_code_defines_does_not_stop_the_comparison():
    old = {"a.graphql": "type Query { at: [AWSDateTime!], upload(file: Upload): ID }"}
    assert compare(graphql_schema, old, {"a.graphql": "type Query { at: [AWSDateTime!], upload: ID }"})[
        -1
    ] == ("breaking", "file")


def test_broken_graphql_names_its_line():
    with pytest.raises(StewardError, match=r"a\.graphql:2"):
        compare(graphql_schema, {}, {"a.graphql": "type A {\n a: }"})


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        (ORDER.replace("string id = 1;", ""), [("breaking", "id")]),
        (ORDER.replace("string id", "int32 id"), [("breaking", "id")]),
        (ORDER.replace("= 2;", "= 2 [deprecated = true];"), [("deprecation", "total")]),
        (ORDER.replace("= 2;", "= 2; string note = 3;"), [("compatible", "")]),
    ],
)
def test_protobuf_with_imports(buf, order, expected):
    assert compare(protobuf, PROTOS, {"proto/shop/order.proto": order}) == expected


def test_protobuf_added_deleted_and_broken(buf):
    assert {kind for kind, _ in compare(protobuf, {}, PROTOS)} == {"compatible"}
    assert compare(protobuf, PROTOS, {"proto/shop/order.proto": ""})[0][0] == "breaking"
    with pytest.raises(StewardError, match=r"order\.proto:\d"):
        compare(protobuf, PROTOS, {"proto/shop/order.proto": ORDER + "message {"})


def test_two_schemas_are_kept_apart_and_a_type_may_move():
    old = {
        "a/s.graphql": b"type Query { a: Int } type User { id: ID }",
        "b/s.graphql": b"type Query { b: Int }",
    }
    new = old | {"a/s.graphql": b"type Query { a: Int }", "a/types/user.graphql": b"type User { id: ID }"}
    groups = graphql_schema.by_schema(old.get, new.get, list(new))
    assert groups == [["a/s.graphql", "a/types/user.graphql"], ["b/s.graphql"]]
    assert graphql_schema.compare(old.get, new.get, groups[0], list(new)) == []


def test_options_from_a_registry_do_not_hide_a_breaking_change(buf):
    text = """syntax = "proto3"; package shop; import "google/api/annotations.proto";
        service S { rpc Get(M) returns (M) { option (google.api.http) = { get: "/v1/{id};" }; } }
        message M { string id = 1 [(validate.rules).string = {in: ["a"]}]; int32 gone = 2; }  // option (
    """
    found = compare(protobuf, {"a.proto": text}, {"a.proto": text.replace("int32 gone = 2;", "")})
    assert found == [("breaking", "gone"), ("behavior", "")]
