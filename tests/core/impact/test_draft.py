import json

import jsonschema
import pytest
import yaml

from steward.core.errors import StewardError
from steward.core.impact import draft
from support.impact import API, BRANCH, BREAKING_API, CHANGE, CONFIG, MANIFEST, SHOP, edit, propose

SPLIT = {
    "spec/main.yml": "openapi: 3.0.0\npaths:\n  /pets:\n    $ref: paths/pets.yml\n",
    "spec/paths/pets.yml": "get:\n  responses:\n    200:\n      content:\n        application/json:\n          schema:\n"
    "            $ref: '../../shared/pet.json'\n",
    "shared/pet.json": '{"type": "string"}',
}


def drafted(project, base, change=None, remove=()):
    project.commit(base)
    project.git("switch", "-q", "-c", BRANCH)
    project.write(change or {})
    for path in remove:
        (project.root / path).unlink()
    return draft.draft(project.repo).manifest


def risks(manifest):
    return [(one.type, one.description) for one in (*manifest.compatibility_risks, *manifest.migration_risks)]


def test_the_command_fills_in_all_that_can_be_computed(project):
    base = project.commit(SHOP)
    project.git("switch", "-q", "-c", BRANCH)
    project.write(CHANGE)
    printed = project.json("manifest", "draft", cwd="web")
    assert printed == yaml.safe_load(project.read(MANIFEST))
    jsonschema.validate(printed, project.json("manifest", "schema"))
    assert printed | {"migration_risks": [one["type"] for one in printed["migration_risks"]]} == {
        "base_commit": base,
        "knowledge_revision": None,
        "changed_assets": [
            {"type": "api", "path": "api/billing.yaml"},
            {"type": "ddl", "path": "db/migrations/002_memo.sql"},
        ],
        "affected_services": ["billing-service"],
        "affected_consumers": ["partners", "checkout-web"],
        "compatibility_risks": [
            {
                "type": "breaking",
                "description": "POST /invoices: request property currency is now required "
                "[request-property-became-required]",
                "migration": "TODO",
            }
        ],
        "migration_risks": ["data", "irreversible"],
        "required_tests": ["contract-test"],
        "required_approvers": ["billing-owner", "dba"],
        "rollback_plan": {"type": "down-migration", "description": "TODO"},
    }


def test_assets_are_known_by_content_and_by_glob(project):
    assets = {
        "接口 v1/any.json": json.dumps({"info": {}, "paths": {}, "swagger": "2.0"}, indent=2),
        "s.graphql": "type Query { a: Int }",
        "app/versions/abc_add.py": "revision = 'abc'\ndown_revision = None\n",
        "shop/migrations/0002_auto.py": "",
        "events/order.idl": "",
    }
    others = {
        "q.graphql": "query { a }",
        "shop/migrations/__init__.py": "",
        "ci.yaml": "env:\n  openapi: 3.0\n",
        "fixtures/a.yaml": API,
    }
    config = {".steward/config.yaml": "manifest: {assets: {api: ['*.idl']}, ignore: [fixtures/]}"}
    manifest = drafted(project, config, assets | others)
    assert [one.path for one in manifest.changed_assets] == sorted(assets)
    assert sum("not analysed" in text for _, text in risks(manifest)) == 3


def test_a_file_reached_by_ref_counts(project):
    hiding = {".gitignore": "spec/\n", ".gitattributes": "*.yml binary\n", "shared/other.json": "{}"}
    manifest = drafted(project, SPLIT, {"shared/pet.json": '{"type": "integer"}'} | hiding)
    assert [one.path for one in manifest.changed_assets] == ["shared/pet.json"]
    assert "GET /pets: response 200 body changed type" in dict(risks(manifest))["breaking"]


def test_a_rename_breaks_nothing_and_a_deletion_does(project):
    moved = drafted(
        project, SHOP, {"v2/openapi.json": json.dumps(yaml.safe_load(API))}, remove=["api/billing.yaml"]
    )
    assert [one.path for one in moved.changed_assets] == ["api/billing.yaml", "v2/openapi.json"]
    assert ([kind for kind, _ in risks(moved)], moved.required_approvers) == (
        ["compatible"],
        ["billing-owner", "dba"],
    )
    (project.root / "v2/openapi.json").unlink()
    assert [kind for kind, _ in risks(draft.draft(project.repo).manifest)] == ["breaking"]


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("api/billing.yaml", API + "\t oops: [", "not analysed"),
        ("api/billing.yaml", API.encode("utf-16"), "not UTF-8"),
        ("db/migrations/002.sql", "UPDATE a SET b = 'open", "not analysed"),
        (
            "db/migrations/001_start.sql",
            "CREATE TABLE invoices (id bigint, memo text, more int);",
            "already merged",
        ),
    ],
)
def test_what_cannot_be_vouched_for_is_a_risk(project, path, content, expected):
    ((kind, text),) = risks(drafted(project, SHOP, {path: content}))
    assert expected in text
    assert kind != "compatible"


def test_a_repeatable_migration_may_be_edited(project):
    path, view = "db/migration/R__views.sql", "CREATE OR REPLACE VIEW v AS SELECT {};"
    ((_, text),) = risks(drafted(project, {path: view.format(1)}, {path: view.format(2)}))
    assert text.endswith("[replace]")


def test_a_redraft_adds_no_guess_to_the_services_that_a_person_named(project):
    propose(project, base={"api/billing.yaml": API})
    edit(project, MANIFEST, f"- {project.root.name}\n", "- billing\n")
    assert draft.draft(project.repo).manifest.affected_services == ["billing"]


def test_without_buf_a_proto_is_not_analysed(project, monkeypatch):
    monkeypatch.setattr("steward.core.impact.contracts.protobuf.shutil.which", lambda *_, **__: None)
    ((_, text),) = risks(drafted(project, {}, {"a.proto": 'syntax = "proto3";'}))
    assert "not analysed" in text
    assert "buf is not installed" in text


def test_consumers_from_code_and_the_hub_with_no_config(project):
    base = {
        "services/billing/api.yaml": API,
        "services/billing/app.py": "route('/invoices')",
        "services/report/job.py": "get(f'{HOST}/invoices')",
        "services/other/job.py": "get('/invoices-old')",
        "wiki/entities/invoice.md": "---\ntitle: Invoice\nservices: [billing, ledger]\n---\n",
        "wiki/entities/cart.md": "---\ntitle: Cart\nservices: [shopfront]\n---\n",
        "signals/.keep": "",
    }
    manifest = drafted(project, base, {"services/billing/api.yaml": BREAKING_API})
    assert (manifest.affected_services, manifest.affected_consumers) == (["billing"], ["ledger", "report"])


def test_a_folder_that_is_built_on_its_own_is_a_service(project):
    base = {
        "backend/billing/go.mod": "",
        "backend/billing/spec/api.yaml": API,
        "backend/ledger/go.mod": "",
        "backend/ledger/client/post.go": 'Post("/invoices")',
    }
    manifest = drafted(project, base, {"backend/billing/spec/api.yaml": BREAKING_API})
    assert (manifest.affected_services, manifest.affected_consumers) == (["billing"], ["ledger"])


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_redraft_keeps_what_a_person_wrote(project, saved):
    propose(project, base=SHOP | {".steward/config.yaml": CONFIG.replace("api/, db/", "api/")})
    text = project.read(MANIFEST).replace(
        "migration: Agreed with the callers", "migration: 调用方需传币种  # 已通知"
    )
    text = text.replace("  - partners\n", "  # asked on Monday\n  - partners\n  - no\n")
    text = text.replace(
        "migration_risks:",
        "  - {type: behavior, description: Totals round up, migration: 1.10}\nmigration_risks:",
    )
    project.write({MANIFEST: saved(text)})
    before = draft.draft(project.repo).manifest
    assert (project.root / MANIFEST).read_bytes() == saved(text).encode()
    assert before.affected_consumers == ["partners", "no", "checkout-web"]

    project.write({"api/billing.yaml": BREAKING_API.replace("integer", "boolean")})
    after = draft.draft(project.repo).manifest
    assert after.compatibility_risks[:2] == before.compatibility_risks
    assert "amount changed type" in after.compatibility_risks[2].description
    raw = (project.root / MANIFEST).read_bytes().decode()
    assert raw == saved(raw.removeprefix("\ufeff").replace("\r\n", "\n"))
    assert set(text.splitlines()) <= set(raw.removeprefix("\ufeff").splitlines())

    project.write({"api/billing.yaml": API + "# mended\n"})
    (project.root / "db/migrations/002_memo.sql").unlink()
    mended = draft.draft(project.repo).manifest
    assert (risks(mended), mended.required_approvers) == (
        [("behavior", "Totals round up")],
        ["billing-owner"],
    )
    for words in ("调用方需传币种", "# 已通知", "# asked on Monday"):
        assert words in project.read(MANIFEST)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("type: breaking", "type: braking", r"compatibility_risks\[0\]\.type: .*Did you mean 'breaking'"),
        ("required_tests:", "required_test:", "required_test: unknown key"),
        ("knowledge_revision: null", "\tknowledge_revision: null", "not valid YAML"),
    ],
)
def test_a_broken_manifest_gets_its_line_and_is_left_alone(project, old, new, message):
    text = propose(project).read(MANIFEST)
    line = text[: text.index(old)].count("\n") + 1
    project.write({MANIFEST: text.replace(old, new)})
    with pytest.raises(StewardError, match=f"{MANIFEST}:{line}: {message}"):
        draft.draft(project.repo)
    assert project.read(MANIFEST) == text.replace(old, new)
