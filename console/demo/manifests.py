"""The billing agent makes an invoice's currency required, and drafts a manifest that waits for two owners."""

from .stage import Stage, commit
lazy from ...core.impact import draft, gate
lazy from ...core.impact.manifest import TODO

API = "api/billing.yaml"
MIGRATION = "db/migrations/0002_invoice_currency.sql"
_DESCRIPTION = """\
openapi: 3.0.3
info: {title: Billing, version: "1"}
paths:
  /invoices:
    post:
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [amount]
              properties:
                amount: {type: integer}
                currency: {type: string}
      responses:
        "201": {description: Created}
"""
_ADVICE = (
    "Callers send currency; the order service does from its next release",
    "Drop the column",
    "Deploy the last release, then drop the column",
)

FILES = {
    API: _DESCRIPTION,
    "db/migrations/0001_invoices.sql": "CREATE TABLE invoices (id bigint PRIMARY KEY, amount integer NOT NULL);\n",
    "src/order/billing_client.py": "def send_invoice(http, order):\n"
    '    return http.post("/invoices", json={"amount": order["net"]})\n',
    ".github/CODEOWNERS": "/api/ @billing-owner\n/src/billing/ @billing-owner\n/db/ @dba\n/docs/ @docs-owner\n",
}
CONFIG = {
    "tests": {"contract-test": f"grep -q /invoices {API} src/order/billing_client.py"},
    "manifest": {
        "services": {
            "billing": {"paths": [API, "src/billing/", "db/"]},
            "order": {"paths": ["src/order/"]},
        },
        "required_tests": {"api": ["contract-test"]},
    },
}


def play(stage: Stage) -> None:
    billing = stage.actor("billing")
    root = billing.repo.root
    billing.edit(API, "required: [amount]", "required: [amount, currency]")
    billing.write(MIGRATION, "ALTER TABLE invoices ADD COLUMN currency char(3) NOT NULL;\n")
    billing.bash("steward manifest draft")
    path = draft.draft(billing.repo).path
    for advice in _ADVICE:
        billing.edit(path, TODO, advice)
    commit(
        root,
        {name: (root / name).read_text("utf-8") for name in (API, MIGRATION, path)},
        "Require a currency on invoices",
    )
    gate.run(billing.repo)
