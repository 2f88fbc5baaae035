"""A shop with an API, a table and two owners, and a branch that changes both."""

from support.project import Project

API = """\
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
BREAKING_API = API.replace("[amount]", "[amount, currency]")
CONFIG = """\
tests:
  contract-test: test ! -e broken
manifest:
  required_tests: {api: [contract-test]}
  services:
    billing-service: {paths: [api/, db/], consumers: [partners]}
    checkout-web: {paths: [web/]}
"""
SHOP = {
    ".steward/config.yaml": CONFIG,
    ".github/CODEOWNERS": "/api/ @billing-owner\n/db/ @dba\n",
    "api/billing.yaml": API,
    "db/migrations/001_start.sql": "CREATE TABLE invoices (id bigint, memo text);\n",
    "web/pay.js": 'fetch("/invoices", {method: "POST"})\n',
}
CHANGE = {
    "api/billing.yaml": BREAKING_API,
    "db/migrations/002_memo.sql": "ALTER TABLE invoices DROP COLUMN memo;\n",
}
BRANCH = "feature/currency"
MANIFEST = f"docs/impact/{BRANCH}.yaml"
REVIEW = f"docs/impact/{BRANCH}.review.yaml"


def propose(project, change=CHANGE, base=SHOP, branch=BRANCH):
    """Commit `base` on main, then `change` on a new branch with a finished manifest."""
    project.commit(base)
    project.git("switch", "-q", "-c", branch)
    project.write(change)
    finish_draft(project)
    return project


def finish_draft(project):
    from steward.core.impact import draft

    path = draft.draft(project.repo).path
    project.commit({path: project.read(path).replace("TODO", "Agreed with the callers")})


def approve(project, *owners, branch=None):
    from steward.core.impact import review

    return [review.sign(project.repo, branch, owner, "approved") for owner in owners]


def edit(project, path, old, new):
    assert old in project.read(path)
    project.commit({path: project.read(path).replace(old, new)})


def reasons(project, **options):
    """Why the gate is shut, in one text. It is empty exactly when the gate is open."""
    from steward.core.impact import gate

    run = gate.run(project.repo, **options)
    text = "\n".join(finding.message for finding in run.blocking)
    assert run.passed == (not text), run
    return text


def clone(source, folder, *options):
    Project(folder.parent).git("clone", "-q", *options, str(source), str(folder))
    return Project(folder)
