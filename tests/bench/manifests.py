"""Drafting on large OpenAPI descriptions, and listing manifests over many branches."""

import json
import subprocess
import sys

import yaml
from timing import Report, scratch, side_by_side

from support.impact import MANIFEST, approve, propose
from support.project import Project

RESOURCES_PER_MB = {"yaml": 620, "json": 405}
LOADERS = {
    "yaml": "import sys, yaml; [yaml.load(open(p, 'rb'), yaml.CSafeLoader) for p in sys.argv[1:]]",
    "json": "import sys, json; [json.load(open(p, 'rb')) for p in sys.argv[1:]]",
}


def description(count, changed):
    """Schemas that refer to each other in cycles of twenty. In the new version one in 200 gains a requirement."""
    paths, schemas = {}, {}
    for n in range(count):
        fields = {
            f"field{i}": {"type": "string", "description": f"Field {i} of thing {n}"} for i in range(10)
        }
        fields["next"] = {"$ref": f"#/components/schemas/Thing{min(n // 20 * 20 + (n + 1) % 20, count - 1)}"}
        required = ["field0", "field1"][: 1 + (changed and n % 200 == 0)]
        schemas[f"Thing{n}"] = {"type": "object", "required": required, "properties": fields}
        body = {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/Thing{n}"}}}}
        read = {"parameters": [{"in": "path", "name": "id", "required": True}], "responses": {"200": body}}
        paths[f"/things{n}/{{id}}"] = {"get": read, "put": read | {"requestBody": body}}
    return json.dumps({"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}}, indent=2)


def drafting(folder, form, megabytes):
    """The seconds for a whole `manifest draft`, and for a process that only loads both versions."""
    versions = [description(RESOURCES_PER_MB[form] * megabytes, changed) for changed in (False, True)]
    if form == "yaml":
        versions = [yaml.dump(json.loads(text), Dumper=yaml.CSafeDumper) for text in versions]
    name, old = f"api.{form}", folder / f"old.{form}"
    project = Project.create(folder / f"{form}{megabytes}", {name: versions[0]})
    project.git("switch", "-q", "-c", "change")
    project.commit({name: versions[1]})
    old.write_text(versions[0])

    def draft():
        (project.root / "docs/impact/change.yaml").unlink(missing_ok=True)
        assert project.json("manifest", "draft")["compatibility_risks"][0]["type"] == "breaking"

    def load():
        subprocess.run([sys.executable, "-c", LOADERS[form], old, project.root / name], check=True)

    return side_by_side({"draft": draft, "load": load}, rounds=3 if form == "yaml" else 7, warm_up=0) | {
        "size": len(versions[0]) / 1e6
    }


def listing(folder, branches):
    """Each branch has its own manifest, and an owner's review of it."""
    project = propose(Project.create(folder / "branches"))
    (signed,) = approve(project, "dba")
    text, review = project.read(MANIFEST), project.read(MANIFEST.replace(".yaml", ".review.yaml"))
    message = project.git("log", "-1", "--format=%B")
    start = project.git("rev-parse", f"{signed.commit}~")
    stream = "".join(
        f"commit refs/heads/b{n}\ncommitter A <a@example.com> {n} +0000\ndata {len(message)}\n{message}\nfrom {start}\n"
        + "".join(
            f"M 100644 inline docs/impact/b{n}{ending}\ndata {len(content)}\n{content}\n"
            for ending, content in ((".yaml", f"{text}# {n}\n"), (".review.yaml", review))
        )
        for n in range(branches - 1)
    )
    subprocess.run(["git", "fast-import", "--quiet"], input=stream.encode(), cwd=project.root, check=True)
    project.git("switch", "-q", "main")
    assert len(project.json("manifest", "list")) == branches
    return side_by_side({"list": lambda: project.steward("manifest", "list")})["list"]


if __name__ == "__main__":
    report = Report()
    with scratch() as folder:
        for form in ("yaml", "json"):
            small, large = (drafting(folder, form, megabytes) for megabytes in (1, 10))
            report.figure(f"draft, {large['size']:.1f} MB of {form}", large["draft"], "s")
            report.at_most(
                f"  against loading its two versions ({form})", large["draft"] / large["load"], 2, "x"
            )
            report.at_most(
                f"  against a tenth of the size ({form})", large["draft"] / small["draft"], 11, "x"
            )
        report.at_most("list, 500 branches with a reviewed manifest each", listing(folder, 500), 1, "s")
    report.finish()
