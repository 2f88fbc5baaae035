"""The CI jobs that `steward init --ci` writes."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from .. import files, git
from ..errors import StewardError

GITLAB_MAIN = ".gitlab-ci.yml"
JOB_FILES = {"github": ".github/workflows/steward.yml", "gitlab": ".gitlab/ci/steward.yml"}
# Never by bare name: whoever owns that name in a registry would be running in the gate.
INSTALL = [
    'test -n "$STEWARD_SOURCE" || { echo "Set the CI variable STEWARD_SOURCE to a git URL or wheel of steward."; exit 1; }',
    'python -m pip install --quiet "steward-console[protobuf] @ $STEWARD_SOURCE"',
]
SOURCE_HINT = "Set the CI variable STEWARD_SOURCE to where pip gets steward, such as git+https://HOST/OWNER/steward@TAG."


def jobs(root: Path, forge: str, base_branch: str | None) -> str:
    """The text of the forge's job file."""
    text = files.read_text(Path(__file__).with_name("jobs") / f"{forge}.yml")
    text = re.sub(r"(?m)^( +)<install>$", lambda at: "\n".join(at[1] + line for line in INSTALL), text)
    text = text.replace("<base>", json.dumps(base_branch or _default_branch(root)))
    if forge == "gitlab":
        pipeline = root / GITLAB_MAIN
        stage = stage_in(files.read_text(pipeline) if pipeline.exists() else "")
        text = text.replace("<stage>", json.dumps(stage))
    return text


def stage_in(text: str) -> str:
    """A stage that this pipeline has. A job in any other makes the whole pipeline invalid."""
    _, listed = _top_level(text, "stages")
    names = (one.value for one in (listed.value if isinstance(listed, yaml.SequenceNode) else ()))
    stages = [name for name in names if isinstance(name, str) and not name.startswith(".")]
    return "test" if "test" in stages or not stages else stages[0]


def with_include(text: str, path: str) -> str:
    """A .gitlab-ci.yml with one more local include, and otherwise as it was."""
    key, value = _top_level(text, "include")
    entry = f"- local: {path}\n"
    if key is None:
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return f"{text}{gap}include:\n  {entry}"
    start, end = value.start_mark.index, value.end_mark.index
    if re.search(rf"(?<![\w.-]){re.escape(path)}(?![\w.-])", re.sub(r"#.*", "", text[start:end])):
        return text
    if isinstance(value, yaml.SequenceNode) and value.flow_style:
        opening = text.index("[", start) + 1
        comma = ", " if value.value else ""
        return f"{text[:opening]}{{local: {path}}}{comma}{text[opening:]}"
    if isinstance(value, yaml.SequenceNode):
        dash = re.compile(r"^( *)- ?", re.M).search(text, key.end_mark.index)
        assert dash
        return f"{text[: dash.start()]}{dash[1]}{entry}{text[dash.start() :]}"
    # A single include becomes the first of a list.
    single = text[start:end].rstrip()
    column = value.start_mark.column if "\n" in text[key.end_mark.index : start] else 0
    single = single.replace("\n" + " " * column, "\n    ")
    before, after = text[: key.end_mark.index], text[start + len(text[start:end].rstrip()) :]
    comments = "".join(f"  {comment}\n" for comment in re.findall("#.*", text[key.end_mark.index : start]))
    item = f"  - {single}" if single else ""
    return f"{before}:\n{comments}  {entry}{item}{after}"


def without_include(text: str, path: str) -> str:
    """What `with_include` added is taken out."""
    entry = re.escape(f"local: {path}")
    text = re.sub(rf"(?m)\n?^include:\n  - {entry}\n\Z", "", text)
    text = re.sub(rf"(?m)^ *- {entry}\n|\{{{entry}\}}(?:, )?", "", text)
    return text if text.strip() else ""


def _default_branch(root: Path) -> str:
    try:
        return git.base_ref(root).removeprefix("origin/")
    except StewardError:
        return "main"


def _top_level(text: str, name: str) -> tuple[Any, Any]:
    """The nodes of a key and its value. Composed and not loaded, since GitLab has tags of its own."""
    try:
        documents = list(yaml.compose_all(text, yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise StewardError(
            f"{GITLAB_MAIN} is not valid YAML: {' '.join(str(error).split())}", "Mend it first."
        ) from error
    pairs = documents[-1].value if documents and isinstance(documents[-1], yaml.MappingNode) else []
    return next(((key, value) for key, value in pairs if key.value == name), (None, None))
