"""`steward doctor`."""

import os
import shutil

from msgspec import Struct

from ..install.hosts import Host
from ..install.parts import MCP_COMMAND
from . import basics, canary, pulse
from .finding import Finding, Findings, fail, warn
from .site import Site


class Report(Struct):
    ok: bool
    checks: list[Finding]


def examine(site: Site) -> Report:
    if not pulse.is_installed(site.repo) and not site.hosts():
        return Report(False, [fail("install", "steward is not installed here.", site.init())])
    general = (
        basics.check_state,
        basics.check_context,
        basics.check_sharing,
        basics.check_worktrees,
        _check_path,
        pulse.check_hosts,
    )
    on_machine = () if site.ci else (_check_client, *pulse.MACHINE_CHECKS)
    found = pulse.run(site, (*pulse.SITE_CHECKS, *general))
    found += pulse.run_per_host(site, (*pulse.SETTINGS_CHECKS, canary.check, *on_machine))
    # Several checks may stumble on one broken file.
    told = [each.message for each in found if each.check != "files"]
    checks = [
        each for each in found if each.check != "files" or not any(each.message in text for text in told)
    ]
    return Report(all(each.status != "fail" for each in checks), list(dict.fromkeys(checks)))


def _check_client(site: Site, host: Host) -> Findings:
    if os.name == "nt" and host.name not in ("claude", "qoder", "opencode"):
        message = f"On Windows {host.title} runs hooks in PowerShell, which cannot run steward's command."
        yield fail("client", message, "Use it through WSL.")
    if not host.is_on_machine():
        yield warn(
            "client",
            f"{host.title} was not found on this machine.",
            "Install it, unless only teammates use it.",
        )


def _check_path(site: Site) -> Findings:
    if not site.ci and not site.user and not shutil.which(MCP_COMMAND[0]):
        message = "steward is not on PATH, so hosts cannot start its MCP server, nor agents run its commands."
        yield warn("path", message, "Put it on PATH, or start the host with its venv active.")
