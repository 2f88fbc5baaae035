"""Installs the other guards that the hook benchmark runs beside steward, and gives their hook commands."""

import json
import shlex
import subprocess
import sys

from timing import TOOLS

FOLDER = TOOLS / "peers"
_PYTHON_PEERS = {"nah": "nah[config]==0.11.0", "hol": "hol-guard==3.57.0"}
_SAFETY_NET = FOLDER / "npm/node_modules/cc-safety-net/dist/bin/cc-safety-net.js"


def install():
    for name, requirement in _PYTHON_PEERS.items():
        if not (FOLDER / name).exists():
            subprocess.run([sys.executable, "-m", "venv", FOLDER / name], check=True)
            subprocess.run([FOLDER / name / "bin/pip", "install", "-q", requirement], check=True)
    if not _SAFETY_NET.exists():
        npm = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", FOLDER / "npm"]
        subprocess.run([*npm, "cc-safety-net@2.4.5"], check=True)


def commands(project, environment_of):
    """Each peer's PreToolUse command. `environment_of(name)` gives its own clean environment."""
    environment = environment_of("hol-guard")
    install_hooks = [FOLDER / "hol/bin/hol-guard", "install", "claude-code"]
    subprocess.run(install_hooks, cwd=project.root, env=environment, capture_output=True, check=True)
    with open(f"{environment['HOME']}/.claude/settings.json") as settings:
        hook = json.load(settings)["hooks"]["PreToolUse"][0]["hooks"][0]
    return {
        "hol-guard": shlex.join([hook["command"], *hook["args"]]),
        "nah": shlex.join([str(FOLDER / "nah/bin/nah"), "_claude-hook"]),
        "cc-safety-net": shlex.join(["node", str(_SAFETY_NET), "hook", "--coding-cli"]),
    }
